"""A gate's package caches, which hold only what set-up downloaded for the target.

Whatever else ran may have installed into them or edited them. So the downloads are saved in a
folder that no command can reach, and before each checkout the caches are made the same again.
"""

import json
import os
import re
import shutil
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from workshop.folders import remove, write_whole

# Only stores from which a tool takes just what a project declares. Not, for one, Poetry's
# environments, in which a package stays importable after the project has dropped it.
_STORES = """
    .cache/pip .cache/uv .cache/pypoetry/cache .cache/pypoetry/artifacts .cache/pdm .cache/pipenv
    .npm/_cacache .cache/yarn .yarn/berry/cache .cache/pnpm .local/share/pnpm/store
    .cache/node/corepack .cache/node-gyp .cargo/registry .cargo/git go/pkg/mod go/pkg/sumdb
    .m2/repository .gradle/caches/modules-2 .gradle/wrapper .gradle/jdks .bundle/cache
    .hex/packages .cache/composer
""".split()
_IN_A_STORE = tuple(f"{store}/" for store in _STORES)
_BUILT_BY_UV = re.compile(r"\.cache/uv/(sdists|built-wheels)-v\d+/(path|editable)(/|$)")
_INSTALLED_BY_MAVEN = "maven-metadata-local.xml"

_Listing = dict[str, os.stat_result]
_Stamps = dict[str, list[int]]


@dataclass
class _Record:
    setup: str = ""
    commit: str = ""
    stamps: _Stamps = field(default_factory=dict)
    """Of each file and its saved copy, from when the two were the same."""


class Downloads:
    def __init__(self, caches: Path, setup: str) -> None:
        self._caches = caches
        self._saved = caches.with_name("downloads")
        self._file = caches.with_name("downloads.json")
        self._record = _Record(**json.loads(self._file.read_text()) if self._file.exists() else {})
        if self._record.setup != setup or not self._record.commit:
            self._file.unlink(missing_ok=True)
            remove(self._saved)
            self._record = _Record(setup)

    @property
    def commit(self) -> str:
        """The target's commit for which set-up last ran, if it has."""
        return self._record.commit

    def restore(self) -> int:
        """Returns how many bytes of downloads were thrown away because they were not saved."""
        saved, present = _list(self._saved), _list(self._caches)
        self._copy(self._saved, saved, self._caches, present)
        return sum(s.st_size for p, s in present.items() if p not in saved and _is_download(p))

    def save(self, commit: str) -> None:
        """Call it when only set-up, on this commit of the target, has run since `restore`."""
        self._file.unlink(missing_ok=True)  # so that a half-made copy is never trusted
        self._record.commit = commit

        def is_wanted(path: str) -> bool:
            if path.startswith(".m2/") and os.path.lexists(
                self._caches / path / _INSTALLED_BY_MAVEN
            ):
                return False
            return _is_download(path) or any(store.startswith(f"{path}/") for store in _STORES)

        self._copy(self._caches, _list(self._caches, is_wanted), self._saved, _list(self._saved))

    def _copy(self, source: Path, wanted: _Listing, target: Path, present: _Listing) -> None:
        """Make one folder like the other, touching only what differs."""
        stamps: _Stamps = {}
        for path, found in reversed(present.items()):
            if (like := wanted.get(path)) is None:
                remove(target / path)
            elif stat.S_ISDIR(like.st_mode) and stat.S_ISDIR(found.st_mode):
                stamps[path] = []
            elif self._record.stamps.get(path) == (stamp := _stamp(like, found)):
                stamps[path] = stamp
            else:
                remove(target / path)
        for path, like in wanted.items():
            if path in stamps:
                continue
            if stat.S_ISDIR(like.st_mode):
                (target / path).mkdir()
            elif stat.S_ISREG(like.st_mode) or stat.S_ISLNK(like.st_mode):
                shutil.copy2(source / path, target / path, follow_symlinks=False)
                stamps[path] = _stamp(like, (target / path).lstat())
        self._record.stamps = stamps
        write_whole(self._file, json.dumps(vars(self._record)).encode())


def _is_download(path: str) -> bool:
    return f"{path}/".startswith(_IN_A_STORE) and not _BUILT_BY_UV.match(path)


def _stamp(*pair: os.stat_result) -> list[int]:
    """Any change to a file moves its ctime, which no command can set back."""
    return [number for each in sorted((s.st_ino, s.st_ctime_ns) for s in pair) for number in each]


def _list(root: Path, is_wanted: Callable[[str], bool] = lambda _: True) -> _Listing:
    """A folder comes before what it holds, and is made writable: Go's are not."""
    root.mkdir(parents=True, exist_ok=True)
    found: _Listing = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        with os.scandir(root / folder) as entries:
            for entry in entries:
                if not is_wanted(path := folder + entry.name):
                    continue
                found[path] = status = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    if ~status.st_mode & stat.S_IRWXU:
                        (root / path).chmod(status.st_mode | stat.S_IRWXU)
                    folders.append(f"{path}/")
    return found
