"""A PostgreSQL and a Ray for one benchmark, and projects in them."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from unittest.mock import patch

import psutil

from rota.stack.postgres import PrivatePostgres
from rota.stack.private_ray import PrivateRay
from tests.support.project import Project
from tests.support.repo import Repo

ROOT = Path(__file__).parents[1]
DEFAULTS = {
    "sandbox.mode": "require",
    "sandbox.writable": None,
    "gates.qa.command": "sh test.sh",
    "limits.project_budget_usd": 1e6,
}
"""The sandbox and the guard are on. QA takes no time, and fails on spoiled source."""


@dataclass(frozen=True)
class Rig:
    folder: Path
    database_url: str

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def release(self, commit: str) -> Path:
        """The source of an earlier Rota."""
        folder = self.new_folder()
        archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-qq", folder], check=False)
        return folder

    def repo(self, files: int = 50) -> Repo:
        tree = {f"src/{n // 100}/{n}.txt": f"File {n}\n" * 40 for n in range(files)}
        tree |= {"test.sh": "sh src/main.sh\n", "src/main.sh": "true\n"}
        return Repo.create(self.new_folder() / "repo", files=tree)

    @contextmanager
    def project(self, keys: Mapping[str, object] = {}, files: int = 50) -> Iterator[Project]:
        with Project(self.repo(files)) as project:
            project.configure(DEFAULTS)
            project.configure(keys)
            try:
                yield project
            finally:
                project.rota.down()


@contextmanager
def rig() -> Iterator[Rig]:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "ROTA_", "GIT_"))}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="rota-bench-")))
        own = {"ROTA_HOME": str(folder / "home"), "GIT_CONFIG_GLOBAL": os.devnull}
        stack.enter_context(patch.dict(os.environ, {**inherited, **own}, clear=True))
        postgres, ray = PrivatePostgres(folder), PrivateRay(folder / "ray")
        stack.callback(postgres.stop)
        stack.callback(ray.stop)
        url, cluster = postgres.acquire(), ray.start()
        os.environ.update(cluster.environment(), ROTA_DATABASE_URL=url, RAY_ADDRESS=cluster.address)
        yield Rig(folder, url)


def fill(project: Project, tasks: Sequence[Mapping[str, Any]]) -> None:
    project.rota.import_backlog("backlog.json", text=json.dumps(tasks))


def numbered(count: int, start: int = 0, **fields: object) -> list[dict[str, Any]]:
    return [{"id": f"t{n}", "title": f"Task {n}", **fields} for n in range(start, start + count)]


def finish(project: Project) -> None:
    status = project.rota.wait()
    if not status.finished:
        raise RuntimeError(
            f"tasks are left: {[t for t in status.tasks if t.reason or t.waiting][:3]}"
        )


def times(project: Project, event: str) -> dict[str, datetime]:
    """When each task last had this event, by the database's clock."""
    query = "SELECT task, at FROM rota.events WHERE project = :project AND type = :type ORDER BY id"
    return dict(project.sql(query, type=event))


def between(project: Project, first: str, second: str) -> list[float]:
    """For each task that had both events, the milliseconds between them."""
    starts, ends = times(project, first), times(project, second)
    return [(ends[task] - starts[task]).total_seconds() * 1000 for task in ends if task in starts]


def actor_processes(project: Project) -> list[psutil.Process]:
    query = "SELECT pid FROM rota.actors WHERE project = :project AND pid IS NOT NULL"
    return [psutil.Process(pid) for (pid,) in project.sql(query)]
