"""Keeping tasks from running while their file does not ask for them.

A task's `hold` is the cause that its file last gave, and names the story that holds it back. An
import acts only when the cause changes, so a person's promotion of that story stands.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import PurePath

from sqlalchemy import func

from lifecycle.backlog.graph import Backlog, id_from_title
from lifecycle.backlog.reimport import HoldKind, retitled
from lifecycle.events import EventType
from lifecycle.task import state as rules
from lifecycle.task.state import FINAL, IN_FLIGHT, TaskStatus
from lifecycle.text import first_ten, one_line
from lifecycle.waiting.advice import to_type
from persistence.backlog import sources
from persistence.backlog.sources import SourcedTask
from persistence.db.statements import among
from persistence.db.tables import imports, stories, tasks
from persistence.db.transaction import Reading, Transaction
from persistence.tasks.specs import spec_of
from persistence.tasks.transitions import move

_TICKED = (HoldKind.FINISHED, HoldKind.MARKED_DONE)


@dataclass(frozen=True)
class Cause:
    text: str
    """Empty for a task that is released."""
    kind: HoldKind = HoldKind.OTHER


@dataclass
class Holds:
    """What one import changes."""

    source: str
    causes: dict[str, Cause] = field(default_factory=dict)
    """By task."""
    stories: dict[str, str | None] = field(default_factory=dict)
    """Where each of those goes, unless it has ended."""
    done: list[str] = field(default_factory=list)
    reopened: set[str] = field(default_factory=set)
    replaced: dict[str, SourcedTask] = field(default_factory=dict)
    """For a new task, the one that it looks like and that has left the file."""

    def held(self) -> dict[str, list[str]]:
        by_story = defaultdict(list)
        for name, story in self.stories.items():
            if story and self.causes[name].text:
                by_story[story].append(name)
        return by_story

    def notes(self) -> Iterator[str]:
        if self.done:
            yield f"Marked as done, as they are in the file: {first_ten(self.done)}."
        for story, names in self.held().items():
            promote = to_type("rota", "promote", story)
            yield f"Held back ({story}): {first_ten(names)}. To run all the same: {promote}"


def plan(tx: Reading, backlog: Backlog, stored: Mapping[str, SourcedTask]) -> Holds:
    """`stored` has those of the backlog's tasks that the project has already."""
    holds = Holds(_from_root(tx, backlog.source))
    ticked = _ticked(tx, backlog)
    removed = f"removed from {one_line(holds.source, 150)}"
    gone = _gone(tx, backlog, holds.source, removed)
    # An id from a tracker says which task it is. A plan that is written anew gets new ones.
    new = [t for t in backlog.tasks if t.id not in stored] if gone else []
    new = [t for t in new if backlog.format or t.id.startswith(id_from_title(t.title))]
    pairs = retitled(new, [spec_of(row) for row in gone.values() if row.hold_kind not in _TICKED])
    holds.replaced = {name: gone[old] for name, old in pairs.items()}

    causes = dict.fromkeys(gone, Cause(removed))
    finished = Cause("finished in its file", HoldKind.FINISHED)
    causes |= {n: Cause(backlog.holds[n]) if n in backlog.holds else finished for n in ticked}
    for task in backlog.tasks:
        row, old = stored.get(task.id), holds.replaced.get(task.id)
        cause = Cause(backlog.holds.get(task.id, ""))
        if old and old.status in (*IN_FLIGHT, *FINAL):
            cause = Cause(f"maybe the same as {old.id}", HoldKind.RETITLED)
        before, kind = (row.hold, row.hold_kind) if row else ("", HoldKind.OTHER)
        if cause.text != before and kind != HoldKind.RETITLED:
            causes[task.id] = cause
            if kind == HoldKind.MARKED_DONE:
                holds.reopened.add(task.id)
    # Another file's item may only share its title, so that one is held back instead.
    own_rows = (row for row in ticked.values() if holds.source and row.source == holds.source)
    own_ticked = (row for row in own_rows if row.id not in backlog.holds)
    holds.done = [row.id for row in own_ticked if row.status == TaskStatus.TODO and not row.attempt]
    marked = Cause("marked as done by its file", HoldKind.MARKED_DONE)
    holds.causes = causes | dict.fromkeys(holds.done, marked)

    ended = {n for n, row in {**stored, **gone, **ticked}.items() if row.status in FINAL}
    ended = (ended - holds.reopened) | set(holds.done)
    own = {task.id: task.story for task in backlog.tasks}
    texts = {name: cause.text for name, cause in causes.items()}
    names = {text: _unpromoted(tx, text) for text in set(texts.values()) if text}
    holds.stories = {n: names[t] if t else own[n] for n, t in texts.items() if n not in ended}
    return holds


