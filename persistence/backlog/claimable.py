"""Which tasks can be claimed, and telling the agents when that set grows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from sqlalchemy import ColumnElement, FromClause, bindparam, func, literal_column, select

from lifecycle.agents.budget import Budget
from lifecycle.agents.fleet import Duty
from lifecycle.agents.state import AgentStatus
from lifecycle.backlog.overlaps import ActiveScopes
from lifecycle.backlog.starting import Conditions
from lifecycle.events import EventType, Kind
from lifecycle.task.state import TaskStatus
from persistence.agents import standby
from persistence.backlog.active_scopes import active_scopes_of, may_be_held, scope_of
from persistence.db.statements import fixed, rows_of
from persistence.db.tables import (
    TaskRow,
    actors,
    agent_states,
    agents,
    dependencies,
    stories,
    tasks,
)
from persistence.db.transaction import Query, Reading, Record, Transaction
from persistence.landing.snapshot import halt_of

# A literal, so that a prepared statement can still use the partial index.
TODO = tasks.c.status == literal_column(f"'{TaskStatus.TODO}'")
_UNHINDERED = tasks.c.unmet_needs == fixed(0)


def _likely(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """Where PostgreSQL expects few rows to pass, it sorts the whole queue to find one.

    It expects nearly all to pass IS DISTINCT FROM. So does NULL.
    """
    return condition.is_distinct_from(False)


def _story_is_ready(task: FromClause) -> ColumnElement[bool]:
    own = stories.c.project == task.c.project, stories.c.id == task.c.story
    return _likely(select(stories.c.ready).where(*own).scalar_subquery())


_READY = (TODO, _UNHINDERED, _story_is_ready(tasks))
_CLAIM_ORDER = (
    tasks.c.rework.desc(),
    tasks.c.priority.desc(),
    tasks.c.chain.desc(),
    tasks.c.position,
)
_LOOK_AHEAD = 300
"""How far down the queue a claim looks for a task that overlaps nothing under way."""
_NEXT = (
    rows_of(tasks)
    .where(*_READY, tasks.c.project == bindparam("project"), tasks.c.module == bindparam("module"))
    .where(_likely(tasks.c.spent >= bindparam("least_spent")))
    .order_by(*_CLAIM_ORDER)
    .limit(fixed(1))
    .with_for_update(of=tasks, skip_locked=True)
)


def budget(tx: Reading) -> Budget:
    limits, project = tx.settings.limits, tx.project_row
    return Budget(limits.task_budget, limits.project_budget - project.spent - project.reserved)


def conditions(tx: Reading) -> Conditions:
    return Conditions(tx.settings, tx.mode, halt_of(tx), tx.project_row.catching_up)


def claimable(tx: Reading, *where: ColumnElement[bool]) -> Query:
    return tx.query(tasks, *_READY, tasks.c.spent >= budget(tx).least_spent, *where)


def has_any(tx: Reading, module: str) -> bool:
    head = _queue(tx, module, 1)
    return bool(head) and (not may_be_held(tx, head[0]) or _first_free(tx, module) is not None)


def has_queue(tx: Reading, module: ColumnElement[str]) -> ColumnElement[bool]:
    """Whether a module has a task to do. The order makes it one look-up in the claims' index."""
    queue = tx.query(tasks, TODO, tasks.c.module == module).with_only_columns(tasks.c.position)
    first = queue.order_by(tasks.c.unmet_needs, *_CLAIM_ORDER).limit(fixed(1))
    return first.scalar_subquery().is_not(None)


def count_at_head(tx: Reading, module: str, window: int) -> int:
    """How many of the module's next `window` tasks that wait for no other can be claimed."""
    if module in tx.project_row.held_back:
        return 0
    queue = tx.query(tasks, TODO, _UNHINDERED, module=module).order_by(*_CLAIM_ORDER)
    columns = tasks.c.project, tasks.c.story, tasks.c.spent
    head = queue.limit(fixed(window)).with_only_columns(*columns).subquery()
    query = select(func.count()).where(
        head.c.spent >= budget(tx).least_spent, _story_is_ready(head)
    )
    return tx.connection.execute(query).scalar_one()


