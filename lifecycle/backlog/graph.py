"""Rules about a backlog as a whole: branch names and the dependency graph."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from slugify import slugify

from lifecycle.errors import BadInput
from lifecycle.gates.seal import Seal
from lifecycle.task.spec import TaskSpec

MAX_TASKS = 100_000
MAX_LINKS = 1_000_000
TASK_BRANCHES = "rota/task/"


class Label(NamedTuple):
    """What a task that was written without an id is known by."""

    title: str
    story: str | None
    has_ended: bool = False


@dataclass(frozen=True)
class Backlog:
    tasks: Sequence[TaskSpec]
    stories: Mapping[str, bool] = field(default_factory=dict)
    """Whether each story that the backlog lists is ready."""
    places: Mapping[str, str] = field(default_factory=dict)
    """Where each task was written, for error messages."""
    notes: Sequence[str] = ()
    """What its file holds that was not read as a task."""
    finished: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The items that its file has as no open task, each with the tasks that depend on it."""
    seals: Mapping[str, Seal] = field(default_factory=dict)
    """By task. They are kept apart from the tasks, which prompts and reports are made from."""
    format: str = ""
    """The tool whose plan its file was recognised as."""
    holds: Mapping[str, str] = field(default_factory=dict)
    """For each task that may not run as it is written, a few words on why.

    One of the `finished` that is listed here was not done: it is cancelled, or an epic.
    """
    source: str = ""
    """The file, if this is all that it holds. Its earlier tasks that are missing were removed."""
    skipped: Collection[str] = ()
    """Tasks that the source still has, and that are to stay as they are."""

    def blame(self, task: str, cause: str) -> BadInput:
        place = self.places.get(task)
        return BadInput(f"{place}: task {task}: {cause}" if place else f"task {task}: {cause}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def id_from_title(title: str) -> str:
    """The same title always gives the same id, which is how a second import knows its tasks."""
    slug = slugify(title)
    if 0 < len(slug) <= 48:
        return slug
    return f"{slugify(title, max_length=37, word_boundary=True) or 'task'}-{_digest(title)}"


def distinct_id(title: str, taken: Collection[str]) -> str:
    stem = candidate = id_from_title(title)
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def branch_name(project: str, task: str) -> str:
    """Valid whatever the id holds, and distinct for ids or projects that look alike."""
    digest = _digest(f"{project}\n{task}")
    return f"{TASK_BRANCHES}{slugify(task, max_length=40) or 'task'}-{digest}"


def check_graph(backlog: Backlog, dependencies: Mapping[str, Sequence[str]]) -> None:
    """Refuse a missing dependency or a cycle in the graph as it would be after the import."""
    for task in backlog.tasks:
        for needed in task.depends_on:
            if needed not in dependencies:
                raise backlog.blame(task.id, f"depends on {needed}, and there is no such task")
    try:
        TopologicalSorter(dependencies).prepare()
    except CycleError as error:
        cycle: list[str] = error.args[1][::-1]
        shown = cycle if len(cycle) <= 12 else [*cycle[:6], "…", *cycle[-5:]]
        culprit = next((task for task in cycle if task in backlog.places), cycle[0])
        raise backlog.blame(culprit, f"dependency cycle: {' -> '.join(shown)}") from None
