"""Which tasks wait for a person's approval. The rule stands only here.

For a merge it follows from the settings in force, so a task that passed before the target became
a protected one, or before the guard was set to hold, is held too.
"""

from dataclasses import dataclass
from functools import cache

from sqlalchemy import ColumnElement, Label, case

from lifecycle.gates.guard import Concern, held_for
from lifecycle.gates.proof import LACKING, Proof
from lifecycle.task.state import Approval, TaskStatus
from persistence.db.tables import changes, tasks
from persistence.db.transaction import Reading


@dataclass(frozen=True)
class Rule:
    doubted: ColumnElement[bool]
    """Whether the guard or the proof found something about which a person must decide."""
    may_merge: ColumnElement[bool]
    """Of a passed task. Where each needs an approval, an index finds the few that have one."""
    owed: Label[str]
    """The approval that a task waits for, or NULL."""


def rule(tx: Reading) -> Rule:
    settings = tx.settings
    held = held_for(settings.gates.guard.mode)
    unproven = LACKING if settings.gates.proof.mode == "hold" else ()
    return _rule(settings.merge.into, settings.merge_needs_approval, held, unproven)


@cache
def _rule(
    target: str, always: bool, held: tuple[Concern, ...], unproven: tuple[Proof, ...]
) -> Rule:
    doubted: ColumnElement[bool] = changes.c.concern.in_(held).is_(True)
    if unproven:
        doubted |= changes.c.proof.in_(unproven).is_(True)
    approved = (changes.c.approved_for == target) & changes.c.held_in.is_(None)
    may_merge = approved if always else approved | ~doubted
    unapproved = (tasks.c.status == TaskStatus.PASSED) & may_merge.is_not(True)
    owed = case((changes.c.withheld, Approval.PUBLISH), (unapproved, Approval.MERGE))
    return Rule(doubted, may_merge, owed.label("approval"))


def approval_of(tx: Reading, task: str) -> Approval | None:
    found = tx.connection.scalar(tx.query(tasks, id=task).with_only_columns(rule(tx).owed))
    return Approval(found) if found else None
