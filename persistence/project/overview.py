"""Reading the state of the whole project."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func

from lifecycle.agents.fleet import FleetMode, Phase
from lifecycle.settings.limits import to_usd
from lifecycle.task.state import Approval, TaskStatus
from lifecycle.views.project import AgentView, Event, Overview, Pulse, Status, Suggestion
from lifecycle.views.tasks import TaskView
from lifecycle.waiting.reasons import staffed_modules, suggest
from persistence.agents import downtimes
from persistence.agents.views import agent_views, service_views
from persistence.backlog import claimable
from persistence.db.database import Database
from persistence.db.tables import actors, agents, events, outbox, task_counts, tasks
from persistence.db.transaction import Reading, reading
from persistence.landing import shipping
from persistence.project import needs
from persistence.tasks import lists, reading_list

_QUEUE_HEAD = 100


@dataclass(frozen=True)
class Gauges:
    tasks: dict[TaskStatus, int]
    outbox_lag: float
    trips: int
    crashes: int


def status(db: Database, *, lost: bool = False) -> Status:
    with reading(db) as tx:
        found = _overview(tx, lists.in_order(tx), None, lost)
        return Status(**vars(found), moving=needs.is_moving(tx, found.agents, found.counts))


def overview(db: Database, most: int, *, lost: bool = False) -> Overview:
    """With the first `most` tasks of each status, approvals, and needs of each kind."""
    with reading(db) as tx:
        return _overview(tx, lists.first_of_each(tx, most), most, lost)


def _overview(tx: Reading, rows: list[lists.ListedTask], most: int | None, lost: bool) -> Overview:
    state, unread = needs.project_state(tx, most, lost=lost)
    views, services, counts = list(state.agents), list(state.services), lists.counts(tx)
    to_read = reading_list.of_project(tx, most)
    return Overview(
        project=tx.project,
        fleet=tx.mode,
        repo=tx.settings.project.repo,
        base=tx.settings.project.base,
        target=tx.settings.merge.into,
        spent_usd=to_usd(tx.project_row.spent),
        coders_down=tuple(downtimes.current(tx)),
        planning_usd=to_usd(tx.project_row.planning),
        cost_unknown=bool(tx.find(task_counts, task_counts.c.cost_unknown > 0)),
        limits=tx.settings.limits,
        modules=sorted(tx.settings.modules),
        counts=counts,
        approvals=_count_approvals(state.tasks, counts[TaskStatus.PASSED]),
        tasks=lists.explained(tx, rows, views, services, whole=most is None),
        agents=views,
        services=services,
        suggestions=_suggestions(tx, views),
        set_aside=list(state.set_aside),
        needs=needs.first_of_each(state, unread, most),
        reading=to_read,
        flagged=[each for each in to_read.items if each.found],
        dashboard=None if tx.mode is FleetMode.DOWN else tx.project_row.dashboard,
        unshipped=shipping.count_unshipped(tx),
        unshipped_commits=(tx.project_row.reconciled or {}).get("others", 0),
        base_problem=(tx.project_row.base_try or {}).get("problem"),
        forge=tx.settings.forge.kind,
    )


def _count_approvals(in_flight: Sequence[TaskView], passed: int) -> int:
    """Passed tasks that owe one may be very many, and are not all read. The others are."""
    free = sum(task.status is TaskStatus.PASSED and not task.approval for task in in_flight)
    return passed - free + sum(task.approval is Approval.PUBLISH for task in in_flight)


def pulse(db: Database) -> Pulse:
    with reading(db) as tx:
        views, counts = agent_views(tx), lists.counts(tx)
        return Pulse(tx.mode, needs.is_moving(tx, views, counts), counts, views, service_views(tx))


def gauges(db: Database) -> Gauges:
    with reading(db) as tx:
        waiting = tx.query(outbox, outbox.c.done_at.is_(None), ~outbox.c.set_aside)
        present = tx.query(actors, phase=Phase.ALIVE).with_only_columns(actors.c.name)
        deliverable = waiting.where(outbox.c.addressee.is_(None) | outbox.c.addressee.in_(present))
        lag = tx.connection.scalar(
            deliverable.with_only_columns(func.now() - func.min(outbox.c.at))
        )
        return Gauges(
            lists.counts(tx),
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


def _suggestions(tx: Reading, views: list[AgentView]) -> list[Suggestion]:
    window = len(views) + _QUEUE_HEAD
    ready = {m: claimable.count_at_head(tx, m, window) for m in sorted(staffed_modules(views))}
    return suggest(ready, views, tx.settings.limits)
