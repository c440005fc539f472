"""A task's list of the work that was turned down."""

from collections.abc import Sequence

from lifecycle.task.refusals import Refusal, with_more
from persistence.db.rows import TaskRow
from persistence.db.tables import tasks
from persistence.db.transaction import Transaction


def of(task: TaskRow) -> list[Refusal]:
    return [Refusal(**stored) for stored in task.refusals]


def add(tx: Transaction, task: TaskRow, more: Sequence[Refusal]) -> None:
    if more:
        store(tx, task, with_more(of(task), more))


def store(tx: Transaction, task: TaskRow, refusals: Sequence[Refusal]) -> None:
    tx.update(tasks, {"id": task.id}, refusals=[vars(refusal) for refusal in refusals])
