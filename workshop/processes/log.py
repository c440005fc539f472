"""A command's output: streamed to a capped file, with its tail in memory and secrets masked."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from threading import RLock
from typing import Self

from lifecycle.text import as_last_drawn, plain
from workshop.processes.environment import secret_values

LOG_CAP = 8 * 1024 * 1024
TAIL_BYTES = 32 * 1024
_MASK = b"[secret]"


class Log:
    """With no path, only the tail is kept."""

    def __init__(self, path: Path | None = None, secrets: Iterable[str] = ()) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("ab", buffering=0) if path else None
        self.secrets: set[str] = set()
        self.also_mask([*secrets, *secret_values(dict(os.environ))])
        self.reader: Callable[[bytes], None] = lambda _: None
        """Is given all of the output, masked."""
        self._lock = RLock()
        self._held_back = b""
        self._tail = b""
        self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.flush()
        if self._file:
            with self._file:
                if (beyond := self.size - LOG_CAP) > 0:
                    end = self._tail[-beyond:]
                    self._file.write(b"[rota: %d bytes left out]\n%b" % (beyond - len(end), end))

    def also_mask(self, secrets: Iterable[str]) -> None:
        self.secrets.update(secrets)
        self._secrets = sorted(map(os.fsencode, self.secrets), key=len, reverse=True)

    def write(self, data: bytes) -> None:
        with self._lock:
            data = self._masked(self._held_back + data)
            # A secret may be split over two reads.
            ready = len(data) - max((_overlap(data, each) for each in self._secrets), default=0)
            self._held_back = data[ready:]
            self._append(data[:ready])

    def flush(self) -> None:
        with self._lock:
            self._append(self._held_back)
            self._held_back = b""

    def note(self, line: str) -> None:
        start = "" if self._tail.endswith(b"\n") or not self._tail else "\n"
        self.write(f"{start}[rota: {plain(line)}]\n".encode())

    def mask(self, text: str) -> str:
        return self._masked(plain(text).encode()).decode(errors="replace")

    def tail(self, since: int = 0) -> str:
        """The end of the output, or of the part that came after `size` was `since`."""
        wanted = min(self.size - since, len(self._tail))
        return as_last_drawn(self._tail[len(self._tail) - wanted :].decode(errors="replace"))

    def _masked(self, data: bytes) -> bytes:
        for secret in self._secrets:
            data = data.replace(secret, _MASK)
        return data

    def _append(self, data: bytes) -> None:
        self.reader(data)
        room = LOG_CAP - self.size
        self.size += len(data)
        self._tail = (self._tail + data)[-TAIL_BYTES:]
        if self._file and room >= 0:
            self._file.write(data[:room])
            if self.size > LOG_CAP:
                self._file.write(b"\n[rota: log capped at %d MiB]\n" % (LOG_CAP >> 20))


def _overlap(data: bytes, secret: bytes) -> int:
    """The length of the longest end of the data that begins the secret."""
    start = max(len(data) - len(secret) + 1, 0)
    while (start := data.find(secret[:1], start)) >= 0:
        if secret.startswith(data[start:]):
            return len(data) - start
        start += 1
    return 0


def read_log(path: str, offset: int) -> bytes | None:
    """A log from this byte on, or from this far before its end. None if it is not on this node."""
    try:
        with Path(path).open("rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) + offset, 0) if offset < 0 else offset)
            return file.read()
    except OSError:
        return None
