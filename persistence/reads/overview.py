"""Reading the state of the whole project."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func

from lifecycle.fleet import MERGER, FleetMode, Phase, Role
from lifecycle.gates import qa_key
from lifecycle.limits import to_usd
from lifecycle.proof import Proof, ProofResult
from lifecycle.task import IN_FLIGHT, TaskStatus
from lifecycle.views import AgentView, Event, Overview, Pulse, SetAsideRow, Status, Suggestion
from lifecycle.waits import staffed_modules, suggest
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import actors, agents, events, outbox, proofs, task_counts, tasks
from persistence.db.transaction import Reading, reading
from persistence.reads import task_lists
from persistence.reads.actors import agent_views, service_views
from persistence.reads.approvals import owed_approval
from persistence.writes import claimable, pulls

_QUEUE_HEAD = 100


@dataclass(frozen=True)
class Gauges:
    tasks: dict[TaskStatus, int]
    outbox_lag: float
    trips: int
    crashes: int


def status(db: Database) -> Status:
    with reading(db) as tx:
        found = _overview(tx, task_lists.in_order(tx), whole=True)
        return Status(**vars(found), moving=_moving(tx, found.agents))


def overview(db: Database, most: int) -> Overview:
    """With the first `most` tasks of each status, and of those that wait for approval."""
    with reading(db) as tx:
        return _overview(tx, task_lists.first_of_each(tx, most), whole=False)


def _overview(tx: Reading, rows: list[TaskRow], *, whole: bool) -> Overview:
    views, services = agent_views(tx), service_views(tx)
    counts = task_lists.counts(tx)
    return Overview(
        project=tx.project,
        fleet=tx.mode,
        repo=tx.settings.project.repo,
        base=tx.settings.project.base,
        target=tx.settings.merge.into,
        spent_usd=to_usd(tx.project_row.spent),
        cost_unknown=bool(tx.find(task_counts, task_counts.c.cost_unknown > 0)),
        limits=tx.settings.limits,
        modules=sorted(tx.settings.modules),
        counts=counts,
        approvals=_approvals(tx, counts),
        tasks=task_lists.explained(tx, rows, views, services, whole=whole),
        agents=views,
        services=services,
        suggestions=_suggestions(tx, views),
        set_aside=[
            SetAsideRow(row.id, row.kind, row.addressee, row.error or "")
            for row in tx.rows(outbox, done_at=None, set_aside=True)
        ],
        dashboard=None if tx.mode is FleetMode.DOWN else tx.project_row.dashboard,
        qa_warning=_qa_warning(tx),
        base_problem=(tx.project_row.base_try or {}).get("problem"),
    )


def _qa_warning(tx: Reading) -> str | None:
    found = tx.find(proofs, key=qa_key(tx.settings))
    if not (found and found.result):
        return None
    return Proof(ProofResult(found.result), found.detail).warning


def pulse(db: Database) -> Pulse:
    with reading(db) as tx:
        views = agent_views(tx)
        return Pulse(tx.mode, _moving(tx, views), task_lists.counts(tx), views)


def gauges(db: Database) -> Gauges:
    with reading(db) as tx:
        waiting = tx.query(outbox, outbox.c.done_at.is_(None), ~outbox.c.set_aside)
        present = tx.query(actors, phase=Phase.ALIVE).with_only_columns(actors.c.name)
        deliverable = waiting.where(outbox.c.addressee.is_(None) | outbox.c.addressee.in_(present))
        lag = tx.connection.scalar(
            deliverable.with_only_columns(func.now() - func.min(outbox.c.at))
        )
        return Gauges(
            task_lists.counts(tx),
            max(lag.total_seconds(), 0) if lag else 0,
            sum(agent.trip_total for agent in tx.rows(agents)),
            sum(actor.crash_total for actor in tx.rows(actors)),
        )


def events_after(
    db: Database, after: int, limit: int = 5000, task: str | None = None
) -> list[Event]:
    """A project's events commit in the order of their ids, so paging by id misses none."""
    with reading(db) as tx:
        about = {} if task is None else {"task": tx.get(tasks, id=task).id}
        rows = tx.rows(events, events.c.id > after, order=[events.c.id], limit=limit, **about)
    return [Event(r.id, r.at, r.type, r.actor, r.task, r.agent, r.data) for r in rows]


def last_event_id(db: Database) -> int:
    with reading(db) as tx:
        return tx.connection.scalar(tx.query(events).with_only_columns(func.max(events.c.id))) or 0


def _moving(tx: Reading, views: list[AgentView]) -> bool:
    if tx.mode is FleetMode.DOWN:
        return False
    merger_is_held_up = _merger_is_held_up(tx)
    if not merger_is_held_up and (tx.project_row.catching_up or tx.has(tasks, pulls.left_open(tx))):
        return True
    unreviewed: ColumnElement[bool] = tasks.c.withheld
    if tx.find(actors, role=Role.GATEKEEPER, needs_person=True):
        unreviewed = tasks.c.status == TaskStatus.IN_REVIEW
    elif not tx.find(proofs, proofs.c.result.is_not(None), key=qa_key(tx.settings)):
        return True
    active = [s for s in IN_FLIGHT if not (merger_is_held_up and s is TaskStatus.PASSED)]
    if tx.find(
        tasks,
        tasks.c.status.in_(active),
        ~(owed_approval(tx) | unreviewed | pulls.held_by_person(tx)),
        tasks.c.red_on.is_(None) | tasks.c.red_on.is_distinct_from(tx.project_row.target_tip),
    ):
        return True
    held_up = {task.owner for task in tx.rows(tasks, unreviewed, status=TaskStatus.IN_REVIEW)}
    free = [agent for agent in views if agent.name not in held_up]
    if any(agent.task for agent in free):
        return True
    staffed = {a.module for a in free if a.on_duty and not a.tripped and a.status != "paused"}
    next_task = claimable.claimable(tx, tasks.c.module.in_(staffed)).with_only_columns(tasks.c.id)
    return tx.mode is FleetMode.UP and bool(tx.fetch(next_task.limit(1)))


def _merger_is_held_up(tx: Reading) -> bool:
    return tx.find(actors, name=MERGER, needs_person=True) is not None


def _approvals(tx: Reading, counts: dict[TaskStatus, int]) -> int:
    """A queue of passed tasks can be long, so the few approved ones are counted instead."""
    waiting = task_lists.count_of(tx, tx.query(tasks, tasks.c.withheld))
    if tx.settings.merge_needs_approval:
        approved = tx.query(tasks, approved_for=tx.settings.merge.into, status=TaskStatus.PASSED)
        waiting += counts[TaskStatus.PASSED] - task_lists.count_of(tx, approved)
    return waiting


def _suggestions(tx: Reading, views: list[AgentView]) -> list[Suggestion]:
    window = len(views) + _QUEUE_HEAD
    ready = {m: claimable.count_at_head(tx, m, window) for m in sorted(staffed_modules(views))}
    return suggest(ready, views, tx.settings.limits)
