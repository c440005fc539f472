"""Storing the work that a coder proposes, in a story that waits for a person."""

from collections.abc import Sequence

from lifecycle.backlog.graph import MAX_TASKS, distinct_id, id_from_title
from lifecycle.task.attempt import MOST_FOLLOW_UPS, FollowUp
from lifecycle.task.spec import TaskSpec
from persistence.backlog import importing
from persistence.db.tables import TaskRow, stories, tasks
from persistence.db.transaction import Transaction
from persistence.tasks.lists import counts


def propose(tx: Transaction, task: TaskRow, proposed: Sequence[FollowUp], *, after: bool) -> None:
    """With `after`, they depend on the task. One that it has proposed before is left out."""
    own = {row.title for row in tx.rows(tasks, proposed_by=task.id)}
    room = min(MOST_FOLLOW_UPS - len(own), MAX_TASKS - sum(counts(tx).values()))
    fresh = {each.title: each for each in proposed if each.title not in own}
    if not (new := list(fresh.values())[: max(room, 0)]):
        return
    # Always a new story: a promotion releases only what the person could have read.
    stem = f"follow-ups-{task.id}"
    alike = tx.rows(stories, stories.c.id.startswith(id_from_title(stem), autoescape=True))
    story = distinct_id(stem, {row.id for row in alike})
    tx.insert(stories, id=story, ready=False)
    needs = (task.id,) if after else ()
    for each in new:
        spec = TaskSpec(
            "", each.title, task.module, each.description, story=story, depends_on=needs
        )
        name = importing.add_one(tx, spec, f"follow-up {each.title}")
        tx.update(tasks, {"id": name}, proposed_by=task.id)
