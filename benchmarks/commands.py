"""The command line: `rota status`, and importing a large backlog."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.figures import Comparison
from benchmarks.rig import Rig, fill, numbered
from tests.support.project import ROTA

_ONE_QUERY = """
import os, psycopg, sqlalchemy
url = os.environ["ROTA_DATABASE_URL"].replace("postgresql:", "postgresql+psycopg:")
print(sqlalchemy.create_engine(url).connect().scalar(sqlalchemy.text("SELECT 1")))
"""


def status(rig: Rig) -> Iterator[Comparison]:
    with rig.project() as project:
        fill(project, numbered(100))
        commands = ([ROTA, "status"], [sys.executable, "-c", _ONE_QUERY])
        runs = [[_run(command, project.folder)[0] for command in commands] for _ in range(16)]
    ours, theirs = zip(*runs[1:], strict=True)
    yield Comparison("`rota status`", "s", ours, theirs, 1.5)


def importing(rig: Rig) -> Iterator[Comparison]:
    def chains(size: int) -> list[Sequence[int]]:
        return [[n - 1] if n % 4 else [] for n in range(size)]

    yield from _imports(rig, "100,000 tasks", chains(100_000), chains(10_000))


def importing_links(rig: Rig) -> Iterator[Comparison]:
    """Each task depends on all before it."""
    large, small = ([range(n) for n in range(size)] for size in (1001, 317))
    yield from _imports(rig, "500,000 links", large, small)


def _imports(rig: Rig, what: str, *graphs: Sequence[Sequence[int]]) -> Iterator[Comparison]:
    large, small = ([_import(rig, graph) for _ in range(3)] for graph in graphs)
    for column, (cost, unit) in enumerate([("time", "s"), ("memory", "MiB")]):
        ours, theirs = ([run[column] for run in runs] for runs in (large, small))
        yield Comparison(f"Importing {what}, {cost}", unit, ours, theirs, 12)


def _import(rig: Rig, graph: Sequence[Sequence[int]]) -> tuple[float, float]:
    with rig.project() as project, (project.folder / "backlog.yaml").open("w") as file:
        for n, needs in enumerate(graph):
            after = f"  depends_on: [{', '.join(f't{each}' for each in needs)}]\n" if needs else ""
            file.write(f"- id: t{n}\n  title: Task {n}\n  description: What to do.\n{after}")
        file.flush()
        project.rota.status()
        return _run([ROTA, "import", file.name], project.folder)


def _run(command: Sequence[str], folder: Path) -> tuple[float, float]:
    """Its seconds, and its peak memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, code, usage = os.wait4(process.pid, 0)
    if code:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024
