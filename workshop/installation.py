"""Keeps a running fleet whole while Rota is reinstalled or upgraded under it.

A failure of Rota's own files would be taken for a task's. So a process goes on with the files that
it started with, which it holds in memory, and waits for a library that is away.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path

_ROOT = Path(__file__).parents[1]
_PACKAGES = ("actors", "drain", "persistence", "workshop", "lifecycle")
_LOOK_SECONDS = 1
_held: dict[str, tuple[bytes, os.stat_result]] = {}


def hold(show_wait: Callable[[str | None], None] = lambda _: None) -> None:
    """Call it when a long-lived process starts. Its forks call it only to set `show_wait`."""
    _finder().show_wait = show_wait


def read(file: Path) -> bytes:
    """One of Rota's own files."""
    return _held[str(file)][0] if str(file) in _held else file.read_bytes()


def script(file: Path) -> str:
    """A path from which another process can run that file, for as long as this one lives."""
    return f"/proc/{os.getpid()}/fd/{_in_memory(file)}"


@cache
def _in_memory(file: Path) -> int:
    descriptor = os.memfd_create(file.name)
    os.write(descriptor, read(file))
    return descriptor


class _Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        return read(Path(path))

    def path_stats(self, path: str) -> dict[str, float]:
        """Bytecode on disk is used only if it was made from the file that is held."""
        return {"mtime": _held[path][1].st_mtime, "size": _held[path][1].st_size}

    def set_data(self, *_: object, **__: object) -> None:
        """Writing bytecode would make folders where the new files are to go."""


class _Finder:
    show_wait: Callable[[str | None], None]

    def __init__(self) -> None:
        self._libraries = {
            entry.name.removesuffix(".py"): entry.path
            for folder in filter(os.path.isdir, reversed(sys.path))
            for entry in os.scandir(folder)
        }

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        stem = f"{_ROOT}/{name.replace('.', '/')}"
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in _held:
                return spec_from_file_location(name, file, loader=_Loader(name, file))
        place = self._libraries.get(name.partition(".")[0])
        if place and not os.access(place, os.F_OK):
            self.show_wait(f"outage: {place} is missing from Rota's installation")
            while not os.access(place, os.F_OK):
                time.sleep(_LOOK_SECONDS)
            time.sleep(_LOOK_SECONDS)  # an installer makes the folder before its files
            invalidate_caches()
            self.show_wait(None)
        return None


@cache
def _finder() -> _Finder:
    for package in _PACKAGES:
        for folder, subfolders, names in os.walk(_ROOT / package):
            subfolders[:] = set(subfolders) - {"__pycache__"}
            for file in (Path(folder, name) for name in names):
                _held[str(file)] = (file.read_bytes(), file.stat())
    sys.meta_path.insert(0, finder := _Finder())
    return finder
