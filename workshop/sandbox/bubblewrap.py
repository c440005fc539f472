"""The program that makes a sandbox, and whether it works on this machine."""

import os
import shutil
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from lifecycle.text import one_line
from workshop.processes.wrappers import wrapper
from workshop.sandbox import defaults, remedies

_ISOLATION = (
    *("--dev", "/dev", "--proc", "/proc"),
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session"),
)
_OWN_NETWORK = "--unshare-net"
_AS_NOBODY = ("--unshare-user", "--uid", "65534", "--gid", "65534")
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


@contextmanager
def setting(variables: Mapping[str, str]) -> Iterator[int]:
    """A descriptor for `command`. On its command line, anyone could read the keys among them."""
    words = [word for pair in variables.items() for word in ("--setenv", *pair)]
    if any("\0" in word for word in words):
        raise ValueError("a variable holds a null character")
    with os.fdopen(os.memfd_create("variables"), "w+b") as file:
        file.write(b"".join(os.fsencode(word) + b"\0" for word in words))
        file.seek(0)
        yield file.fileno()


def command(
    mounts: Sequence[str],
    folder: Path,
    words: Sequence[str],
    variables: int,
    *,
    own_network: bool,
    not_root: bool,
) -> list[str]:
    walls = ["--args", str(variables), *_ISOLATION, *([_OWN_NETWORK] if own_network else [])]
    walls += _AS_NOBODY if not_root and os.geteuid() == 0 else ()
    start = ["--remount-ro", "/", "--chdir", str(folder), "--", *words]
    return [_program() or "bwrap", *walls, *_EMPTY_FOLDERS, *mounts, *start]


def in_new_network() -> list[str]:
    """Goes before a command of Rota's own. It is no sandbox."""
    return [_program() or "bwrap", "--ro-bind", "/", "/", _OWN_NETWORK, "--"]


def with_network(
    command: Sequence[str], shared: int | None, channel: int | None = None, addresses: str = ""
) -> list[str]:
    """The same command, in the shared network if there is one.

    Sockets that listen inside it on the addresses are sent through the channel.
    """
    if shared is None and channel is None:
        return list(command)
    descriptors = ["" if each is None else str(each) for each in (shared, channel)]
    return wrapper("network", [*descriptors, addresses, *command])


def _program() -> str | None:
    return shutil.which("bwrap") or shutil.which("bwrap", path=defaults.OWN_BUBBLEWRAP)


@cache
def _failure(program: str) -> str | None:
    trial = [program, "--ro-bind", "/", "/", *_ISOLATION, _OWN_NETWORK, "/bin/sh", "-c", ":"]
    ours, theirs = socket.socketpair()
    try:
        with ours, theirs:
            done = subprocess.run(
                with_network(trial, None, theirs.fileno(), "127.0.0.1:0"),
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
