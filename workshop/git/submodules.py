"""Submodules. Their objects live in the node's clone, and their addresses come from the base.

A task's own `.gitmodules` is never fetched from: a coder could name there any repository that the
user's credentials open.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from workshop.errors import WorkspaceError
from workshop.git.clone import Clone
from workshop.git.remote import Remote

_FETCHED = "refs/submodules/"


@dataclass(frozen=True)
class Submodule:
    name: str
    path: str
    url: str
    commit: str


def submodules_of(clone: Clone, commit: str) -> Iterator[Submodule]:
    """Those that `git submodule update --init` would fill."""
    words = ["config", "-z", "--list", f"--blob={commit}:.gitmodules"]
    listed = clone.git(*words, allowed=(0, 1, 128))
    config = dict(entry.partition("\n")[::2] for entry in listed.split("\0"))
    names = {
        path: key.removeprefix("submodule.").removesuffix(".path")
        for key, path in config.items()
        if key.endswith(".path")
    }
    if not names:
        return
    for entry in clone.git("ls-tree", "-r", "-d", "-z", commit).split("\0"):
        details, _, path = entry.partition("\t")
        if details.startswith("160000") and (name := names.get(path)):
            url, update = (config.get(f"submodule.{name}.{key}", "") for key in ("url", "update"))
            if url and update != "none":
                yield Submodule(name, path, url, details.split()[2])


@dataclass(frozen=True)
class Source:
    """Where the submodules of one repository come from. Nothing is asked until one is missing."""

    clone: Clone
    trusted: Callable[[], "Superproject | None"]

    @classmethod
    def of_base(cls, clone: Clone, base: str) -> "Source":
        def trusted() -> Superproject:
            url, path = clone.remote.url, clone.remote.local_path
            if not (path and (path / ".git").is_dir()):
                return Superproject(clone.fetch(base, "base"), url, None)
            git = replace(clone.git, folder=path).with_variables(GIT_DIR=path / ".git")
            origin = git("config", "remote.origin.url", allowed=(0, 1)).strip()
            return Superproject(clone.fetch(base, "base"), origin or url, path / ".git")

        return cls(clone, trusted)

    def obtain(self, path: str, commit: str) -> bool:
        """False if the base has no such submodule."""
        marker = _FETCHED + commit
        if self.clone.git.run("show-ref", "-q", "--verify", marker, allowed=(0, 1)).code == 0:
            return True
        if path not in self._known:
            return False
        known, failure = self._known[path], None
        for url in map(str, filter(None, [known.git_folder, known.url])):
            try:
                Remote(url, self.clone.git).fetch_commit(commit, marker)
                return True
            except WorkspaceError as error:
                failure = error
        assert failure
        raise type(failure)(f"can't get commit {commit[:12]} of the submodule {path}: {failure}")

    def within(self, path: str) -> "Source":
        def trusted() -> Superproject | None:
            known = self._known.get(path)
            return known if known and self.obtain(path, known.commit) else None

        return Source(self.clone, trusted)

    @cached_property
    def _known(self) -> dict[str, "Superproject"]:
        parent = self.trusted()
        if parent is None:
            return {}
        return {sub.path: parent.child(sub) for sub in submodules_of(self.clone, parent.commit)}


@dataclass(frozen=True)
class Superproject:
    commit: str
    url: str
    git_folder: Path | None
    """In the user's checkout. It needs no network, and has the commits that were never pushed."""

    def child(self, submodule: Submodule) -> "Superproject":
        own = self.git_folder and self.git_folder / "modules" / submodule.name
        usable = own and own.is_dir() and ".." not in own.parts
        url = resolve_url(submodule.url, self.url)
        return Superproject(submodule.commit, url, own if usable else None)


def resolve_url(url: str, parent: str) -> str:
    """A submodule's URL may be relative to its superproject's, also to one like `host:path`."""
    if not url.startswith(("./", "../")):
        return url
    parent += "" if parent.endswith("/") else "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            parent = parent[: max(parent.rfind("/", 0, -1), parent.rfind(":", 0, -1)) + 1]
    return parent + url
