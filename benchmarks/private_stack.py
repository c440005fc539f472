"""Rota on its own PostgreSQL and Ray: how soon it starts and stops, and what it holds at rest."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import DEFAULTS, Rig, times
from tests.support.processes import started_with
from tests.support.project import Project

_SAMPLES = 5
_RELEASED = "692931a"
_BARE = """
import json, time, ray
ray.init("local", logging_level="ERROR")
@ray.remote(num_cpus=0)
class Bare:
    def answer(self): return 1
actors = [Bare.remote() for _ in range(5)]
ray.get([actor.answer.remote() for actor in actors])
ready = time.time()
ray.shutdown()
print(json.dumps([ready, time.time() - ready]))
"""


@contextmanager
def _on_its_own(rig: Rig, **more: str) -> Iterator[tuple[Project, Path]]:
    home = rig.new_folder()
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "ROTA_"))}
    variables = {**kept, "ROTA_HOME": str(home), **more}
    with patch.dict(os.environ, variables, clear=True), Project(rig.repo()) as project:
        project.configure(DEFAULTS)
        try:
            yield project, home
        finally:
            project.cli("down")


def start_and_stop(rig: Rig) -> Iterator[Comparison]:
    # The rig's variables keep a bare Ray on loopback too.
    local = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    began, starts, stops, bare_starts, bare_stops = [], [], [], [], []
    with _on_its_own(rig) as (project, _):
        for number in range(_SAMPLES + 1):
            project.cli("add", "Task", "--id", f"t{number}")
            began.append(time.time())
            project.cli("run")
            project.cli("up")
            time.sleep(3)
            stops.append(milliseconds(lambda: project.cli("down")) / 1000)
            now = time.time()
            said = subprocess.check_output([sys.executable, "-c", _BARE], env=local, cwd="/")
            ready, stop = json.loads(said.splitlines()[-1])
            bare_starts.append(ready - now)
            bare_stops.append(stop)
        claims = times(project, "task.claimed").values()
        starts = [at.timestamp() - then for at, then in zip(claims, began, strict=True)]
    yield Comparison("`rota run` to the first claim", "s", starts[1:], bare_starts[1:], 1.1)
    within_a_second = 1 + 1 / statistics.median(bare_stops[1:])
    yield Comparison("`rota down`", "s", stops[1:], bare_stops[1:], within_a_second)


def memory(rig: Rig) -> Iterator[Comparison]:
    ours, theirs = _idle_mib(rig), _idle_mib(rig, PYTHONPATH=str(rig.release(_RELEASED)))
    yield Comparison("An idle fleet of eight agents", "MiB", [ours], [theirs], 0.65)


def _idle_mib(rig: Rig, **variables: str) -> float:
    """After some work. Shared pages are split among the processes that share them."""
    with _on_its_own(rig, **variables) as (project, home):
        project.configure({"modules.main.agents": 8})
        project.cli("up")
        (backlog := home / "backlog.md").write_text("".join(f"- [ ] T{n}\n" for n in range(16)))
        project.cli("run", backlog)
        time.sleep(75)  # past `supervision.standby_after`
        pid = (home / "postgres/data/postmaster.pid").read_text().split()[0]
        postgres, total = psutil.Process(int(pid)), 0
        for process in {*started_with("ROTA_HOME", home), postgres, *postgres.children()}:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 2**20
