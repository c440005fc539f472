"""Which tasks wait for a person's approval.

For a merge this follows from the settings in force, so a task that passed before the target became
a protected one, or before the guard was set to hold, is held too.
"""

from sqlalchemy import ColumnElement, and_, true

from lifecycle.gates.guard import held_for
from lifecycle.landing import eligibility
from lifecycle.task.state import Approval, TaskStatus
from persistence.db.tables import TaskRow, changes, tasks
from persistence.db.transaction import Reading


def owed_approval(tx: Reading) -> ColumnElement[bool]:
    doubted = changes.c.concern.is_not(None) & changes.c.concern.in_(
        held_for(tx.settings.gates.guard.mode)
    )
    asked = true() if tx.settings.merge_needs_approval else doubted
    unapproved = changes.c.approved_for.is_distinct_from(tx.settings.merge.into)
    return changes.c.withheld | and_(tasks.c.status == TaskStatus.PASSED, asked, unapproved)


def approval_of(tx: Reading, task: TaskRow) -> Approval | None:
    asked = tx.settings.merge_needs_approval or is_doubted(tx, task)
    guarded = tx.settings.merge.into if asked else None
    return eligibility.owed_approval(
        task.status, task.withheld, task.approved_for, guarded_target=guarded
    )


def is_doubted(tx: Reading, task: TaskRow) -> bool:
    """Whether the guard found something about which a person must decide."""
    return task.concern in held_for(tx.settings.gates.guard.mode)
