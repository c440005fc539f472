"""Finding the system's PostgreSQL."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from lifecycle.errors import RotaError

_USUAL_PLACES = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/local/pgsql/bin",
    "home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "opt/conda/bin",
)


def find_programs(major: str | None = None) -> Path:
    """The folder with `postgres` and `initdb`. Data opens only with its own major version."""
    for folder in _candidates():
        complete = all(os.access(folder / name, os.X_OK) for name in ("postgres", "initdb"))
        if complete and major in (None, major and major_version(folder / "postgres")):
            return folder
    if major:
        raise RotaError(f"Rota's data was written by PostgreSQL {major}; install that version")
    raise RotaError(
        "PostgreSQL's server is not installed. Install it (on Debian or Ubuntu: "
        "`apt install postgresql`), or set ROTA_DATABASE_URL to an existing one"
    )


def _candidates() -> Iterator[Path]:
    if program := shutil.which("postgres"):
        yield Path(program).resolve().parent
    for pattern in _USUAL_PLACES:
        yield from sorted(Path("/").glob(pattern), key=_numbers, reverse=True)
    if pg_config := shutil.which("pg_config"):
        yield Path(_output(pg_config, "--bindir"))
    yield Path(sys.prefix, "postgresql", "bin")  # where `make setup` puts conda-forge's
    yield Path(os.environ.get("CONDA_PREFIX", sys.prefix), "bin")


def _numbers(folder: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(folder))]


def major_version(program: Path) -> str | None:
    found = re.search(r"\d+", _output(program, "--version"))
    return found[0] if found else None


def _output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, timeout=20).stdout.strip()
