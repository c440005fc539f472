"""Calling gatekeepers to the changes that wait, and starting those on standby."""

from collections.abc import Callable, Sized

from sqlalchemy import bindparam, select

from lifecycle.agents.fleet import Duty, Phase, Role
from lifecycle.events import Kind
from lifecycle.task.state import TaskStatus
from persistence.agents import standby
from persistence.db.tables import WITH_CHANGE, ActorRow, actors, changes, tasks
from persistence.db.transaction import Transaction
from persistence.gates import qa_probes

_CHECKERS = (
    select(tasks.c.checker)
    .select_from(WITH_CHANGE)
    .where(
        tasks.c.project == bindparam("project"),
        tasks.c.status == TaskStatus.IN_REVIEW,
        ~changes.c.withheld,
        changes.c.red_on.is_(None),
    )
)


def call_gatekeepers(tx: Transaction) -> None:
    """A free one for each waiting change, and a spare. One that starts or ends a job looks too."""
    checkers = _checkers(tx)
    pool = tx.rows(actors, role=Role.GATEKEEPER, duty=Duty.ON)
    present = {a.name for a in pool if a.phase == Phase.ALIVE and not a.leaving}
    for name in sorted(present.difference(checkers))[: checkers.count(None) + 1]:
        tx.post(Kind.REVIEW_WANTED, name)
    _start_enough(tx, pool, lambda: checkers)


def start_gatekeepers(tx: Transaction) -> None:
    _start_enough(tx, tx.rows(actors, role=Role.GATEKEEPER, duty=Duty.ON), lambda: _checkers(tx))


def _start_enough(tx: Transaction, pool: list[ActorRow], changes: Callable[[], Sized]) -> None:
    standby.call(tx, pool, lambda: len(changes()) + qa_probes.is_owed(tx))


def needs_gatekeepers(tx: Transaction) -> bool:
    """Also while coders work: a gatekeeper that left would take its warm worktree with it."""
    return (
        bool(_checkers(tx)) or qa_probes.is_owed(tx) or tx.has(tasks, status=TaskStatus.IN_PROGRESS)
    )


def _checkers(tx: Transaction) -> list[str | None]:
    """For each change that is to be checked, who has it in hand."""
    return list(tx.connection.scalars(_CHECKERS, {"project": tx.project}))
