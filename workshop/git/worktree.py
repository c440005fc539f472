"""One actor's folder of files, reset and recycled from task to task.

Rota reads and writes the files through the node's clone and an index of its own. The `.git` that
commands find among the files is a throwaway repository that borrows the clone's objects. A coder
may commit, switch branch or edit config there: Rota never reads it, and makes it anew each time.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os.path import normpath
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from lifecycle.work import SavedCommit
from workshop.errors import WorkspaceError
from workshop.folders import remove
from workshop.git import refs, throwaway, trees
from workshop.git.clone import Clone
from workshop.git.submodules import Source, submodules_of


@dataclass(frozen=True)
class Baseline:
    """What an attempt began from. It is on disk so that its edits can be saved after a crash."""

    attempt: int
    message: str
    parent: str
    start: str
    """The tree that was checked out."""
    prepared: str
    """The tree after set-up."""
    never: Sequence[str] = ()
    """Files and folders that no change may add."""


class Worktree:
    def __init__(
        self, clone: Clone, path: Path, index: Path | None = None, files: Path | None = None
    ) -> None:
        self.clone = clone
        self.path = path
        self.files = files or path / "files"
        self.scratch = path / "scratch"
        self.private = path / "private"
        self._index = index or path / "index"
        self._baseline = path / "baseline.json"
        git = replace(clone.git, folder=self.files)
        self._git = git.with_variables(GIT_WORK_TREE=self.files, GIT_INDEX_FILE=self._index)

    def check_out(self, commit: str, branch: str, keep: Sequence[str] | None = ()) -> None:
        """Make the files those of a commit. Of the rest, `keep` stays; None keeps all ignored."""
        shown = refs.current(self.clone)
        try:
            self._reset(commit, branch, keep, shown)
        except (WorkspaceError, OSError):
            # The last task may have left anything behind, so try once from nothing.
            remove(self.path)
            self._reset(commit, branch, keep, shown)

    def fill_submodules(self, commit: str, source: Source) -> None:
        """After `check_out`. Each is recycled like the files around it."""
        for path, pinned, inner in self._submodules(commit):
            if source.obtain(path, pinned):
                inner._reset_files(pinned, "pinned", (), {})
                inner.fill_submodules(pinned, source.within(path))
            else:
                remove(inner._index)
                remove(inner.files)
                inner.files.mkdir()

    def begin(
        self,
        attempt: int,
        message: str,
        parent: str,
        start: str,
        *,
        set_up: bool,
        never: Sequence[str] = (),
    ) -> None:
        """From here on, what changes among the files is this attempt's work."""
        tree = self.clone.tree_of(start)
        if set_up:
            for inner in self._filled_submodules(start):
                inner._forget_inner_repositories(inner._entries())
                inner._git("add", "--update")
        prepared = self._snapshot() if set_up else tree
        baseline = Baseline(attempt, message, parent, tree, prepared, list(map(normpath, never)))
        partial = self._baseline.with_suffix(".partial")
        partial.write_text(json.dumps(asdict(baseline)))
        partial.rename(self._baseline)

    def baseline(self, attempt: int) -> Baseline | None:
        if not self._baseline.exists():
            return None
        found = Baseline(**json.loads(self._baseline.read_text()))
        return found if found.attempt == attempt else None

    def final_tree(self, baseline: Baseline) -> str:
        """The files as they are now, less what set-up wrote and the coder left alone."""
        tree = self._snapshot(dissolving=True)
        self._refuse_edited_submodules(baseline.start, tree)
        if baseline.never:
            folders = tuple(f"{path}/" for path in baseline.never)
            changed = trees.differences(self.clone, baseline.start, tree).items()
            barred = {p: None for p, old in changed if not old and f"{p}/".startswith(folders)}
            tree = trees.edited(self.clone, tree, barred) if barred else tree
        if baseline.prepared == baseline.start:
            return tree
        by_set_up = trees.differences(self.clone, baseline.start, baseline.prepared)
        by_coder = trees.differences(self.clone, baseline.prepared, tree)
        undone = {path: entry for path, entry in by_set_up.items() if path not in by_coder}
        return trees.edited(self.clone, tree, undone)

    def save(self, attempt: int) -> SavedCommit | None:
        """Commit an unfinished attempt's edits, if it made any. They are unscanned: no push."""
        baseline = self.baseline(attempt)
        if baseline is None:
            return None
        # The index's writer may have been killed with it locked, or be replaced and still writing.
        with TemporaryDirectory(dir=self.path) as private:
            index = Path(shutil.copy2(self._index, private))
            tree = Worktree(self.clone, self.path, index).final_tree(baseline)
        if tree == baseline.start:
            return None
        return self.clone.bundled(self.clone.commit(tree, baseline.parent, baseline.message))

    def set_aside(self, folder: Path) -> Path:
        """Move files that could not be committed out of the way of the next task."""
        folder.mkdir(exist_ok=True)
        return self.files.rename(mkdtemp(prefix=f"{self.path.name}-", dir=folder))

    def _submodules(self, commit: str) -> Iterator[tuple[str, str, "Worktree"]]:
        if not (self.files / ".gitmodules").exists():
            return
        for found in submodules_of(self.clone, commit):
            files = self.files / found.path
            if files.resolve() == self.files.resolve() / found.path:  # no link leads elsewhere
                index = self.path / f"index-{hashlib.sha256(os.fsencode(files)).hexdigest()[:16]}"
                yield found.path, found.commit, Worktree(self.clone, self.path, index, files)

    def _filled_submodules(self, commit: str) -> Iterator["Worktree"]:
        for _, pinned, inner in self._submodules(commit):
            if inner._index.exists() and (inner.files / ".git").exists():
                yield inner
                yield from inner._filled_submodules(pinned)

    def _refuse_edited_submodules(self, start: str, end: str) -> None:
        """A commit holds only a submodule's id, so edits in one would be dropped in silence."""
        unmoved = {(path, pinned) for path, pinned, _ in self._submodules(start)}
        for path, pinned, inner in self._submodules(end):
            if not inner._index.exists():
                continue
            if (path, pinned) not in unmoved:
                if (inner.files / ".git" / "COMMIT_EDITMSG").exists():
                    raise WorkspaceError(
                        f"a commit was made in the submodule {path}, where Rota can't push"
                    )
            else:
                inner._git("update-index", "-q", "--ignore-submodules", "--refresh")
                if edited := inner._git("diff-files", "--name-only", "--ignore-submodules"):
                    first = edited.partition("\n")[0]
                    raise WorkspaceError(
                        f"{first} was edited in the submodule {path}, where Rota can't commit"
                    )
                inner._refuse_edited_submodules(pinned, pinned)

    def _snapshot(self, *, dissolving: bool = False) -> str:
        self._check_in_place()
        entries = self._entries()
        while dissolving and self._dissolve_new_repositories(entries):
            entries = self._entries()
        self._forget_inner_repositories(entries)
        self._git("add", "--all", "--no-warn-embedded-repo")
        return self._git("write-tree")

    def _entries(self) -> list[str]:
        return self._git("ls-files", "--stage", "--others", "--exclude-standard", "-z").split("\0")

    def _dissolve_new_repositories(self, entries: list[str]) -> bool:
        """Scaffolding tools run `git init`. git would commit such a folder's id, not its files."""
        found = {entry.removesuffix("/") for entry in entries if entry.endswith("/")}
        if found:
            words = ["config", "-z", "--file=.gitmodules", "--get-regexp", r"\.path$"]
            declared = os.fsdecode(self._git.run(*words, allowed=(0, 1, 128)).stdout)
            found -= {entry.partition("\n")[2] for entry in declared.split("\0")}
        repositories = [self.files / path / ".git" for path in found]
        existed = any(map(os.path.lexists, repositories))
        for repository in repositories:
            remove(repository)
        return existed

    def _forget_inner_repositories(self, entries: list[str]) -> None:
        """git runs `git status` in those it knows, and with it any filter in their config.

        Of one that it finds anew, it only reads the HEAD.
        """
        links = [entry.partition("\t")[2] for entry in entries if _GITLINK.match(entry)]
        if filled := [path for path in links if os.path.lexists(self.files / path / ".git")]:
            self._git("update-index", "--force-remove", "--", *filled)

    def _check_in_place(self) -> None:
        if self.files.is_symlink() or not self.files.is_dir():
            raise WorkspaceError(f"the worktree {self.files} is no longer a folder")

    def _reset(
        self, commit: str, branch: str, keep: Sequence[str] | None, shown: Mapping[str, str]
    ) -> None:
        self.files.mkdir(parents=True, exist_ok=True)
        self._check_in_place()
        for stale in (self._baseline, self.scratch, self.private):
            remove(stale)
        self.scratch.mkdir()
        self._reset_files(commit, branch, keep, shown)

    def _reset_files(
        self, commit: str, branch: str, keep: Sequence[str] | None, shown: Mapping[str, str]
    ) -> None:
        remove(self.files / ".git")
        self._git.run("read-tree", "--reset", "-u", commit, remote=True)  # LFS may download
        ignored = [] if keep is None else ["-x", *(f"--exclude=/{path}" for path in keep)]
        self._git("clean", "-ffdq", *ignored)
        throwaway.lay_out(self.files / ".git", self.clone, commit, branch, self._index, shown)


_GITLINK = re.compile(r"160000 \w+ \d\t")
