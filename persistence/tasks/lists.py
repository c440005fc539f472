"""Reading tasks a page at a time, at a cost that follows the page and not the backlog."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, cast

from sqlalchemy import (
    Column,
    ColumnElement,
    CompoundSelect,
    Label,
    bindparam,
    case,
    func,
    or_,
    select,
    text,
    union_all,
)

from lifecycle.backlog.foreign import ForeignTask
from lifecycle.gates.proof import Proof
from lifecycle.landing import eligibility
from lifecycle.settings.limits import to_usd
from lifecycle.task.state import CHECKED, FINAL, Approval, Ask, Origin, TaskStatus, question_in
from lifecycle.views.project import AgentView, Page, ServiceView
from lifecycle.views.tasks import RunningStep, StoryView, TaskView
from lifecycle.waiting.reasons import Graph, WaitContext, explain_waits
from lifecycle.waiting.wait import Wait
from persistence.agents.views import agent_views, service_views
from persistence.backlog import claimable, links
from persistence.backlog.active_scopes import may_be_held, scope_of
from persistence.db.database import Database
from persistence.db.statements import among, fixed, rows_of
from persistence.db.tables import (
    TaskRow,
    attempts,
    stories,
    task_counts,
    tasks,
)
from persistence.db.transaction import Query, Reading, reading
from persistence.landing.snapshot import snapshot
from persistence.others import reading as others
from persistence.tasks import approvals

_BULKY = (
    "description",
    "acceptance",
    "check",
    "command",
    "paths",
    "digest",
    "submitted",
    "summary",
)


class ListedTask(TaskRow):
    """Without its bulky columns, with the approval that it owes and the sums of its attempts."""

    approval: str | None
    corrections_made: int
    coder_time: float


def _total(column: Column[Any], name: str) -> Label[Any]:
    own = attempts.c.project == tasks.c.project, attempts.c.task == tasks.c.id
    total = select(func.sum(column)).where(*own).scalar_subquery()
    return case((tasks.c.attempt.is_(None), 0), else_=total).cast(column.type).label(name)


_COLUMNS = [
    *(column for column in rows_of(tasks).selected_columns if column.name not in _BULKY),
    _total(attempts.c.corrections, "corrections_made"),
    _total(attempts.c.coder_time, "coder_time"),
]
_FURTHER_LINKS = 300
"""How many dependencies beyond a page's own are followed, in search of a blocked one."""

# OFFSET 0 keeps each step an index look-up, whatever the planner believes of the tables.
_STEP = """
    LATERAL (
        SELECT task, needs, (SELECT status FROM rota.tasks WHERE project = :project AND id = needs)
        FROM rota.dependencies WHERE project = :project AND task = {} OFFSET 0
    ) AS step
"""
_OWN = f"SELECT step.* FROM unnest(CAST(:ids AS text[])) AS start, {_STEP.format('start')}"
_LINKS = text(_OWN)
_LINKS_BEHIND = text(f"""
    WITH RECURSIVE link AS (
        {_OWN}
        UNION SELECT step.* FROM link, {_STEP.format("link.needs")} WHERE link.status = 'todo'
    )
    SELECT * FROM link LIMIT {_FURTHER_LINKS}
""")


def counts(tx: Reading) -> dict[TaskStatus, int]:
    found = {row.status: row.tasks for row in tx.rows(task_counts)}
    return {status: found.get(status, 0) for status in TaskStatus}


def in_order(tx: Reading, **equal: object) -> list[ListedTask]:
    return _read(tx, _sorted(tx.query(tasks, **equal), None))


def of_status(
    tx: Reading, status: TaskStatus, *where: ColumnElement[bool], most: int | None = None
) -> list[ListedTask]:
    return _read(tx, _sorted(tx.query(tasks, *where, status=status), status).limit(most))


def _read(tx: Reading, query: Query) -> list[ListedTask]:
    return cast("list[ListedTask]", tx.fetch(query.add_columns(approvals.rule(tx).owed)))


def first_of_each(tx: Reading, most: int) -> list[ListedTask]:
    owed = approvals.rule(tx).owed
    found = tx.connection.execute(_first_of_each(owed, most), {"project": tx.project})
    rows = cast("list[ListedTask]", list(found))
    for status in CHECKED:
        listed = [row for row in rows if row.status == status]
        if len(listed) == most and not all(row.approval for row in listed):
            more = of_status(tx, status, owed.is_not(None), most=most)
            rows += [row for row in more if row not in listed]
    return rows


def task_page(
    db: Database,
    status: TaskStatus | None,
    module: str,
    story: str,
    words: str,
    offset: int,
    limit: int,
) -> Page[TaskView]:
    searched = (tasks.c.id, tasks.c.title, tasks.c.story)
    filters = [
        or_(*(column.regexp_match(_any_case(word)) for column in searched))
        for word in words.split()
    ]
    filters += [tasks.c.module == module] if module else []
    filters += [tasks.c.story == story] if story else []
    with reading(db) as tx:
        query = tx.query(tasks, *filters, **({"status": status} if status else {}))
        rows = _read(tx, _sorted(query, status).offset(offset).limit(limit))
        if filters:
            total = count_of(tx, query)
        else:
            total = sum(n for counted, n in counts(tx).items() if status in (None, counted))
        return Page(views_of(tx, rows), total)


def story_page(db: Database, ready: bool | None, offset: int, limit: int) -> Page[StoryView]:
    with reading(db) as tx:
        query = tx.query(stories) if ready is None else tx.query(stories, ready=ready)
        rows = tx.fetch(query.order_by(stories.c.id).offset(offset).limit(limit))
        own = tx.query(tasks, among(tasks.c.story, [row.id for row in rows]))
        sizes = Counter(row.story for row in tx.fetch(own.with_only_columns(tasks.c.story)))
        return Page([StoryView(r.id, r.ready, sizes[r.id]) for r in rows], count_of(tx, query))


