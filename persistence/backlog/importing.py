"""Filling the backlog."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, case, text

from lifecycle.backlog.graph import (
    MAX_LINKS,
    MAX_TASKS,
    Backlog,
    Label,
    branch_name,
    distinct_id,
    id_from_title,
)
from lifecycle.backlog.reimport import EDITED, as_json, merged
from lifecycle.backlog.rounds import in_order
from lifecycle.errors import BadInput, Refused
from lifecycle.events import EventType
from lifecycle.gates.seal import Seal
from lifecycle.task.spec import TaskSpec
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.text import first_ten
from lifecycle.views.command_results import Imported
from lifecycle.waiting.advice import to_type
from persistence.backlog import claimable, holds, links, scheduling, sources
from persistence.backlog.sources import SourcedTask
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import dependencies, imports, stories, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.gates import seals
from persistence.project.projects import add_modules
from persistence.tasks import feedback
from persistence.tasks.lists import counts
from persistence.tasks.specs import spec_of

_LARGE_IMPORT = 1000


@dataclass(frozen=True)
class _Plan:
    """What an import would do."""

    result: Imported
    specs: Mapping[str, TaskSpec]
    """The tasks as they would be stored."""
    origins: Mapping[str, Mapping[str, object]]
    """For each task, the changed columns that tell where it is from and what was said there."""
    holds: holds.Holds
    stored: Mapping[str, SourcedTask]
    foreign: set[str]
    """The dependencies that are tasks of other projects."""


def import_backlog(db: Database, backlog: Backlog) -> Imported:
    """Add what is new and update what has not started, or change nothing at all."""
    with transaction(db) as tx:
        return _store(tx, backlog, _plan(tx, backlog))


def preview_import(db: Database, backlog: Backlog) -> Imported:
    with reading(db) as tx:
        plan = _plan(tx, backlog)
    written = {*plan.result.added, *plan.result.updated}
    order = in_order([task for task in plan.specs.values() if task.id in written])
    return replace(plan.result, order=tuple(order))


def labels(db: Database) -> dict[str, Label]:
    """As each task's file last had them, whatever was edited or held back since."""
    columns = _as_imported("title"), _as_imported("story"), tasks.c.status.in_(FINAL)
    with reading(db) as tx:
        rows = tx.fetch(sources.query(tx).with_only_columns(tasks.c.id, *columns))
    return {name: Label(*values) for name, *values in rows}