def store(tx: Transaction, holds: Holds) -> None:
    for story in holds.held():
        if not tx.has(stories, id=story):
            tx.insert(stories, id=story, ready=False)
    # A task that no import has recorded yet must still be known by its own story.
    label = func.jsonb_build_object("title", tasks.c.title, "story", tasks.c.story)
    alike = defaultdict(list)
    for name, cause in holds.causes.items():
        alike[cause, holds.stories.get(name, tasks.c.story)].append(name)
    sources.ensure(tx, holds.causes)
    for (cause, place), names in alike.items():
        chosen = tasks.c.project == tx.project, among(tasks.c.id, names)
        noting = imports.update().where(*chosen, sources.IS_ITS_TASK)
        imported = func.coalesce(imports.c.imported, label)
        noting = noting.values(hold=cause.text, hold_kind=cause.kind, imported=imported)
        tx.connection.execute(noting)
        tx.connection.execute(tasks.update().where(*chosen).values(story=place))
    for story, names in holds.held().items():
        for name in names:
            tx.emit(EventType.TASK_UPDATED, task=name, fields=["story"], story=story)
    for name in sorted(holds.reopened):
        move(tx, tx.get(tasks, id=name), rules.Lost("Its file has it open again.", is_saved=False))
        move(tx, tx.get(tasks, id=name), rules.Unblocked(), rework=False)
    for name in holds.done:
        move(tx, tx.get(tasks, id=name), rules.MarkedDone(f"It is finished in {holds.source}."))


def _from_root(tx: Reading, source: str) -> str:
    """So that the project's folder can be moved."""
    path, root = PurePath(source), tx.project_row.root
    return str(path.relative_to(root)) if path.is_relative_to(root) else source


def _ticked(tx: Reading, backlog: Backlog) -> dict[str, SourcedTask]:
    """The tasks that have become finished, cancelled or an epic since the last import."""
    if not backlog.finished:
        return {}
    rows = sources.rows(
        tx, among(tasks.c.id, backlog.finished), sources.HOLD_KIND.not_in(_TICKED)
    ).values()
    return {row.id: row for row in rows if row.hold != backlog.holds.get(row.id)}


def _gone(tx: Reading, backlog: Backlog, source: str, cause: str) -> dict[str, SourcedTask]:
    """The file's tasks that have left it since the last import."""
    if not source:
        return {}
    # One that only its tick made done keeps that cause, so that it can be opened again.
    is_news = imports.c.hold != cause, imports.c.hold_kind != HoldKind.MARKED_DONE
    query = tx.query(imports, *is_news, source=source)
    listed = {row.task for row in tx.fetch(query.with_only_columns(imports.c.task))}
    names = listed - {t.id for t in backlog.tasks}
    names -= {*backlog.finished, *backlog.skipped}
    return sources.rows(tx, among(tasks.c.id, names))


def _unpromoted(tx: Reading, cause: str) -> str:
    """A story's name. One that was promoted stays so, for the tasks that are in it."""
    names = chain([cause], (f"{cause} ({number})" for number in count(2)))
    return next(name for name in names if not tx.has(stories, id=name, ready=True))
