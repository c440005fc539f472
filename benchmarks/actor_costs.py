"""What an actor costs at rest and after a death, beside bare Ray actors."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import psutil

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig, actor_processes, fill, finish, numbered, times
from tests.support.waiting import until

_LIBRARIES = ("sqlalchemy", "psycopg", "pydantic", "git")
_AGENTS = 8


@contextmanager
def _bare_actors() -> Iterator[Any]:
    """Yields a function that starts one, with these imports, and returns its process.

    They have a Ray of their own: in Rota's, each would be a fork of Rota's own process.
    """
    import ray  # only now is the cluster's token in the environment

    @ray.remote(num_cpus=0)
    class Bare:
        def load(self, modules: Sequence[str]) -> int:
            for name in modules:
                import_module(name)
            return os.getpid()

    def start(modules: Sequence[str] = ()) -> psutil.Process:
        handles.append(Bare.remote())
        return psutil.Process(ray.get(handles[-1].load.remote(modules)))

    handles: list[Any] = []
    ray.init(
        "local", num_cpus=0, include_dashboard=False, log_to_driver=False, logging_level="ERROR"
    )
    try:
        yield start
    finally:
        ray.shutdown()


def idle(rig: Rig) -> Iterator[Comparison]:
    keys = {"modules.main.agents": _AGENTS, "supervision.standby_after": "1h"}
    with rig.project(keys) as project, _bare_actors() as start:
        project.rota.up()
        fill(project, numbered(4 * _AGENTS))
        finish(project)
        agents = [psutil.Process(agent.pid) for agent in project.rota.status().agents]
        importers = [start(_LIBRARIES) for _ in range(3)]
        fleet = actor_processes(project)
        empty = [start() for _ in fleet]
        time.sleep(15)
        yield Comparison("An idle agent's memory", "MiB", _pss(agents), _pss(importers), 1.15)
        ours, theirs = zip(*(_cpu_shares(fleet, empty) for _ in range(3)), strict=True)
        yield Comparison(f"{len(fleet)} idle actors' CPU", "% of a core", ours, theirs, 1.2)


def _pss(processes: Sequence[psutil.Process]) -> list[float]:
    """Shared pages are split among their sharers. A fork's RSS would only leave some out."""
    return [process.memory_full_info().pss / 2**20 for process in processes]


def _cpu_shares(*groups: Sequence[psutil.Process], seconds: int = 20) -> list[float]:
    def used() -> list[float]:
        return [sum(sum(process.cpu_times()[:4]) for process in group) for group in groups]

    before = used()
    time.sleep(seconds)
    return [(now - then) / seconds * 100 for now, then in zip(used(), before, strict=True)]


def respawn(rig: Rig) -> Iterator[Comparison]:
    keys = {"coder.command": "sleep 999", "limits.on_interrupt": "resume"}
    ours, theirs = [], []
    with rig.project(keys) as project, _bare_actors() as start:
        fill(project, numbered(20))
        project.rota.up()
        start()
        for _ in range(9):
            # Each is measured as a first crash, which has no back-off.
            project.sql("UPDATE rota.actors SET crashes = '{}' WHERE project = :project")
            project.await_agent("working")
            time.sleep(2)
            theirs.append(milliseconds(start))
            time.sleep(1)
            agent = psutil.Process(project.pid("dev-main"))
            killed = time.time()
            agent.kill()
            time.sleep(3)  # watching would take processor time from it
            ours.append((_claim_after(project, killed) - killed) * 1000)
    yield Comparison("From SIGKILL to the successor's claim", "ms", ours, theirs, 2)


def _claim_after(project: Any, moment: float) -> float:
    def claims() -> list[float]:
        stamps = [at.timestamp() for at in times(project, "task.claimed").values()]
        return [stamp for stamp in stamps if stamp > moment]

    return min(until(claims))