def lock_next(tx: Transaction, module: str) -> TaskRow | None:
    parameters = {"project": tx.project, "module": module, "least_spent": budget(tx).least_spent}
    head = cast("TaskRow | None", tx.connection.execute(_NEXT, parameters).first())
    if head is None or not may_be_held(tx, head):
        return head
    if name := _first_free(tx, module):
        return head if name == head.id else tx.get(tasks, id=name)
    if module not in tx.project_row.held_back:
        tx.update_project(held_back=[*tx.project_row.held_back, module])
    return None


def traffic(tx: Reading) -> ActiveScopes:
    heads = [scope_of(row) for module in tx.settings.modules for row in _queue(tx, module, 1)]
    return replace(active_scopes_of(tx), heads=heads)


def _first_free(tx: Reading, module: str) -> str | None:
    found = traffic(tx).first_free([scope_of(row) for row in _queue(tx, module, _LOOK_AHEAD)])
    return found.task if found else None


def _queue(tx: Reading, module: str, most: int) -> list[TaskRow]:
    names = ("id", "module", "touches", "contested", "rework", "priority", "chain", "position")
    columns = (rows_of(tasks).selected_columns[name] for name in names)
    query = claimable(tx, tasks.c.module == module).with_only_columns(*columns)
    return cast("list[TaskRow]", tx.fetch(query.order_by(*_CLAIM_ORDER).limit(fixed(most))))


def announce_held_back(tx: Transaction) -> None:
    """Before the commit of anything that may have cleared the way for a task that was held back."""
    if held_back := tx.project_row.held_back:
        tx.update_project(held_back=[])  # looking again notes those that still are
        found = [lock_next(tx, module) for module in held_back]
        _announce(tx, "no overlap", [task for task in found if task])


def announce(tx: Transaction, cause: str, *where: ColumnElement[bool]) -> None:
    """Announce those of the chosen tasks that can be claimed."""
    query = claimable(tx, *where).with_only_columns(tasks.c.id, tasks.c.module)
    _announce(tx, cause, tx.fetch(query.order_by(tasks.c.position)))


def announce_dependants(tx: Transaction, merged: str) -> None:
    announce(tx, "dependency merged", _depends_on(tx, merged))


def released_by(tx: Reading, task: str, module: str) -> list[TaskRow]:
    """The module's tasks that wait for nothing but this one's landing."""
    ready = tasks.c.unmet_needs == 1, _story_is_ready(tasks)
    return tx.rows(tasks, TODO, *ready, _depends_on(tx, task), limit=_LOOK_AHEAD, module=module)


def _depends_on(tx: Reading, task: str) -> ColumnElement[bool]:
    links = tx.query(dependencies, needs=task)
    return tasks.c.id.in_(links.with_only_columns(dependencies.c.task))


def announce_budget(tx: Transaction) -> None:
    """Announce the next task of each module: to name them all would flood the log."""
    found = [lock_next(tx, module) for module in tx.settings.modules]
    _announce(tx, "budget", [task for task in found if task])


def _announce(tx: Transaction, cause: str, found: Sequence[Record | TaskRow]) -> None:
    for task in found:
        tx.emit(EventType.TASK_BECAME_CLAIMABLE, task=task.id, cause=cause)
    if found:
        # The whole roster, whatever each agent is doing: its status may change before delivery.
        for agent in tx.rows(agents, agents.c.module.in_({task.module for task in found})):
            tx.post(Kind.CLAIMABLE, agent.name)
    for module in sorted({task.module for task in found}):
        call_agents(tx, module)


def stands_by_when_idle(tx: Reading, module: str) -> bool:
    """Agents that reserve CPUs give them back, so that their nodes can be removed."""
    return module in tx.settings.modules and tx.settings.modules[module].cpus > 0


def call_agents(tx: Transaction, module: str) -> None:
    """Start one from standby for each claimable task that no free agent is there for."""
    if not stands_by_when_idle(tx, module):
        return
    busy = {row.name for row in tx.rows(agent_states) if row.status != AgentStatus.IDLE}
    names = {row.name for row in tx.rows(agents, module=module, tripped=False)} - busy
    free = tx.rows(actors, actors.c.name.in_(names), duty=Duty.ON, order=[actors.c.name])
    resting = [actor for actor in free if actor.standby]
    if resting and lock_next(tx, module):
        lacking = len(_queue(tx, module, len(free))) - (len(free) - len(resting))
        standby.wake(tx, resting[: max(lacking, 0)])
