"""A task's changes: one for each commit that an attempt left, or that was made anew from one."""

from sqlalchemy import func

from lifecycle.task.change import Footprint, SavedCommit
from lifecycle.task.feedback import FeedbackKind
from lifecycle.task.spec import wording_before, wording_of
from persistence.db.declaring import Json
from persistence.db.tables import ChangeRow, TaskRow, attempts, changes, feedback, tasks
from persistence.db.transaction import Reading, Transaction
from persistence.tasks.specs import spec_of


def present(tx: Reading, task: TaskRow) -> ChangeRow | None:
    return tx.get(changes, id=task.change) if task.change else None


def bundle_of(tx: Reading, task: TaskRow) -> bytes | None:
    return tx.get(changes, id=task.change).bundle if task.has_bundle else None


def work_of(change: ChangeRow | None) -> SavedCommit | None:
    return SavedCommit(change.commit, change.bundle) if change and change.commit else None


def add(
    tx: Transaction, task: TaskRow, work: SavedCommit | None, footprint: Footprint, **more: object
) -> None:
    """It becomes the task's present change."""
    columns = {
        "commit": work and work.commit,
        "submitted": work and work.commit,
        "bundle": work and work.bundle,
        "digest": footprint.digest,
        "paths": None if footprint.paths is None else list(footprint.paths),
        "files": [vars(file) for file in footprint.files],
        "asked": wording_of(spec_of(task)),
        "contested": task.contested,
    }
    made = tx.insert(changes, task=task.id, attempt=task.attempt, **columns | more)
    update(tx, task, change=made.id, bundle=None)


def update(tx: Transaction, task: TaskRow, **columns: object) -> None:
    """Write to the task's row, and to that of the change that it was read with."""
    own = {name: columns.pop(name) for name in list(columns) if name in tasks.c}
    tx.update(tasks, {"id": task.id}, **own)
    if task.change:
        tx.update(changes, {"id": task.change}, **columns)


def coded_from(tx: Reading, task: TaskRow) -> Json:
    """The task's wording when its latest attempt began."""
    asked = wording_of(spec_of(task))
    edits = tx.rows(feedback, task=task.id, attempt=task.attempt, kind=FeedbackKind.EDIT)
    for edit in sorted(edits, key=lambda row: -row.id):
        asked = wording_before(asked, edit.data)
    return asked


def last_summary(tx: Reading, task: TaskRow) -> str:
    """That of the last coder that left any work."""
    if task.proof and task.change:  # it has been through the gates, and is sent again
        return tx.get(changes, id=task.change).summary
    coded = tx.rows(attempts, task=task.id, no_coder=False, order=[attempts.c.number.desc()])
    return next((row.summary for row in coded if row.summary or row.commit), "")


def coder_time(tx: Reading, task: TaskRow) -> float:
    """Seconds that its coders have worked at an unknown cost."""
    query = tx.query(attempts, task=task.id).with_only_columns(func.sum(attempts.c.coder_time))
    return (task.cost_unknown and tx.connection.scalar(query)) or 0


def forget_standing(tx: Transaction, task: TaskRow) -> None:
    tx.update(changes, {"task": task.id}, standing=None)
