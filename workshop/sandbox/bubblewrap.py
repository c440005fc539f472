"""The program that makes a sandbox, and whether it works on this machine."""

import os
import shutil
import socket
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lifecycle.text import one_line
from workshop.processes.wrappers import wrapper
from workshop.sandbox import defaults, remedies

_ISOLATION = (
    *("--dev", "/dev", "--proc", "/proc"),
    *("--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session"),
)
_EMPTY_FOLDERS = ("--tmpfs", "/run", "--symlink", "/run", "/var/run")


def unavailable() -> str | None:
    """Why there can be no sandbox on this machine, if there can't, and the remedy."""
    program = _program()
    if not program:
        return "bubblewrap is not installed (Debian or Ubuntu: `sudo apt install bubblewrap`)"
    if said := _failure(program):
        remedy = remedies.for_namespaces(program)
        return f"bubblewrap does not work here ({said.rstrip('.')}. {remedy})"
    return None


def refusal() -> str | None:
    """What to tell someone who has not turned the sandbox off, if nothing can run."""
    cause = unavailable()
    return cause and (
        f"nothing runs without a sandbox, and {cause}. To run coders and tests with all your "
        'rights instead, set sandbox.mode = "off"'
    )


def command(mounts: Sequence[str], folder: Path, words: Sequence[str]) -> list[str]:
    start = ["--remount-ro", "/", "--chdir", str(folder), "--", *words]
    return [_program() or "bwrap", *_ISOLATION, *_EMPTY_FOLDERS, *mounts, *start]


def with_listeners(command: Sequence[str], addresses: str, channel: socket.socket) -> list[str]:
    """The same command, with sockets that listen inside it sent through the channel."""
    return wrapper("network", [str(channel.fileno()), addresses, *command])


def _program() -> str | None:
    return shutil.which("bwrap") or shutil.which("bwrap", path=defaults.OWN_BUBBLEWRAP)


@cache
def _failure(program: str) -> str | None:
    trial = [program, "--ro-bind", "/", "/", *_ISOLATION, "/bin/sh", "-c", ":"]
    ours, theirs = socket.socketpair()
    try:
        with ours, theirs:
            done = subprocess.run(
                with_listeners(trial, "127.0.0.1:0", theirs),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                pass_fds=[theirs.fileno()],
                timeout=60,
            )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return None
    return one_line(os.fsdecode(done.stderr)) or f"it exited with {done.returncode}"
