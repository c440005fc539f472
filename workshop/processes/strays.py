"""Processes that got past their reaper, found by a mark in their environment."""

from contextlib import suppress
from pathlib import Path

import psutil

MARK = "ROTA_WORKTREE"


def end_strays(folder: Path) -> None:
    """End every process that was started for this folder, or for one below it."""
    _end([p for p in psutil.process_iter() if f"{value_of(p, MARK)}/".startswith(f"{folder}/")])


def end_marked(variable: str, value: str) -> None:
    _end(marked(variable, value))


def _end(strays: list[psutil.Process]) -> None:
    # Ask first: git removes its lock files on SIGTERM.
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for process in strays:
            with suppress(psutil.Error):
                end(process)
        _, strays = psutil.wait_procs(strays, timeout=1.5)


def marked(variable: str, value: str) -> list[psutil.Process]:
    return [process for process in psutil.process_iter() if value_of(process, variable) == value]


def value_of(process: psutil.Process, variable: str) -> str | None:
    try:
        return process.environ().get(variable)
    except (psutil.Error, OSError):
        return None
