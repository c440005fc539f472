"""The places among a task's files at which something else is mounted."""

import json
import os
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workshop.folders import is_direct, write_whole


@dataclass(frozen=True)
class MountPoints:
    """Each is an empty folder or a socket. git records neither, so none is part of a change."""

    files: Path
    record: Path

    def make(self, relative: Path, *, folder: bool) -> bool:
        """False if the task has something of its own there."""
        point = self.files / relative
        if point in self._made():
            return True
        if not is_direct(self.files, point.parent) or os.path.lexists(point):
            return False
        new = [path for path in (point, *point.parents) if not path.exists()]
        write_whole(self.record, json.dumps([*map(str, new), *map(str, self._made())]).encode())
        point.parent.mkdir(parents=True, exist_ok=True)
        if folder:
            point.mkdir()
        else:
            os.mknod(point, stat.S_IFSOCK | 0o600)
        return True

    def clear(self) -> None:
        for point in self._made():
            with suppress(OSError):  # a command may have put files in a folder on the way
                if is_direct(self.files, point.parent):
                    point.unlink() if point.is_socket() else point.rmdir()
        self.record.unlink(missing_ok=True)

    def _made(self) -> list[Path]:
        return list(map(Path, json.loads(self.record.read_text()))) if self.record.exists() else []