def count_of(tx: Reading, query: Query) -> int:
    return tx.connection.execute(query.with_only_columns(func.count())).scalar_one()


def views_of(tx: Reading, rows: Sequence[ListedTask], *, whole: bool = False) -> list[TaskView]:
    return explained(tx, rows, agent_views(tx), service_views(tx), whole=whole) if rows else []


def explained(
    tx: Reading,
    rows: Sequence[ListedTask],
    agents: Sequence[AgentView],
    services: Sequence[ServiceView],
    *,
    whole: bool,
) -> list[TaskView]:
    """The tasks, each with what it waits for. `whole` says that they are all the project has."""
    if not rows:
        return []
    graph = _whole_graph(tx, rows) if whole else _graph_near(tx, rows)
    waits = _overlaps(tx, rows)
    if checked := [row for row in rows if row.status in CHECKED]:
        stored = snapshot(tx, only=[row.id for row in checked])
        waits |= {r.id: w for r in checked if (w := eligibility.red_target_wait(r.red_on, stored))}
        waits |= eligibility.waits(stored)
    named = {row.story for row in rows if row.story and row.status == TaskStatus.TODO}
    unready = tx.rows(stories, among(stories.c.id, named), ready=False) if named else []
    around = WaitContext(
        conditions=claimable.conditions(tx),
        graph=graph,
        agents=agents,
        services=services,
        waits=waits,
        in_hand={row.id: row.checker for row in checked if row.checker},
        unready_stories={story.id for story in unready},
        spent=tx.project_row.spent,
        reserved=tx.project_row.reserved,
        coded={row.id for row in rows if row.resume_at},
        asks={row.id: Ask(row.asks) for row in rows if row.asks},
    )
    steps = {service.name: service.step for service in services}
    foreign = others.of(tx, [row.id for row in rows])
    views = [_view(row, graph, foreign[row.id], steps.get(row.checker or "")) for row in rows]
    return explain_waits(views, around)


def _overlaps(tx: Reading, rows: Sequence[ListedTask]) -> dict[str, Wait]:
    waiting = [row for row in rows if row.status == TaskStatus.TODO and may_be_held(tx, row)]
    if not waiting:
        return {}
    traffic = claimable.traffic(tx)
    return {row.id: found for row in waiting if (found := traffic.wait_of(scope_of(row)))}


@lru_cache(16)
def _first_of_each(owed: Label[str], most: int) -> CompoundSelect[Any]:
    ours = rows_of(tasks).where(tasks.c.project == bindparam("project"))
    each = (_sorted(ours.where(tasks.c.status == s), s).add_columns(owed) for s in TaskStatus)
    return union_all(*(query.limit(fixed(most)) for query in each))


def _sorted(query: Query, status: TaskStatus | None) -> Query:
    """Of one status, finished tasks come latest first, and others longest waiting first."""
    order = [tasks.c.status_since, tasks.c.position] if status else [tasks.c.position]
    return query.with_only_columns(*_COLUMNS).order_by(
        *(column.desc() if status in FINAL else column for column in order)
    )


def _any_case(word: str) -> str:
    """A pattern, because ILIKE folds only ASCII in a database with the C locale."""
    return "".join(
        "[{}]".format("".join(f"\\U{ord(c):08x}" for c in {letter, letter.swapcase()[0]}))
        for letter in word
    )


def _whole_graph(tx: Reading, rows: Sequence[ListedTask]) -> Graph:
    statuses = {row.id: TaskStatus(row.status) for row in rows}
    return Graph(dict(links.of(tx)), statuses)


def _graph_near(tx: Reading, rows: Sequence[ListedTask]) -> Graph:
    listed = {row.id for row in rows}
    near = list(tx.connection.execute(_LINKS, {"project": tx.project, "ids": list(listed)}))
    if behind := {link.needs for link in near if link.status == TaskStatus.TODO} - listed:
        near += tx.connection.execute(_LINKS_BEHIND, {"project": tx.project, "ids": list(behind)})
    needs: defaultdict[str, set[str]] = defaultdict(set)
    for link in near:
        needs[link.task].add(link.needs)
    statuses = {link.needs: TaskStatus(link.status) for link in near}
    return Graph({task: tuple(sorted(names)) for task, names in needs.items()}, statuses)


def _view(
    row: ListedTask, graph: Graph, foreign: tuple[ForeignTask, ...], step: RunningStep | None
) -> TaskView:
    return TaskView(
        id=row.id,
        title=row.title,
        module=row.module,
        status=TaskStatus(row.status),
        branch=row.branch,
        story=row.story,
        priority=row.priority,
        depends_on=(*graph.needs.get(row.id, ()), *(each.name for each in foreign)),
        foreign=foreign,
        agent=row.owner,
        corrections=row.corrections,
        conflicts=row.conflicts,
        spent_usd=to_usd(row.spent),
        cost_unknown=row.cost_unknown or (row.status == TaskStatus.IN_PROGRESS and not row.spent),
        reason=row.reason,
        origin=Origin(row.origin) if row.origin else None,
        commit=row.commit,
        since=row.status_since,
        approval=Approval(row.approval) if row.approval else None,
        shipped=row.shipped,
        corrections_made=row.corrections_made,
        question=question_in(row.reason, row.asks),
        proposed_by=row.proposed_by,
        coder_time=row.coder_time,
        proof=Proof(row.proof) if row.proof else None,
        step=step,
    )
