"""A project of 100,000 tasks and a million events, beside one of 100 tasks."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from benchmarks import wake
from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig, fill, numbered, times
from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.task.attempt import Assignment, Blocked, Trace
from lifecycle.task.state import Block, Origin
from persistence.agents.claims import next_assignment
from persistence.tasks.attempts import conclude
from tests.support.board import client_of, serving
from tests.support.project import Project

_SAMPLES = 30
_HISTORY = (
    "INSERT INTO rota.events (project, type, actor, task, data) "
    "SELECT :project, 'task.verdict', 'gate-1', 't' || n / 10, '{}' "
    "FROM generate_series(1, :events) n"
)
_MERGE_HALF = (
    "WITH made AS (INSERT INTO rota.changes "
    "(project, task, asked, commit, submitted, held_in, shipped) "
    "SELECT project, id, '{}', :commit, :commit, :commit, true FROM rota.tasks "
    "WHERE project = :project AND position % 2 = 0 RETURNING id, task) "
    "UPDATE rota.tasks SET status = 'merged', change = made.id FROM made "
    "WHERE project = :project AND tasks.id = made.task"
)
# All of the backlog that is still to do belongs to one module, so the other's agent is idle.
_SETTINGS = {**wake.SETTINGS, "modules.main.agents": 1, "modules.bulk.agents": 0}


def measure(rig: Rig) -> Iterator[Comparison]:
    """The two take turns, since the machine's speed drifts."""
    with rig.project(_SETTINGS) as large, rig.project(_SETTINGS) as small:
        _fill(large, MAX_TASKS - wake.WARM_UP - _SAMPLES)
        _fill(small, 100)
        kinds = {"The board's first page": _first_pages, "Wake": _wakes, "Claim": _claims}
        for what, samples in kinds.items():
            ours, theirs = zip(*zip(samples(large), samples(small), strict=True), strict=True)
            yield Comparison(f"{what} at 100,000 tasks", "ms", ours, theirs, 2)


def in_a_graph(rig: Rig) -> Iterator[Comparison]:
    """From one task's claim to the next's, where each depends on all before it."""
    large, small = (_steps(rig, size) for size in (600, _SAMPLES + 2))
    yield Comparison("A task's cycle among 180,000 links", "ms", large, small, 1.5)


def _steps(rig: Rig, size: int) -> list[float]:
    with rig.project() as project:
        backlog = numbered(size)
        for number, task in enumerate(backlog):
            task["depends_on"] = [f"t{n}" for n in range(number)]
        backlog[_SAMPLES + 1]["command"] = "exit 1"  # which ends the run
        fill(project, backlog)
        project.rota.up()
        project.rota.wait()
        claims = list(times(project, "task.claimed").values())
    return [(later - first).total_seconds() * 1000 for first, later in pairwise(claims[1:])]


def _fill(project: Project, size: int) -> None:
    fill(project, numbered(size, module="bulk"))
    project.sql(_MERGE_HALF, commit=project.repo.tip("main"))
    project.sql(_HISTORY, events=size * 10)
    project.sql("ANALYZE")
    os.sync()


def _first_pages(project: Project) -> Iterator[float]:
    with serving(project.rota) as board, client_of(board, project) as client:
        for _ in range(_SAMPLES):
            yield milliseconds(lambda: client.get("/status?limit=10").raise_for_status())


def _wakes(project: Project) -> Iterator[float]:
    project.rota.up()
    for number in range(wake.WARM_UP + _SAMPLES):
        wake.wake_once(project, number)
        if number >= wake.WARM_UP:
            yield wake.wake_times(project)[-1]
    project.rota.down()


def _claims(project: Project) -> Iterator[float]:
    project.configure({"modules.bulk.agents": 1})
    crew = project.crew()
    crew.step("merger")  # which lets claims begin
    me, taken = crew.workers["dev-bulk"].me, []
    claim = partial(next_assignment, project.db, me, "logs")
    for _ in range(45):
        yield milliseconds(lambda: taken.append(claim()))
        last = taken[-1]
        assert isinstance(last, Assignment)
        conclude(project.db, me, last.attempt, Blocked(Block("Measured.", Origin.WORK)), Trace())
    crew.down()
