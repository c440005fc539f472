"""The results of `workspace.install` on this node, each under its key."""

import fcntl
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from workshop.errors import Stopped, WorkspaceError
from workshop.folders import remove
from workshop.install import mirror
from workshop.install.identity import identity_of

MOST_KEPT = 4
_READY, _PARTIAL, _LINKED = "ready", "partial", "linked.json"


@dataclass(frozen=True)
class Store:
    path: Path
    stop: Event
    patience: float
    """Seconds to wait for another process's install."""

    @contextmanager
    def reading(self, key: str, install: Callable[[Path], None]) -> Iterator[Path]:
        """A result, which stays for this block. If there is none, `install` fills a folder."""
        place, deadline = self.path / key, time.monotonic() + self.patience
        while True:
            with suppress(FileExistsError):
                place.mkdir(parents=True)
            with _locked(place, fcntl.LOCK_SH) as is_held:
                if is_held and _is_sound(place):
                    os.utime(place)
                    yield place / _READY
                    return
            with _locked(place, fcntl.LOCK_EX) as is_held:
                if is_held and not _is_sound(place):
                    _publish(place, install)
                    self._drop_the_oldest()
                    yield place / _READY
                    return
            if self.stop.wait(0.1):
                raise Stopped
            if time.monotonic() > deadline:
                raise WorkspaceError(f"workspace.install: another process keeps {place} locked")

    def _drop_the_oldest(self) -> None:
        """And what an install that was killed has left."""
        used = {}
        for place in self.path.iterdir():
            with suppress(FileNotFoundError):
                used[place] = place.stat().st_mtime_ns
        whole = sorted((p for p in used if (p / _READY).exists()), key=used.__getitem__)
        for place in used.keys() - whole[-MOST_KEPT:]:
            with _locked(place, fcntl.LOCK_EX) as is_held:
                if is_held and (place in whole or not (place / _READY).exists()):
                    _drop(place)


def _publish(place: Path, install: Callable[[Path], None]) -> None:
    _withdraw(place)
    (partial := place / _PARTIAL).mkdir()
    try:
        install(partial)
    except BaseException:
        _drop(place)
        raise
    # Such as an environment's interpreter, which a tool may have found by itself.
    links = (Path(entry) for entry in mirror.listing(partial).values() if entry.is_symlink())
    outside = {str(link.readlink()) for link in links}
    linked = {path: identity_of(path) for path in outside if path.startswith("/")}
    (partial / _LINKED).write_text(json.dumps({p: was for p, was in linked.items() if was}))
    partial.rename(place / _READY)


def _is_sound(place: Path) -> bool:
    try:
        linked = json.loads((place / _READY / _LINKED).read_text())
    except (FileNotFoundError, ValueError):
        return False
    return all(identity_of(path) == was for path, was in linked.items())


def _withdraw(place: Path) -> None:
    """By a rename, so that a half-removed result is never used either."""
    remove(place / _PARTIAL)
    with suppress(FileNotFoundError):
        remove((place / _READY).rename(place / _PARTIAL))


def _drop(place: Path) -> None:
    _withdraw(place)
    place.rmdir()


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[bool]:
    """False if another process has it, or has just removed it."""
    with ExitStack() as stack:
        try:
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
            is_held = os.path.samestat(os.fstat(descriptor), folder.stat())
        except (BlockingIOError, FileNotFoundError):
            is_held = False
        yield is_held
