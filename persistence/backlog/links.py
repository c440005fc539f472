"""Which tasks each task depends on. There may be a million links, so none is a row in Python."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import ColumnElement, Table, func, select, text

from lifecycle.backlog.foreign import ForeignName, foreign_name, parts_of
from lifecycle.backlog.graph import Backlog, check_graph
from lifecycle.events import Kind
from lifecycle.task.spec import TaskSpec
from persistence.db.statements import among
from persistence.db.tables import dependencies, foreign_dependencies, projects, tasks
from persistence.db.transaction import Reading, Transaction

Needs = defaultdict[str, tuple[str, ...]]

_ADD = text("""
    INSERT INTO rota.dependencies (project, task, needs)
    SELECT :project, key, json_array_elements_text(value) FROM json_each(CAST(:needs AS json))
""")
# Or two projects could each add one half of a cycle.
_ONE_AT_A_TIME = text("SELECT pg_advisory_xact_lock(hashtext('rota.foreign_dependencies'))")


def of(tx: Reading, *where: ColumnElement[bool]) -> Needs:
    """Within the project."""
    return _read(tx, dependencies, *where)


def as_written(tx: Reading, names: Collection[str] | None = None) -> Needs:
    """Of these tasks, or of all, and with their links to other projects."""

    def chosen(table: Table) -> Needs:
        return _read(tx, table) if names is None else _read(tx, table, among(table.c.task, names))

    needs = chosen(dependencies)
    for task, foreign in chosen(foreign_dependencies).items() if tx.project_row.has_links else ():
        needs[task] = tuple(sorted((*needs[task], *foreign)))
    return needs


def check(tx: Reading, backlog: Backlog, written: Sequence[TaskSpec], *, are_new: bool) -> set[str]:
    """Refuse a missing dependency or a cycle. Returns the names that are other projects' tasks."""
    named = {name for task in (*backlog.tasks, *written) for name in task.depends_on}
    own = tx.ids(tasks, among(tasks.c.id, named)) | {task.id for task in written}
    foreign = _foreign(tx, backlog, named - own)
    for task in backlog.tasks:
        if twin := next((n for n in task.depends_on if type(n) is ForeignName and n in own), None):
            raise backlog.blame(task.id, f"{twin} is also a task of this project; rename one")
    graph: dict[str, tuple[str, ...]] = dict.fromkeys([*sorted(own), *sorted(foreign)], ())
    if not are_new:  # no stored task needs a new one, so only an update can join a cycle
        graph |= as_written(tx)
        if foreign or tx.project_row.has_links:
            tx.connection.execute(_ONE_AT_A_TIME)
            graph |= _of_others(tx)
    check_graph(backlog, graph | {task.id: task.depends_on for task in written})
    return foreign


def store(
    tx: Transaction, written: Sequence[TaskSpec], replaced: Collection[str], foreign: set[str]
) -> None:
    """`replaced` are the tasks that had links before, and `foreign` is what `check` returned."""
    if replaced:
        tx.delete(dependencies, among(dependencies.c.task, replaced))
    own = {task.id: [n for n in task.depends_on if n not in foreign] for task in written}
    if needs := {task: names for task, names in own.items() if names}:
        tx.connection.execute(_ADD, {"project": tx.project, "needs": json.dumps(needs)})
    if foreign or tx.project_row.has_links:
        wanted = {(task.id, n) for task in written for n in foreign.intersection(task.depends_on)}
        _store_foreign(tx, wanted, replaced)


def _store_foreign(
    tx: Transaction, wanted: set[tuple[str, str]], replaced: Collection[str]
) -> None:
    """One that stays keeps what the merger has found out about it."""
    rows = tx.rows(foreign_dependencies, among(foreign_dependencies.c.task, replaced))
    stored = {(row.task, row.needs) for row in rows}
    for task, name in sorted(stored - wanted):
        tx.delete(foreign_dependencies, task=task, needs=name)
    for task, name in sorted(wanted - stored):
        project, other = parts_of(name)
        tx.insert(
            foreign_dependencies, task=task, needs=name, other_project=project, other_task=other
        )
    if wanted - stored:
        tx.update_project(has_links=True)
        tx.post(Kind.MERGE_QUEUE_CHANGED)


def _read(tx: Reading, table: Table, *where: ColumnElement[bool]) -> Needs:
    query = tx.query(table, *where).group_by(table.c.task)
    rows = tx.fetch(query.with_only_columns(table.c.task, func.json_agg(table.c.needs)))
    return defaultdict(tuple, {task: tuple(sorted(names)) for task, names in rows})


def _foreign(tx: Reading, backlog: Backlog, names: Collection[str]) -> set[str]:
    """Those that are tasks of other projects, or were when they were linked."""
    if not (qualified := {name for name in names if ":" in name}):
        return set()
    others = set(tx.connection.scalars(select(projects.c.name))) - {tx.project}
    linked = tx.rows(foreign_dependencies, among(foreign_dependencies.c.needs, qualified))
    found = {row.needs for row in linked}
    for project in others & {parts_of(name)[0] for name in qualified}:
        named = among(tasks.c.id, (parts_of(name)[1] for name in qualified))
        theirs = Reading(tx.connection, project).ids(tasks, named)
        found |= qualified & {foreign_name(project, name) for name in theirs}
    unknown = qualified - found
    for task in backlog.tasks:
        if name := min(unknown.intersection(task.depends_on), default=None):
            raise backlog.blame(task.id, f"depends on {name}, {_why_unknown(tx, name, others)}")
    return found


def _why_unknown(tx: Reading, name: str, others: Collection[str]) -> str:
    project, task = parts_of(name)
    if project == tx.project:
        return f"and {project} is this project; write only {task}"
    if project in others:
        return f"and project {project} has no task {task}; add that one first"
    return (
        f"and there is no such task, and no project {project}. "
        "Another project is known once its backlog has been imported"
    )


def _of_others(tx: Reading) -> Mapping[str, tuple[str, ...]]:
    """The links of each project that has any to another, by the names that they have here."""
    graph: Needs = defaultdict(tuple)
    for link in tx.connection.execute(select(foreign_dependencies)):
        if link.project != tx.project:
            is_ours = link.other_project == tx.project
            needed = link.other_task if is_ours else link.needs
            graph[foreign_name(link.project, link.task)] += (needed,)
    for project in {parts_of(name)[0] for name in graph}:
        for task, names in of(Reading(tx.connection, project)).items():
            graph[foreign_name(project, task)] += tuple(foreign_name(project, n) for n in names)
    return graph
