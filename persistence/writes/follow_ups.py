"""Storing the work that a coder proposes, in a story that waits for a person."""

from collections.abc import Sequence

from lifecycle.backlog import MAX_TASKS, Backlog, distinct_id, id_from_title
from lifecycle.work import MOST_FOLLOW_UPS, FollowUp, TaskSpec
from persistence.db.rows import TaskRow
from persistence.db.statements import among
from persistence.db.tables import stories, tasks
from persistence.db.transaction import Transaction
from persistence.reads.task_lists import counts
from persistence.writes import backlog


def propose(tx: Transaction, task: TaskRow, proposed: Sequence[FollowUp], *, after: bool) -> None:
    """With `after`, they depend on the task. One that was proposed before is left out."""
    by_id = {f"follow-up-{id_from_title(each.title)}": each for each in proposed}
    known = backlog.ids(tx, among(tasks.c.id, by_id))
    room = min(
        MOST_FOLLOW_UPS - len(backlog.ids(tx, tasks.c.proposed_by == task.id)),
        MAX_TASKS - sum(counts(tx).values()),
    )
    if not (new := [name for name in by_id if name not in known][: max(room, 0)]):
        return
    # Always a new story: a promotion releases only what the person could have read.
    stem = f"follow-ups-{task.id}"
    alike = tx.rows(stories, stories.c.id.startswith(id_from_title(stem), autoescape=True))
    story = distinct_id(stem, {row.id for row in alike})
    specs = [
        TaskSpec(
            name,
            by_id[name].title,
            task.module,
            by_id[name].description,
            story=story,
            depends_on=(task.id,) if after else (),
        )
        for name in new
    ]
    backlog.store(tx, Backlog(specs, {story: False}))
    for name in new:
        tx.update(tasks, {"id": name}, proposed_by=task.id)
