"""Making a folder the same as another again, by touching only what differs.

The copies are real ones: through a hard link, a command could write to the original.
"""

import json
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path

from workshop.folders import remove, write_whole

Listing = dict[str, os.DirEntry[str]]
"""By relative path. A folder comes before what it holds."""


def listing(root: Path, is_wanted: Callable[[str], bool] = lambda _: True) -> Listing:
    """It follows no link, and makes each folder writable: Go's are not."""
    root.mkdir(parents=True, exist_ok=True)
    found: Listing = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                if not is_wanted(path := folder + entry.name):
                    continue
                found[path] = entry
                if is_folder(entry):
                    if ~(mode := entry.stat().st_mode) & stat.S_IRWXU:
                        Path(entry).chmod(mode | stat.S_IRWXU)
                    folders.append(f"{path}/")
    return found


def layered(lower: Listing, upper: Listing) -> Listing:
    """Where the upper has a file or a link, the lower's folder is left out whole."""
    both = dict(upper)
    for path, entry in lower.items():
        parent = path.rpartition("/")[0]
        if not parent or (parent in both and is_folder(both[parent])):
            both.setdefault(path, entry)
    return both


def is_folder(entry: os.DirEntry[str]) -> bool:
    return entry.is_dir(follow_symlinks=False)


class Mirror:
    def __init__(self, record: Path) -> None:
        """The record lies where no command can reach it."""
        self._record = record
        self.stamps: dict[str, str] = json.loads(record.read_text()) if record.exists() else {}
        """Of each file and its copy, from when the two were the same."""

    def copy(self, wanted: Listing, target: Path, present: Listing) -> None:
        """`present` lists the target. What it leaves out is left alone."""
        stamps, folders = {}, set()
        for path, found in reversed(present.items()):
            like = wanted.get(path)
            if like and is_folder(like) and is_folder(found):
                folders.add(path)
            elif like and self.stamps.get(path) == (stamp := _stamp(like, _status(found))):
                stamps[path] = stamp
            else:
                remove(target / path)
        for path, like in wanted.items():
            if path in stamps or path in folders:
                continue
            if is_folder(like):
                (target / path).mkdir()
            elif like.is_symlink() or like.is_file():
                shutil.copy2(like.path, target / path, follow_symlinks=False)
                stamps[path] = _stamp(like, (target / path).lstat())
        if stamps != self.stamps:
            self.stamps = stamps
            write_whole(self._record, json.dumps(stamps).encode())


def _status(entry: os.DirEntry[str]) -> os.stat_result:
    return entry.stat(follow_symlinks=False)


def _stamp(original: os.DirEntry[str], copy: os.stat_result) -> str:
    """The same either way round. Any change to a file moves its ctime, which none can set back."""
    status = _status(original)
    one, other = f"{status.st_ino}.{status.st_ctime_ns}", f"{copy.st_ino}.{copy.st_ctime_ns}"
    return f"{one} {other}" if one < other else f"{other} {one}"
