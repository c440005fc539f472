"""Copying ignored files of the user's checkout into a worktree."""

import os
import re
import shutil
import socket
from collections.abc import Iterable, Iterator
from pathlib import Path

from workshop.errors import WorkspaceError
from workshop.folders import is_direct, remove
from workshop.processes.environment import secret_values

_ASSIGNMENT = re.compile(r"""([\w.-]+)["']?[ \t]*[=:][ \t]*("[^"\n]*"|'[^'\n]*'|\S+)""")
_MOST_SEARCHED = 64 * 1024


def copy_in(checkout: Path | None, files: Path, path: str) -> None:
    if checkout is None or not (checkout / path).exists():
        missing = checkout / path if checkout else f"the checkout that holds {path}"
        raise WorkspaceError(f"workspace.copy: {missing} is not on {socket.gethostname()}")
    source, copy = checkout / path, files / path
    if not is_direct(files, copy.parent):
        return  # the commit has a link or a file on the way, and a link may lead anywhere
    remove(copy)
    copy.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, copy, symlinks=True)
    else:
        shutil.copy2(source, copy)


def secrets_in(paths: Iterable[Path]) -> Iterator[str]:
    """The keys and passwords that these files assign, to be masked in what commands print."""
    for path in paths:
        for file in filter(os.path.isfile, path.iterdir() if path.is_dir() else [path]):
            with file.open(encoding="utf-8", errors="replace") as source:
                lines = source.read(_MOST_SEARCHED).splitlines()
            for line in lines:
                for name, value in _ASSIGNMENT.findall(line[:2000]):
                    yield from secret_values({name: value.strip("\"'")})