def texts(db: Database, names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """The title and description of each of these tasks that exists, as they were imported."""
    columns = tasks.c.id, _as_imported("title"), _as_imported("description")
    with reading(db) as tx:
        rows = tx.fetch(sources.query(tx, among(tasks.c.id, names)).with_only_columns(*columns))
    return {name: (title, description or "") for name, title, description in rows}


def _as_imported(key: str) -> ColumnElement[str]:
    return case((imports.c.imported.is_(None), tasks.c[key]), else_=imports.c.imported[key].astext)


def add_tasks(db: Database, new: Sequence[TaskSpec]) -> list[str]:
    """Add all or none, and change no other. One with an empty id gets one that no other has."""
    with transaction(db) as tx:
        return _add(tx, [(task, task.title) for task in new])


def add_one(tx: Transaction, task: TaskSpec, named_after: str) -> str:
    return _add(tx, [(task, named_after)])[0]


def _add(tx: Transaction, new: Sequence[tuple[TaskSpec, str]]) -> list[str]:
    given = Counter(task.id for task, _ in new if task.id)
    twice = {name for name, times in given.items() if times > 1}
    if taken := twice | tx.ids(tasks, among(tasks.c.id, given)):
        raise BadInput(f"there is already a task {min(taken)}")
    specs: dict[str, TaskSpec] = {}
    for task, named_after in new:
        alike = tasks.c.id.startswith(id_from_title(named_after), autoescape=True)
        name = task.id or distinct_id(named_after, {*tx.ids(tasks, alike), *given, *specs})
        specs[name] = replace(task, id=name)
    plan = _plan(tx, backlog := Backlog(list(specs.values())))
    _store(tx, backlog, replace(plan, origins={name: {} for name in specs}))  # no file said this
    return list(specs)


def promote(db: Database, story: str) -> None:
    with transaction(db) as tx:
        if tx.get(stories, id=story).ready:
            raise Refused(f"story {story} is already ready")
        _promote(tx, story)


def _plan(tx: Reading, backlog: Backlog) -> _Plan:
    if (count := sum(len(task.depends_on) for task in backlog.tasks)) > MAX_LINKS:
        raise BadInput(
            f"the backlog has {count:,} dependencies, and one import takes at most {MAX_LINKS:,}. "
            "A task need not name what its own dependencies wait for"
        )
    said = {t.id: replace(t, depends_on=tuple(sorted(set(t.depends_on)))) for t in backlog.tasks}
    stored = sources.rows(tx, among(tasks.c.id, said))
    held = holds.plan(tx, backlog, stored)
    known = [*stored, *(row.id for row in held.replaced.values())]
    needs = links.as_written(tx, known)
    result = Imported([], [], [], [], [*backlog.notes, *held.notes()], backlog.format)
    result.notes.extend(_keep_unfinished(tx, backlog, said, held.done, needs))
    specs, origins = {}, {}
    for name, spec in said.items():
        row = stored.get(name)
        specs[name] = _with_edits(spec, row or held.replaced.get(name), needs)
        listed = _list_for(result, specs[name], backlog.seals.get(name), row, needs[name])
        if name in held.reopened or (listed is result.unchanged and name in held.stories):
            listed = result.updated
        listed.append(name)
        origin: dict[str, object] = {"source": held.source} if held.source else {}
        if listed is not result.started:  # a change that is not taken stays one
            origin["imported"] = as_json(spec)
        origins[name] = {k: v for k, v in origin.items() if not row or getattr(row, k) != v}
    advice = (_how_to_edit(specs[n], stored[n], needs[n]) for n in result.started[:10])
    result.notes.extend(filter(None, advice))
    result.notes.extend(_about_kept(said, stored, needs, result.started))
    if sum(counts(tx).values()) + len(result.added) > MAX_TASKS:
        raise BadInput(f"a project holds at most {MAX_TASKS:,} tasks")
    written = [specs[name] for name in (*result.added, *result.updated)]
    foreign = links.check(tx, backlog, written, are_new=not result.updated)
    return _Plan(result, specs, origins, held, stored, foreign)


def _with_edits(
    said: TaskSpec, row: SourcedTask | None, needs: Mapping[str, tuple[str, ...]]
) -> TaskSpec:
    if row is None:
        return said
    spec = merged(spec_of(row, needs[row.id]), row.imported or {}, said)
    if row.id != said.id:
        return replace(spec, id=said.id, title=said.title, story=said.story)
    return replace(spec, story=row.story) if row.hold else spec


def _keep_unfinished(
    tx: Reading,
    backlog: Backlog,
    specs: dict[str, TaskSpec],
    done: Collection[str],
    needs: Mapping[str, Sequence[str]],
) -> list[str]:
    """A task that was ticked after its import is waited for, until it is done here too."""
    if not backlog.finished:
        return []
    ticked = among(tasks.c.id, backlog.finished)
    unfinished = tx.ids(tasks, ticked, tasks.c.status.not_in(FINAL))
    for name in {*unfinished, *tx.ids(tasks, ticked, tasks.c.status == TaskStatus.MERGED)}:
        for task in specs.keys() & backlog.finished[name]:
            if name in unfinished or name in needs.get(task, ()):  # a met link stays as it is
                kept = tuple(sorted({*specs[task].depends_on, name}))
                specs[task] = replace(specs[task], depends_on=kept)
    left = sorted({*unfinished} - {*done, *backlog.holds})
    commands = first_ten([f"`{to_type('rota', 'done', name)}`" for name in left])
    return [f"Done in the file, and open here until you say so: {commands}."] if left else []


def _about_kept(
    said: Mapping[str, TaskSpec],
    stored: Mapping[str, SourcedTask],
    needs: Mapping[str, tuple[str, ...]],
    started: Collection[str],
) -> Iterator[str]:
    """What a task keeps although its file may have taken it away."""
    for name, row in stored.items():
        if row.status in FINAL:
            continue
        if edited := (row.imported or {}).get(EDITED):
            theirs = {key: getattr(said[name], key) for key in edited}
            if flags := _flags(replace(spec_of(row, needs[name]), **theirs), row, needs[name]):
                edit = to_type("rota", "edit", *flags, name)
                yield f"{name} keeps your edit, and its file differs. To follow the file: {edit}"
        if (allowed := sorted({*row.may_change} - {*said[name].may_change})) and name in started:
            yield (
                f"{name} has started, so it may still change {first_ten(allowed)}, which its file "
                f"no longer allows. To stop it: {to_type('rota', 'cancel', name)}"
            )


def _flags(spec: TaskSpec, row: SourcedTask, needs: tuple[str, ...]) -> list[str]:
    flags = [
        f"--{key}={getattr(spec, key)}"
        for key in ("title", "description", "priority", "module", "check")
        if getattr(spec, key) != getattr(row, key)
    ]
    flags += [f"--after={name}" for name in spec.depends_on if name not in needs]
    return flags + [f"--not-after={name}" for name in needs if name not in spec.depends_on]


def _how_to_edit(spec: TaskSpec, row: SourcedTask, needs: tuple[str, ...]) -> str | None:
    """The command that does to a started task what the file would."""
    flags = _flags(spec, row, needs)
    if row.status == TaskStatus.MERGED and flags:
        revise = to_type("rota", "revise", "-m", "what to change", row.id)
        return f"{row.id} has merged. For a follow-up: {revise}"
    if row.status in FINAL or not flags:
        return None
    return f"To change it all the same: {to_type('rota', 'edit', *flags, row.id)}"


def _store(tx: Transaction, backlog: Backlog, plan: _Plan) -> Imported:
    result, specs = plan.result, plan.specs
    written = [specs[name] for name in (*result.added, *result.updated)]
    add_modules(tx, sorted({task.module for task in written}))
    promoted = _add_stories(tx, backlog)
    tx.insert_many(
        tasks,
        [
            {"id": name, "branch": branch_name(tx.project, name)} | _columns(specs[name])
            for name in result.added
        ],
    )
    tx.insert_many(
        imports, [{"task": n, **plan.origins[n]} for n in result.added if plan.origins[n]]
    )
    for name in result.added:
        tx.emit(EventType.TASK_CREATED, task=name, title=specs[name].title)
    for name in result.updated:
        feedback.add_edit(tx, plan.stored[name], specs[name])
        tx.update(tasks, {"id": name}, **_columns(specs[name]))
        tx.emit(EventType.TASK_UPDATED, task=name)
    sources.ensure(tx, news := [name for name in plan.stored if plan.origins[name]])
    for name in news:
        tx.update(imports, {"task": name}, **plan.origins[name])
    for name in (*result.updated, *filter(backlog.seals.get, result.added)):
        seals.store(tx, name, backlog.seals.get(name))
    if backlog.seals:
        seals.add_sources(tx, backlog.seals)
    is_large = sum(1 + len(task.depends_on) for task in written) >= _LARGE_IMPORT
    # The planner would take the project for empty, and read all its tasks for each link. So this
    # is never skipped for a lock: autovacuum gives way in a second, and another import ends.
    if is_large:
        tx.connection.execute(text(f"ANALYZE {tasks}, {imports}, {stories}"))
    links.store(tx, written, result.updated, plan.foreign)
    if is_large and any(task.depends_on for task in written):
        tx.connection.execute(text(f"ANALYZE {tasks}, {dependencies}"))
    if result.updated:
        scheduling.measure_chains(tx)
    elif linked := [task.id for task in written if task.depends_on]:
        scheduling.extend_chains(tx, linked)
    holds.store(tx, plan.holds)
    changed = {*result.added, *result.updated, *plan.holds.stories} - plan.holds.reopened
    claimable.announce(tx, "imported", among(tasks.c.id, changed))
    for story in promoted:
        _promote(tx, story)
    return result


def _list_for(
    result: Imported,
    spec: TaskSpec,
    seal: Seal | None,
    row: SourcedTask | None,
    needs: tuple[str, ...],
) -> list[str]:
    if row is None:
        return result.added
    same_spec, same_seal = spec_of(row, needs) == spec, row.seal == (seal.label if seal else "")
    if same_spec and same_seal:
        return result.unchanged
    if row.status == TaskStatus.BLOCKED and not same_seal and (same_spec or not row.commit):
        return result.updated  # it may have been blocked for a fault of its seal's
    return result.updated if row.status == TaskStatus.TODO and not row.attempt else result.started


def _add_stories(tx: Transaction, backlog: Backlog) -> list[str]:
    """Returns the stories that the backlog promotes. An import never takes a promotion back."""
    named = {task.story: True for task in backlog.tasks if task.story} | dict(backlog.stories)
    known = {row.id: row.ready for row in tx.rows(stories, among(stories.c.id, named))}
    tx.insert_many(stories, [{"id": s, "ready": r} for s, r in named.items() if s not in known])
    return [
        story for story, ready in backlog.stories.items() if ready and not known.get(story, True)
    ]


def _promote(tx: Transaction, story: str) -> None:
    tx.update(stories, {"id": story}, ready=True)
    tx.emit(EventType.STORY_PROMOTED, story=story)
    claimable.announce(tx, "story promoted", tasks.c.story == story)


def _columns(task: TaskSpec) -> dict[str, object]:
    columns = {key: value for key, value in vars(task).items() if key not in ("id", "depends_on")}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in columns.items()}
