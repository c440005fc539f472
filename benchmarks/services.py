"""A fresh PostgreSQL for a check, beside `initdb` and a start."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig
from lifecycle.settings.schema import Settings
from workshop.folders import ProjectFolder
from workshop.services.postgres_programs import find_programs
from workshop.workspace import NoActor, Workspace

_ROUNDS = 10
_NOBODY = 65534


def measure(rig: Rig) -> Iterator[Comparison]:
    settings = Settings.model_validate(
        {
            "project": {"name": "p", "repo": str(rig.repo().path), "base": "main"},
            "coder": {"kind": "command"},
            "gates": {"qa": {"command": "true"}},
            "services": {"db": {"kind": "postgres", "database": "shop"}},
        }
    )
    _with_rota(settings)  # makes the template
    ours, theirs = zip(*((_with_rota(settings), _by_hand()) for _ in range(_ROUNDS)), strict=True)
    yield Comparison("A fresh PostgreSQL for a check", "ms", ours, theirs, 0.3)


def _with_rota(settings: Settings) -> float:
    """A new workspace each time, as each check has."""
    workspace = Workspace(ProjectFolder.of("p"), "one", settings, Event(), NoActor())
    workspace.check_out(workspace.target_tip()[0], "task")
    try:
        return milliseconds(workspace.start_services)
    finally:
        workspace.services.end()


def _by_hand() -> float:
    user = _NOBODY if os.geteuid() == 0 else None
    with TemporaryDirectory() as name:
        data = Path(name, "data")
        os.chown(name, user or -1, -1)

        def run(program: str, *words: str) -> None:
            command = [find_programs() / program, "-D", data, *words]
            subprocess.run(command, cwd=name, user=user, stdout=subprocess.DEVNULL, check=True)

        def start() -> None:
            run("initdb", "--auth=trust")
            run("pg_ctl", "start", "-o", f"-k {name} -c listen_addresses=")

        taken = milliseconds(start)
        run("pg_ctl", "stop", "--mode=immediate")
        return taken
