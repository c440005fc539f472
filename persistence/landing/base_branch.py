"""What is known about bringing the base branch into the target."""

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType, Kind
from lifecycle.gates.verdict import Verdict
from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.settings.schema import Settings
from persistence.db.database import Database
from persistence.db.tables import agents
from persistence.db.transaction import Transaction, reading, transaction
from persistence.gates.recording import store_verdict
from persistence.landing.snapshot import halt_of


def last_failed_try(db: Database) -> BaseMergeResult | None:
    with reading(db) as tx:
        stored = tx.project_row.base_try
    return BaseMergeResult(**stored) if stored else None


def record_verdict(
    db: Database, by: Incarnation | str, settings: Settings, verdict: Verdict
) -> None:
    with transaction(db, by) as tx:
        store_verdict(tx, None, settings, verdict)


def record_try(db: Database, me: Incarnation, tried: BaseMergeResult | None) -> None:
    with transaction(db, me) as tx:
        store_try(tx, tried)


def store_try(tx: Transaction, tried: BaseMergeResult | None) -> None:
    """None: the target already holds the base. A problem is reported once for each base commit."""
    before, was_halted = tx.project_row.base_try, halt_of(tx)
    if tried and not tried.problem:
        tx.emit(EventType.BASE_FOLLOWED, commit=tried.base)
    elif tried and not (before and before["base"] == tried.base):
        tx.emit(EventType.BASE_NOT_FOLLOWED, commit=tried.base, reason=tried.problem)
    tx.update_project(base_try=vars(tried) if tried and tried.problem else None)
    if was_halted and not halt_of(tx):
        _wake_agents(tx)


def release_claims(db: Database, me: Incarnation) -> None:
    """After a start, agents wait until the target has caught up with the base, or can't."""
    with reading(db) as look:
        if not look.project_row.catching_up:
            return
    with transaction(db, me) as tx:
        row = tx.project_row
        cannot = (row.base_try or {}).get("fault") == BaseFault.NOT_RESTARTED
        if row.catching_up and (cannot or not row.rebase_wanted):
            tx.update_project(catching_up=False)
            _wake_agents(tx)


def _wake_agents(tx: Transaction) -> None:
    for agent in tx.rows(agents):
        tx.post(Kind.NUDGE, agent.name)
