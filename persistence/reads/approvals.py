"""Which tasks wait for a person's approval.

For a merge this follows from the settings in force, so a task that passed before the target became
a protected one is held too.
"""

from sqlalchemy import ColumnElement, and_

from lifecycle.task import Approval, TaskStatus
from persistence.db.tables import tasks
from persistence.db.transaction import Reading, Record


def owed_approval(tx: Reading) -> ColumnElement[bool]:
    if not tx.settings.merge_needs_approval:
        return tasks.c.withheld
    unapproved = tasks.c.approved_for.is_distinct_from(tx.settings.merge.into)
    return tasks.c.withheld | and_(tasks.c.status == TaskStatus.PASSED, unapproved)


def approval_of(tx: Reading, task: Record) -> Approval | None:
    if task.withheld:
        return Approval.PUBLISH
    held = task.status == TaskStatus.PASSED and tx.settings.merge_needs_approval
    return Approval.MERGE if held and task.approved_for != tx.settings.merge.into else None
