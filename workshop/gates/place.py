"""A gate's checkout, set up once, whose files and services can be changed and then put back."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from workshop.folders import is_direct, remove
from workshop.git import trees
from workshop.workspace import Workspace

_TOO_LARGE_TO_LIST = ("pyvenv.cfg", "CACHEDIR.TAG")
_FOLDER = 0


class Place:
    def __init__(self, workspace: Workspace, commit: str, branch: str) -> None:
        """Raises SetupFailed."""
        self.commit = commit
        self.shell = workspace.check_out_for_gate(commit, branch)
        self._workspace = workspace
        self._checkout = len(workspace.checkouts)
        self._worktree = worktree = workspace.worktree
        self._root = worktree.files
        self._by_set_up = set(worktree.differing())
        self._temporary = [worktree.private / name for name in ("home", "tmp", "var-tmp")]
        self._stamps = self._stamped()
        workspace.services.save()
        self.is_used = False
        self._left: dict[str, bool] | None = None
        """What the last run left, if that has been looked at."""

    def put_back(self) -> bool:
        """As set-up left it. False if only another checkout can do that."""
        if self._checkout != len(self._workspace.checkouts):
            return False
        if self.is_used:
            left = self._worktree.differing() if self._left is None else self._left
            self._left = None
            self._worktree.restore(left.keys() - self._by_set_up)
            now = self._stamped()
            for path in sorted(now.keys() - self._stamps.keys(), reverse=True):
                remove(path)
            made = (p for p, stamp in self._stamps.items() if stamp and self._root in p.parents)
            if any(now.get(path) != self._stamps[path] for path in made):
                return False
            if not self._workspace.services.restore():
                return False
        self.is_used = False
        return True

    def edit(self, entries: Mapping[str, trees.Entry | None]) -> None:
        self._workspace.retry_outages(lambda: self._worktree.write(entries))  # LFS may download

    def written(self) -> list[str]:
        """What commands have written and git does not ignore. It ends a run: none may follow."""
        self._left = self._worktree.differing()
        edited = {path for path, is_tracked in self._left.items() if is_tracked}
        return sorted((edited | self._worktree.untracked()) - self._by_set_up)

    def watch(self, paths: Collection[str]) -> None:
        """From now on, note which of these files are read. Their times of access tell."""
        for file in self._files(paths).values():
            os.utime(file, ns=(0, file.stat().st_mtime_ns))

    def read(self, paths: Collection[str]) -> set[str]:
        """Those that have surely been read since `watch`."""
        return {path for path, file in self._files(paths).items() if file.stat().st_atime}

    def unread(self, paths: Collection[str]) -> set[str]:
        """Those that have surely not. Some disks don't record it."""
        if os.statvfs(self._root).f_flag & os.ST_NOATIME:
            return set()
        return self._files(paths).keys() - self.read(paths)

    def _files(self, paths: Collection[str]) -> dict[str, Path]:
        """None that a link leads to: it may lie outside."""
        files = {path: self._root / path for path in paths}
        return {
            path: file
            for path, file in files.items()
            if is_direct(self._root, file.parent) and file.is_file() and not file.is_symlink()
        }

    def _stamped(self) -> dict[Path, int]:
        tops = [self._root / path for path in self._by_set_up]
        tops = [path for path in tops if is_direct(self._root, path.parent)] + self._temporary
        return dict(_stamps([path for path in tops if os.path.lexists(path)]))


def _stamps(paths: list[Path]) -> Iterator[tuple[Path, int]]:
    """Installed packages and builds' caches are left as they are: they save each trial's time."""
    while paths:
        path = paths.pop()
        if path.is_symlink() or not path.is_dir():
            yield path, _FOLDER if path.is_socket() else path.lstat().st_mtime_ns
            continue
        yield path, _FOLDER
        names = [each.name for each in path.iterdir()] if os.access(path, os.R_OK | os.X_OK) else []
        if path.name != "node_modules" and not any(mark in names for mark in _TOO_LARGE_TO_LIST):
            paths += [path / name for name in names]
