"""Which tasks wait for a person's approval.

For a merge this follows from the settings in force, so a task that passed before the target became
a protected one is held too.
"""

from sqlalchemy import ColumnElement, and_

from lifecycle.landing import eligibility
from lifecycle.task import Approval, TaskStatus
from persistence.db.rows import TaskRow
from persistence.db.tables import tasks
from persistence.db.transaction import Reading


def owed_approval(tx: Reading) -> ColumnElement[bool]:
    if not tx.settings.merge_needs_approval:
        return tasks.c.withheld
    unapproved = tasks.c.approved_for.is_distinct_from(tx.settings.merge.into)
    return tasks.c.withheld | and_(tasks.c.status == TaskStatus.PASSED, unapproved)


def approval_of(tx: Reading, task: TaskRow) -> Approval | None:
    guarded = tx.settings.merge.into if tx.settings.merge_needs_approval else None
    return eligibility.owed_approval(
        task.status, task.withheld, task.approved_for, guarded_target=guarded
    )
