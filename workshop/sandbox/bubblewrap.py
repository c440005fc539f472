"""The program that makes a sandbox, and whether it works on this machine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache

from lifecycle.settings import SandboxSettings
from lifecycle.text import one_line
from workshop.errors import WorkspaceError
from workshop.sandbox import defaults

_ISOLATION = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session"),
)


def unavailable() -> str | None:
    """Why there can be no sandbox on this machine, if there can't."""
    program = _program()
    return _trial(program) if program else "bubblewrap is not installed"


def wanted(settings: SandboxSettings) -> bool:
    if settings.mode == "off":
        return False
    cause = unavailable()
    if cause and settings.mode == "require":
        raise WorkspaceError(f'sandbox.mode is "require", and {cause}')
    return cause is None


def command(arguments: Sequence[str], *, network: bool) -> list[str]:
    return [_program() or "bwrap", *_ISOLATION, *([] if network else ["--unshare-net"]), *arguments]


def _program() -> str | None:
    return shutil.which("bwrap") or shutil.which("bwrap", path=defaults.OWN_BUBBLEWRAP)


@cache
def _trial(program: str) -> str | None:
    command = [program, *_ISOLATION, "--unshare-net", "/bin/sh", "-c", ":"]
    try:
        done = subprocess.run(command, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap does not work here: {error}"
    said = one_line(os.fsdecode(done.stderr))
    return f"bubblewrap does not work here: {said}" if done.returncode else None
