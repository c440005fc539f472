"""Keeping what the order of claims rests on: chains of dependants, and past conflicts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import ColumnElement, text

from lifecycle.backlog.overlaps import Throttle, chain_lengths, throttle_after_conflict
from lifecycle.task.state import FINAL
from persistence.backlog import links
from persistence.backlog.active_scopes import throttles_of
from persistence.db import declaring
from persistence.db.statements import among
from persistence.db.tables import TaskRow, agents, dependencies, tasks
from persistence.db.transaction import Transaction

_STORE_CHAINS = text("""
    UPDATE rota.tasks SET chain = new.chain
    FROM unnest(CAST(:ids AS text[]), CAST(:chains AS bigint[])) AS new (id, chain)
    WHERE project = :project AND tasks.id = new.id
""")
# OFFSET 0 keeps each step an index look-up.
_AND_ALL_NEEDED = text(f"""
    WITH RECURSIVE reached (id) AS (
        SELECT unnest(CAST(:ids AS text[]))
        UNION SELECT needs FROM reached, LATERAL (
            SELECT needs FROM rota.dependencies WHERE project = :project AND task = reached.id
                AND (SELECT NOT {declaring.among("status", FINAL)} FROM rota.tasks
                    WHERE project = :project AND id = reached.id)
            OFFSET 0
        ) AS step
    )
    SELECT id FROM reached
""")


def measure_chains(tx: Transaction) -> None:
    """After dependencies were changed."""
    stored = _chains(tx)
    _store_chains(tx, stored, _lengths(tx, stored))


def extend_chains(tx: Transaction, added: Sequence[str]) -> None:
    """New tasks only lengthen the chains that lead to them, so no others are read."""
    reached = tx.connection.scalars(_AND_ALL_NEEDED, {"project": tx.project, "ids": list(added)})
    stored = _chains(tx, among(tasks.c.id, reached))
    _store_chains(tx, stored, {n: max(stored[n], each) for n, each in _lengths(tx, stored).items()})


def _chains(tx: Transaction, *where: ColumnElement[bool]) -> dict[str, int]:
    query = tx.query(tasks, tasks.c.status.not_in(FINAL), *where)
    return {r.id: r.chain for r in tx.fetch(query.with_only_columns(tasks.c.id, tasks.c.chain))}


def _lengths(tx: Transaction, names: Collection[str]) -> dict[str, int]:
    needs = links.of(tx, among(dependencies.c.task, names))
    return chain_lengths({name: [n for n in needs[name] if n in names] for name in names})


def _store_chains(tx: Transaction, stored: Mapping[str, int], lengths: Mapping[str, int]) -> None:
    if ids := [name for name, chain in stored.items() if chain != lengths[name]]:
        chains = [lengths[name] for name in ids]
        tx.connection.execute(_STORE_CHAINS, {"project": tx.project, "ids": ids, "chains": chains})


def note_conflict(tx: Transaction, task: TaskRow) -> None:
    before = throttles_of(tx).get(task.module)
    _store(tx, task.module, throttle_after_conflict(before, _paths(task), _agents(tx, task.module)))


def note_landing(tx: Transaction, task: TaskRow) -> None:
    if before := throttles_of(tx).get(task.module):
        _store(tx, task.module, before.after_landing(_paths(task), _agents(tx, task.module)))


def _paths(task: TaskRow) -> Sequence[str]:
    return task.paths or ()


def _agents(tx: Transaction, module: str) -> int:
    return len(tx.rows(agents, module=module))


def _store(tx: Transaction, module: str, throttle: Throttle | None) -> None:
    others = {name: old for name, old in tx.project_row.throttles.items() if name != module}
    tx.update_project(throttles=others | ({module: asdict(throttle)} if throttle else {}))
