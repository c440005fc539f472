"""Keeping the files of an agent's own conversation beside its task's logs, between its runs."""

import io
import json
import os
import stat
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from workshop.coders import Session
from workshop.folders import is_direct, remove, write_whole

SUFFIX = ".conversation"
_MOST_BYTES = 64 << 20
_MOST_FILES = 2000
_ABOUT = "about.json"

Places = Mapping[str, tuple[Path, Sequence[str]]]
"""By agent: its folder, and the patterns of the names in it that hold conversations."""


@dataclass(frozen=True)
class SessionStore:
    file: Path
    key: str
    """A conversation that was kept under another key is not continued."""

    def restore(self, places: Places) -> Session:
        """Leaves only the kept conversation in these places. It has no id if there is none."""
        for folder, patterns in places.values():
            for entry in _entries(folder, patterns):
                remove(entry)
        try:
            with zipfile.ZipFile(self.file) as kept:
                about = json.loads(kept.read(_ABOUT))
                if about["key"] != self.key:
                    return Session()
                for name in set(kept.namelist()) - {_ABOUT}:
                    agent, _, rest = name.partition("/")
                    folder = places[agent][0]
                    (folder / rest).parent.mkdir(parents=True, exist_ok=True)
                    (folder / rest).write_bytes(kept.read(name))
                return Session(**about["session"])
        except (OSError, zipfile.BadZipFile, ValueError, LookupError, TypeError):
            return Session()

    def keep(self, session: Session, places: Places, secrets: Collection[str]) -> None:
        """Keys are blanked, as in the log. One that can't be kept whole is forgotten."""
        packed, room = io.BytesIO(), _MOST_BYTES
        hidden = sorted(map(os.fsencode, secrets), key=len, reverse=True)
        try:
            with zipfile.ZipFile(packed, "w") as kept:
                kept.writestr(_ABOUT, json.dumps({"key": self.key, "session": asdict(session)}))
                for agent, (folder, patterns) in places.items():
                    for file in _files(folder, patterns):
                        content = _read(file, room)
                        room -= max(len(content), _MOST_BYTES // _MOST_FILES)
                        name = f"{agent}/{file.relative_to(folder)}"
                        kept.writestr(name, _blanked(content, hidden))
            write_whole(self.file, packed.getvalue())
        except (OSError, ValueError, RecursionError):
            self.forget()

    def forget(self) -> None:
        self.file.unlink(missing_ok=True)


def _entries(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [entry for pattern in patterns for entry in folder.glob(pattern)]


def _files(folder: Path, patterns: Sequence[str]) -> Iterator[Path]:
    """The coder can write here, so no link is followed."""
    for entry in _entries(folder, patterns):
        below = os.walk(entry) if is_direct(folder, entry) else ()
        for file in (entry, *(Path(parent, name) for parent, _, names in below for name in names)):
            if stat.S_ISREG(file.lstat().st_mode):
                yield file


def _blanked(content: bytes, secrets: Sequence[bytes]) -> bytes:
    for secret in secrets:
        if b"\0" in content and secret in content:
            raise ValueError("a database would lose some of its records with the key")
        content = content.replace(secret, b"*" * len(secret))  # an index may count the bytes
    return content


def _read(file: Path, room: int) -> bytes:
    with os.fdopen(os.open(file, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW), "rb") as source:
        if len(content := source.read(max(room, 0) + 1)) > room:
            raise ValueError("the conversation is too large to keep")
    return content
