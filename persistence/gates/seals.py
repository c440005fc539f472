"""Storing tasks' sealed checks, and handing them to those who run them."""

from collections.abc import Mapping

from lifecycle.agents.fleet import Incarnation
from lifecycle.gates.seal import Seal
from lifecycle.task.state import FINAL
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import TaskRow, attempts, seals, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction


def store(tx: Transaction, task: str, seal: Seal | None) -> None:
    tx.delete(seals, task=task)
    tx.update(tasks, {"id": task}, seal=seal.label if seal else "")
    if seal:
        files = {"paths": list(seal.files), "contents": list(seal.files.values())}
        tx.insert_many(
            seals, [{"task": task, "check": seal.check, "sources": list(seal.sources), **files}]
        )


def add_sources(tx: Transaction, given: Mapping[str, Seal]) -> None:
    """A seal that an import leaves as it is may have been read from another place this time."""
    query = tx.query(seals, among(seals.c.task, given))
    for task, known in tx.fetch(query.with_only_columns(seals.c.task, seals.c.sources)):
        if fresh := [path for path in given[task].sources if path not in known]:
            tx.update(seals, {"task": task}, sources=[*known, *fresh])


def of(tx: Reading, task: TaskRow, **where: bool) -> Seal | None:
    row = tx.find(seals, task=task.id, **where) if task.seal else None
    return Seal(row.check, dict(zip(row.paths, row.contents, strict=True))) if row else None


def record_tried(db: Database, me: Incarnation, attempt: int) -> None:
    with transaction(db, me) as tx:
        tx.update(seals, {"task": tx.get(attempts, id=attempt).task}, tried=True)


def sources(db: Database) -> list[str]:
    """The files that the seals of unfinished tasks were read from."""
    with reading(db) as tx:
        same = (tasks.c.project == seals.c.project) & (tasks.c.id == seals.c.task)
        query = tx.query(seals).join(tasks, same).where(tasks.c.status.not_in(FINAL))
        rows = tx.fetch(query.with_only_columns(seals.c.sources))
    return sorted({path for row in rows for path in row.sources})
