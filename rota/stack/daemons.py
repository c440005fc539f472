"""What the private servers share: ports, secrets, and locks that say who is alive.

A server inherits a locked file. The kernel drops the lock when the last of its processes ends, so
the lock is right after a crash or a reboot, where a stored process id may have been reused.
"""

import fcntl
import os
import random
import re
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from lifecycle.errors import RotaError
from lifecycle.text import one_line, plain
from workshop.folders import write_whole

# Below the range that Linux hands out by itself, so nothing takes one by chance while it is idle.
_PORTS = range(20_000, 32_000)
_CAUSE = re.compile(r"(?:FATAL:|PANIC:|error:|^postgres:|Check failed:) +(.*)")


@contextmanager
def lock(path: Path, mode: int = fcntl.LOCK_EX) -> Iterator[int]:
    """A descriptor that holds the lock, for a server to inherit."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, mode)
        yield descriptor
    finally:
        os.close(descriptor)


def is_locked(path: Path, probe: int = fcntl.LOCK_SH) -> bool:
    """Only an exclusive probe sees shared locks. Two such probes would see each other."""
    try:
        with suppress(FileNotFoundError), lock(path, probe | fcntl.LOCK_NB):
            pass
    except BlockingIOError:
        return True
    return False


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def free_ports(count: int) -> list[int]:
    candidates = filter(is_free, random.SystemRandom().sample(_PORTS, 500))
    return [next(candidates) for _ in range(count)]


def write_private(path: Path, text: str) -> None:
    write_whole(path, text.encode(), durable=True)


def eventually(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def fresh_log(path: Path) -> BinaryIO:
    """The last one is kept beside it: it may say why the server ended."""
    if path.exists():
        path.rename(path.with_suffix(".previous.log"))
    return path.open("wb")


def failure(what: str, log: Path, *more: Path) -> RotaError:
    """One sentence, with the line of the log that most likely holds the cause."""
    lines = plain(log.read_text(errors="replace")).strip().splitlines() if log.exists() else []
    stated = [found[1] for line in lines if (found := _CAUSE.search(line))]
    cause = one_line((stated or lines or ["it gave no reason"])[-1], 300).rstrip(".")
    return RotaError(f"{what}: {cause}. See {' and '.join(map(str, (log, *more)))}")
