"""The ignore rules that a user has besides those in the repository."""

import os
from contextlib import suppress
from pathlib import Path

from workshop.git.command import Git


def users_rules(checkout: str) -> str:
    """The global file's, then the checkout's own, which outrank them. There may be no checkout."""
    git = Git(Path(checkout or "/"))
    configuration = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    files = [git("config", "--path", f"--default={configuration}/git/ignore", "core.excludesFile")]
    if checkout:
        files.append(git("rev-parse", "--git-path", "info/exclude"))
    lines = []
    for file in files:
        with suppress(OSError):  # git too goes on without it
            lines += (git.folder / file).read_text("utf-8-sig", errors="replace").split("\n")
    return "".join(f"{line}\n" for line in lines if line[:1] not in ("", "#") and "\0" not in line)
