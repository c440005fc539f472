"""Taking turns with the node's other actors, one of which may be frozen."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event

from filelock import FileLock, Timeout

from workshop.errors import Stopped, WorkspaceError


@contextmanager
def locked(path: Path, seconds: float, stop: Event) -> Iterator[None]:
    lock = FileLock(path.with_suffix(".lock"))
    try:
        held = lock.acquire(seconds, cancel_check=stop.is_set)
    except Timeout:
        if stop.is_set():
            raise Stopped from None
        raise WorkspaceError(f"another process keeps {lock.lock_file} locked") from None
    with held:
        yield
