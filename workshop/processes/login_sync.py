"""Runs a command, and keeps the copy of a login in its sandbox the same as the user's own file.

A file that is mounted into a sandbox can't be renamed over, and sharing its whole folder would open
the agent's configuration. So the command gets a copy, and each change on either side is passed on
at once. This is a process of its own so that it finishes the job when the actor is killed.
"""

import ctypes
import errno
import fcntl
import json
import os
import select
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

_IN_CLOSE_WRITE, _IN_MOVED_TO = 0x08, 0x80
_LOOK_SECONDS = 0.2
"""For changes that inotify does not report, as on a network file system."""
_MOST_BYTES = 1 << 20


def main(own: str, copy: str, *command: str) -> int:
    wake, wake_in = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake_in, warn_on_full_buffer=False)
    # The signal that ends the command comes to us too, and we must outlast it.
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    login = _Login(Path(own).resolve(), Path(copy))
    watched = [wake, *_watch(login.own, login.copy)]
    child = subprocess.Popen(command)
    while (code := child.poll()) is None:
        with suppress(OSError):
            login.sync()
        for ready in select.select(watched, [], [], _LOOK_SECONDS)[0]:
            os.read(ready, 1 << 16)
    try:
        login.sync()
        login.copy.unlink(missing_ok=True)
    except OSError as error:
        print(f"{own}: a renewed login could not be saved: {error}", file=sys.stderr)
    return code if code >= 0 else 128 - code


class _Login:
    def __init__(self, own: Path, copy: Path) -> None:
        self.own, self.copy = own, copy
        self.agreed = _read(own)
        """What both files last held."""
        _write(copy, self.agreed)

    def sync(self) -> None:
        folder = os.open(self.own.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS locks no folders
                fcntl.flock(folder, fcntl.LOCK_EX)  # against the other agents
            outside, inside = _read(self.own), _read(self.copy)
            if not (self._is_whole(outside) and self._is_whole(inside)):
                return
            new = merged(self.agreed, outside, inside)
            if new != outside:
                _write(self.own, new)
            self.agreed = inside
            if new != inside and _read(self.copy) == inside:  # or the next round merges again
                _write(self.copy, new)
                self.agreed = new
        finally:
            os.close(folder)

    def _is_whole(self, content: bytes) -> bool:
        """Not gone after a logout, nor caught in the middle of a write."""
        return bool(content) and (_entries(content) is not None or _entries(self.agreed) is None)


def merged(agreed: bytes, outside: bytes, inside: bytes) -> bytes:
    """A file may hold an entry for each provider. Where both changed one, the user's own wins."""
    if outside == agreed:
        return inside
    old, theirs, ours = _entries(agreed), _entries(outside), _entries(inside)
    if old is None or theirs is None or ours is None:
        return outside
    renewed = {k: v for k, v in ours.items() if v != old.get(k) and theirs.get(k) == old.get(k)}
    return json.dumps(theirs | renewed, indent=2).encode() if renewed else outside


def _entries(content: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(content), dict):
            return found
    return None


def _read(path: Path) -> bytes:
    """The command may have left a link or a pipe in its copy's place."""
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    with suppress(OSError):
        descriptor = os.open(path, flags)
        try:
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                return os.read(descriptor, _MOST_BYTES)
        finally:
            os.close(descriptor)
    return b""


def _write(path: Path, content: bytes) -> None:
    new = path.with_name(f".login-{os.urandom(8).hex()}")
    try:
        _fill(new, content, os.O_CREAT | os.O_EXCL)
        new.replace(path)
    except OSError as error:
        with suppress(OSError):
            new.unlink()
        if error.errno != errno.EBUSY:
            raise
        _fill(path, content, os.O_TRUNC | os.O_NOFOLLOW)  # it is mounted, as into a container


def _fill(path: Path, content: bytes, flags: int) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | flags, 0o600), "wb") as file:
        file.write(content)


def _watch(*files: Path) -> list[int]:
    libc = ctypes.CDLL(None)
    events = libc.inotify_init1(os.O_CLOEXEC)
    for file in files:
        libc.inotify_add_watch(events, bytes(file.parent), _IN_CLOSE_WRITE | _IN_MOVED_TO)
    return [events] if events >= 0 else []
