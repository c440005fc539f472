"""Keeping what the order of claims rests on: chains of dependants, and past conflicts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import text

from lifecycle.backlog.overlaps import Throttle, chain_lengths, throttle_after_conflict
from lifecycle.task.state import FINAL
from persistence.backlog.active_scopes import throttles_of
from persistence.db.tables import TaskRow, agents, dependencies, tasks
from persistence.db.transaction import Transaction

_STORE_CHAINS = text("""
    UPDATE rota.tasks SET chain = new.chain
    FROM unnest(CAST(:ids AS text[]), CAST(:chains AS bigint[])) AS new (id, chain)
    WHERE project = :project AND tasks.id = new.id
""")


def measure_chains(tx: Transaction) -> None:
    """After dependencies were added or removed."""
    query = tx.query(tasks, tasks.c.status.not_in(FINAL))
    stored = {r.id: r.chain for r in tx.fetch(query.with_only_columns(tasks.c.id, tasks.c.chain))}
    needs = defaultdict(list)
    for link in tx.rows(dependencies):
        if link.task in stored and link.needs in stored:
            needs[link.task].append(link.needs)
    lengths = chain_lengths(needs)
    if ids := [name for name, chain in stored.items() if chain != lengths.get(name, 0)]:
        chains = [lengths.get(name, 0) for name in ids]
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
