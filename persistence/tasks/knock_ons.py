"""Tasks that move because another has: a revert's original, and those that were done already."""

from collections.abc import Iterator

from lifecycle.task import state as rules
from lifecycle.task.state import TaskEvent, TaskState, TaskStatus
from persistence.db.statements import NOW
from persistence.db.tables import TaskRow, tasks
from persistence.db.transaction import Transaction
from persistence.tasks import changes

CHECK_AGAIN = "An unblock gives it to a coder again. If it is still done, say so with `rota done`."

Moves = Iterator[tuple[TaskRow, TaskEvent, dict[str, object]]]
"""Each with further columns to write. One must be made before the next is asked for."""


def of(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> Moves:
    if task.reverts and (after.status is TaskStatus.MERGED) != (task.status == TaskStatus.MERGED):
        yield from _follow_revert(tx, task, event)
    if task.commit and (task.landed_at or isinstance(event, rules.Lost)):
        yield from _carry_found_done(tx, task, event, after)


def look_again(tx: Transaction) -> None:
    """A task now counts as merged, and git has yet to be asked where it is."""
    if stored := tx.project_row.reconciled:
        tx.update_project(reconciled={**stored, "target": ""})


def _follow_revert(tx: Transaction, revert: TaskRow, event: TaskEvent) -> Moves:
    """A task that has landed counts as cancelled for as long as a revert of it is merged."""
    original = tx.get(tasks, id=revert.reverts)
    if not tx.has(tasks, reverts=original.id, status=TaskStatus.MERGED):
        if original.status == TaskStatus.CANCELLED and original.held_in:
            since = original.landed_at or NOW  # its old place in the order of landings
            yield original, rules.Restored(revert.id), {"status_since": since}
            look_again(tx)
    elif original.status == TaskStatus.MERGED:
        columns: dict[str, object] = {"shipped": False, "landed_at": original.status_since}
        yield original, rules.Reverted(revert.id), columns
    elif original.status == TaskStatus.BLOCKED and not isinstance(event, rules.Restored):
        yield original, rules.Cancelled(), {}  # the target lost it meanwhile


def _carry_found_done(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> Moves:
    """A task that was found to be done already, while this one was in, may rest on it."""
    was_in = task.status in (*rules.CHECKED, TaskStatus.MERGED)
    if not was_in or after.status in rules.CHECKED:
        return
    later = tasks.c.status_since > (task.landed_at or task.status_since)
    for other in tx.rows(tasks, later, status=TaskStatus.MERGED, commit=None):
        if other.held_in and isinstance(event, rules.Landed):
            changes.update(tx, other, held_in=event.commit, shipped=False, status_since=NOW)
        elif other.held_in and after.status is not TaskStatus.MERGED:
            reason = f"It was found to be done already, but {task.id} has since been lost."
            yield other, rules.Lost(f"{reason} {CHECK_AGAIN}", is_saved=False), {}
