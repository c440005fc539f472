"""Noticing a command that is filling the disk, while there is room, and taking the room back."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lifecycle.text import first_ten, one_line
from workshop.folders import remove

_MOST_RESERVE = 4 << 30
_MOST_KEPT = 32 << 20
_LARGE = 1 << 20
_CROWD = 200
"""New files in one folder."""
_INODE = 16 << 10
"""What an empty file counts as: a disk has about one inode for so many bytes."""


@dataclass(frozen=True)
class Places:
    """Where a command writes."""

    work: Sequence[Path]
    spare: Sequence[Path] = ()
    """Folders that can be made again, such as caches."""
    ignored: Callable[[], Sequence[Path]] = tuple
    """Gives the files and folders among the work that are no part of it."""


class DiskUse:
    """A command takes too much if the disk is nearly full, and it wrote more than is left."""

    def __init__(self, places: Places, since: float) -> None:
        self._places = places
        self._since = since - 0.02  # a file's time comes from a coarser clock
        status = os.statvfs(places.work[0])
        self._reserve = min(status.f_blocks * status.f_frsize // 5, _MOST_RESERVE)
        free = status.f_bavail * status.f_frsize
        self.largest_file = max(free - self._reserve // 2, free * 3 // 4)
        self._look_below = min(self._reserve, self._free() * 7 // 8)
        self._left: int | None = None
        """What was free when it was found to take too much."""

    def is_excessive(self, root: int | None) -> bool:
        if self._left is None and (free := self._free()) < self._look_below:
            self._look_below = free * 7 // 8  # counting is slow, and another may be at fault
            held = sum(_deleted_but_open(root).values()) if root else 0
            if held + sum(size for size, *_ in self._written()) > free:
                self._left = free
        return self._left is not None

    def give_back(self) -> str:
        """The largest go first, until little is left of what it wrote."""
        written = list(self._written())
        total, removed = sum(size for size, *_ in written), list[Path]()
        for size, path in sorted(self._removable(written), reverse=True):
            if total > min(_MOST_KEPT, self._reserve // 4):
                total -= size
                with suppress(OSError):
                    remove(path)
                    removed.append(path)
        left = (self._left or 0) >> 20
        said = f"a command was ended: it was filling the disk, which had {left} MiB left."
        if not removed:
            return said
        names = one_line(first_ten([path.name for path in removed]), 300)
        return f"{said} Of what it wrote, Rota removed {names}"

    def _removable(self, written: list[tuple[int, float, Path]]) -> Iterator[tuple[int, Path]]:
        """Never what may be an edit: of the work, only large files and the excess of a crowd."""
        spare = dict.fromkeys([*self._places.spare, *self._places.ignored()], 0)
        crowds = Counter[Path]()
        for size, _, path in sorted(written, key=lambda file: file[1]):
            if whole := next((each for each in (path, *path.parents) if each in spare), None):
                spare[whole] += size  # half a cache is worse than none
            elif size >= _LARGE or crowds[path.parent] >= _CROWD:
                yield size, path
            else:
                crowds[path.parent] += 1
        yield from ((size, whole) for whole, size in spare.items() if size)

    def _free(self) -> int:
        with suppress(FileNotFoundError):
            status = os.statvfs(self._places.work[0])
            free = status.f_bavail * status.f_frsize
            return min(free, status.f_favail * _INODE) if status.f_files else free
        return self._reserve

    def _written(self) -> Iterator[tuple[int, float, Path]]:
        """The size, time and path of each."""
        folders = [str(folder) for folder in (*self._places.work, *self._places.spare)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with suppress(OSError):
                        status = entry.stat(follow_symlinks=False)
                        if stat.S_ISDIR(status.st_mode):
                            folders.append(entry.path)
                        elif status.st_ctime >= self._since:
                            size = max(status.st_blocks * 512 // status.st_nlink, _INODE)
                            yield size, status.st_ctime, Path(entry.path)


def _deleted_but_open(root: int) -> dict[int, int]:
    """The size of each such file below this process, by its inode."""
    found = {}
    with suppress(psutil.Error):
        for process in psutil.Process(root).children(recursive=True):
            with suppress(OSError):
                for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                    if (status := descriptor.stat()).st_nlink == 0:
                        found[status.st_ino] = status.st_blocks * 512
    return found
