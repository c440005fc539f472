"""Runs a command, and keeps the copy of a login in its sandbox the same as the user's own file.

A file that is mounted into a sandbox can't be renamed over, and sharing its whole folder would open
the agent's configuration. So the command gets a copy. A change to the user's file is passed in at
once, and renewed tokens, but nothing else, are passed out. This is a process of its own so that it
finishes the job when the actor is killed.
"""

import errno
import fcntl
import json
import os
import re
import select
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

_LOOK_SECONDS = 0.2
"""For changes that the kernel does not report, as on a network file system."""
_MOST_BYTES = 1 << 20
_WINNER_SECONDS = 10
"""How long the agent that won a renewal may take to save it."""
_RENEWED = re.compile(r"(access|refresh|id)?_?(token)?|last_refresh|\w*expir\w*", re.IGNORECASE)


def main(own: str, copy: str, left_out: str, *command: str) -> int:
    """`left_out` is a JSON list of the entries that the copy is to lack."""
    wake, wake_in = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake_in, warn_on_full_buffer=False)
    # The signal that ends the command comes to us too, and we must outlast it.
    signals = set()
    for number in (signal.SIGCHLD, signal.SIGIO, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.add(received))
    login = _Login(Path(own).resolve(), Path(copy), json.loads(left_out))
    for file in (login.own, login.copy):
        _signal_changes(file.parent)

    def sync_while(condition: Callable[[], bool]) -> None:
        while True:
            with suppress(OSError):
                login.sync()
            if not condition():
                return
            if select.select([wake], [], [], _LOOK_SECONDS)[0]:
                os.read(wake, 1 << 16)

    child = subprocess.Popen(command, close_fds=False)  # the next wrapper may inherit a socket
    sync_while(lambda: child.poll() is None)
    code, deadline = child.wait(), time.monotonic() + _WINNER_SECONDS
    # The loser of a renewal is run again only if the winner's login is there by then.
    sync_while(
        lambda: login.was_refused and signal.SIGTERM not in signals and time.monotonic() < deadline
    )
    try:
        login.sync()
        login.copy.unlink(missing_ok=True)
    except OSError as error:
        print(f"{own}: a renewed login could not be saved: {error}", file=sys.stderr)
    signal.signal(signal.SIGIO, signal.SIG_IGN)  # or one could end Python while it shuts down
    return code if code >= 0 else 128 - code


class _Login:
    def __init__(self, own: Path, copy: Path, left_out: list[str]) -> None:
        self.own, self.copy, self.left_out = own, copy, left_out
        self.agreed = _read(own)
        """What both files last held."""
        self.was_refused = False
        """Whether the command has blanked these tokens, as Claude Code does if it can't renew."""
        _write(copy, self._shown(self.agreed))

    def sync(self) -> None:
        folder = os.open(self.own.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # NFS locks no folders
                fcntl.flock(folder, fcntl.LOCK_EX)  # against the other agents
            self._merge(_read(self.own), _read(self.copy))
        finally:
            os.close(folder)

    def _merge(self, outside: bytes, inside: bytes) -> None:
        old, theirs, ours = _entries(self.agreed), _entries(outside), _entries(inside)
        if theirs is None or ours is None:
            return  # gone after a logout, or caught in the middle of a write
        new = merged(old, theirs, ours)
        content = outside if new == theirs else json.dumps(new, indent=2).encode()
        if content != outside:
            _write(self.own, content)
        self.was_refused = new == old and (self.was_refused or _is_blanked(old, ours))
        if _is_blanked(old, new):
            return  # the user's own session lost a renewal, perhaps to this command
        if _entries(shown := self._shown(content)) != ours:
            if _read(self.copy) != inside:
                return  # the next round merges again
            _write(self.copy, shown)
        self.agreed = content

    def _shown(self, content: bytes) -> bytes:
        entries = _entries(content) or {}
        kept = {name: entry for name, entry in entries.items() if name not in self.left_out}
        return content if entries and kept == entries else json.dumps(kept).encode()


def merged(agreed: Any, outside: Any, inside: Any) -> Any:
    """The user's file, with the tokens that were renewed inside.

    A file may hold several logins, at any depth. Where both sides renewed one, the user's wins.
    """
    if not all(isinstance(each, dict) for each in (agreed, outside, inside)):
        return outside
    result = {key: merged(agreed.get(key), own, inside.get(key)) for key, own in outside.items()}
    old = _tokens(agreed)
    new = {key: value for key, value in _tokens(inside).items() if key in old}
    is_whole = all(
        key in new and isinstance(new[key], str) == isinstance(old[key], str) for key in old
    )
    is_ours_to_renew = all(key in outside and outside[key] in (old[key], "", 0) for key in old)
    return result | new if is_whole and is_ours_to_renew and new != old else result


def _tokens(login: dict[str, Any]) -> dict[str, str | float]:
    """The fields that a renewal changes, unless they are blank."""
    return {
        key: value
        for key, value in login.items()
        if _RENEWED.fullmatch(key) and value and isinstance(value, str | int | float)
    }


def _is_blanked(before: Any, after: Any) -> bool:
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return False
    return any(after.get(key) == "" for key in _tokens(before)) or any(
        _is_blanked(value, after.get(key)) for key, value in before.items()
    )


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


def _signal_changes(folder: Path) -> None:
    """Have the kernel send SIGIO whenever a file in it is written or replaced."""
    changes = fcntl.DN_MODIFY | fcntl.DN_CREATE | fcntl.DN_MULTISHOT
    with suppress(OSError):
        fcntl.fcntl(os.open(folder, os.O_RDONLY), fcntl.F_NOTIFY, changes)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
