"""Finding out, once for each setting of QA, whether it can fail."""

from collections.abc import Collection

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.gates.policy import qa_key
from lifecycle.gates.qa_probe import ProbeResult, QaProbe
from lifecycle.settings.schema import Settings
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import changes, qa_probes, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction


def is_owed(tx: Reading) -> bool:
    return not tx.has(qa_probes, qa_probes.c.result.is_not(None), key=qa_key(tx.settings))


def take(db: Database, me: Incarnation) -> Settings | None:
    """The settings to prove, if that falls to this gatekeeper."""
    with reading(db) as look:
        known = look.find(qa_probes, key=qa_key(look.settings))
        if known and known.checker != me.name:
            return None
    with transaction(db, me) as tx:
        key = qa_key(tx.settings)
        if tx.me.leaving:
            return None
        tx.delete(qa_probes, checker=me.name)
        if tx.find(qa_probes, key=key):
            return None
        tx.insert(qa_probes, key=key, checker=me.name)
        return tx.settings


def record(db: Database, me: Incarnation, settings: Settings, proof: QaProbe) -> None:
    with transaction(db, me) as tx:
        if tx.find(qa_probes, key=qa_key(settings), checker=me.name):
            _store(tx, me.name, proof)


def release(tx: Transaction, checker: str, *, crashed: bool) -> bool:
    """True if the proof is left for another gatekeeper. One that kills them must not be."""
    if not tx.find(qa_probes, checker=checker):
        return False
    if crashed:
        _store(tx, checker, QaProbe(ProbeResult.UNKNOWN, f"{checker} crashed while it was trying"))
    else:
        tx.delete(qa_probes, checker=checker)
    return not crashed


def forget_failures(tx: Transaction) -> None:
    """Something that the settings don't show may have been mended."""
    for result in (ProbeResult.STAYS_GREEN, ProbeResult.UNKNOWN):
        tx.delete(qa_probes, result=result)


def reopen(tx: Transaction, landed: Collection[str]) -> bool:
    """A change that the guard let pass may have brought the tests that QA lacked."""
    is_blind = tx.find(qa_probes, key=qa_key(tx.settings), result=ProbeResult.STAYS_GREEN)
    if not is_blind or tx.settings.gates.guard.mode == "off":
        return False
    if passed := tx.has(tasks, among(tasks.c.id, landed), changes.c.concern.is_(None)):
        forget_failures(tx)
    return passed


def _store(tx: Transaction, checker: str, proof: QaProbe) -> None:
    tx.update(qa_probes, {"checker": checker}, checker=None, **vars(proof))
    tx.emit(EventType.QA_PROVED, result=proof.result, detail=proof.detail)
