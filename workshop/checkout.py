"""The user's own working copy of the repository, which Rota only ever reads."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from lifecycle.settings.schema import Settings
from workshop.git.command import Git

_ENVIRONMENT_NAMES = (".venv", "venv", "env", ".env")
_MAKES_AN_ENVIRONMENT = re.compile(
    r"-m\s*venv\b|\bvirtualenv\s|\b(uv|poetry|pdm|pipenv|rye|hatch)\s+(\S+\s+)*?"
    r"(sync|install|venv|run|env)\b"
)
_INSTALL_METADATA = re.compile(r"(^|/)((_|__)?version(__)?\.py|[^/]+\.egg-info)$")


@dataclass(frozen=True)
class Checkout:
    path: Path

    @classmethod
    def of(cls, settings: Settings) -> "Checkout | None":
        """None if there is none on this node."""
        path = Path(settings.project.checkout or settings.project.repo)
        return cls(path.resolve()) if path.is_absolute() and (path / ".git").exists() else None

    @cached_property
    def git_folder(self) -> Path:
        """Holds the config. It is elsewhere for a linked worktree or a separate git folder."""
        if (self.path / ".git").is_dir():
            return self.path / ".git"
        return Path(Git(self.path)("rev-parse", "--path-format=absolute", "--git-common-dir"))

    @cached_property
    def with_siblings(self) -> list["Checkout"]:
        """This one, then the repository's other worktrees, less those that lie in another."""
        if not (self.git_folder / "worktrees").exists():
            return [self]
        lines = Git(self.path)("worktree", "list", "--porcelain", "-z").split("\0")
        listed = [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")]
        paths = {Path(path).resolve() for path in listed if Path(path, ".git").exists()}
        others = [path for path in paths - {self.path} if paths.isdisjoint(path.parents)]
        return [self, *map(Checkout, sorted(others))]

    def tracks(self, relative: str) -> bool:
        """Whether git has this file, or any file in this folder."""
        return f"\0{relative}\0" in self._tracked or f"\0{relative}/" in self._tracked

    def has_branch(self, name: str) -> bool:
        words = ["show-ref", "--verify", "--quiet", f"refs/heads/{name}"]
        return Git(self.path).run(*words, allowed=(0, 1)).code == 0

    def ignores(self, relative: str) -> bool:
        return Git(self.path).run("check-ignore", "-q", f"./{relative}", allowed=(0, 1)).code == 0

    def ignored(self) -> list[str]:
        """A folder that is ignored as a whole stands for its files."""
        words = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
        return [path.removesuffix("/") for path in Git(self.path)(*words).split("\0") if path]

    def environments(self, folder: str) -> list[Path]:
        """The virtual environments in a folder and in those above it."""
        places = (self.path / place for place in (Path(folder), *Path(folder).parents))
        candidates = (place / name for place in places for name in _ENVIRONMENT_NAMES)
        return [path for path in candidates if (path / "pyvenv.cfg").exists()]

    def install_metadata(self) -> list[str]:
        """What an editable install wrote among the sources, and a package needs to be imported."""
        return list(filter(_INSTALL_METADATA.search, self.ignored()))

    def extensions(self) -> list[str]:
        """What an editable install compiled among the sources."""
        built = [Path(path) for path in self.ignored() if path.endswith(".so")]
        return [str(p) for p in built if not p.parent.parts or self.tracks(str(p.parent))]

    def lends(self, path: Path, guessed: bool, settings: Settings) -> bool:
        """Whether a sandbox may show this path of the checkout among a task's files.

        A folder that is only `guessed` to be needed, such as `bin`, may hold the user's build.
        """
        relative = path.relative_to(self.path)
        wholes = (relative, *relative.parents[:-1])
        if any(self._is_built_by_tasks(whole, settings) for whole in wholes):
            return False
        if guessed and path.is_dir() and not any(_holds_tools(self.path / w) for w in wholes):
            return False
        return not self.tracks(str(relative))

    def _is_built_by_tasks(self, relative: Path, settings: Settings) -> bool:
        if any(fnmatchcase(str(relative), kept) for kept in settings.kept_paths):
            return True
        if relative.name == "node_modules":
            return bool(settings.workspace.commands)
        is_environment = (self.path / relative / "pyvenv.cfg").exists()
        return is_environment and builds_an_environment(settings)

    @cached_property
    def _tracked(self) -> str:
        return "\0" + Git(self.path)("ls-files", "-z")


def _holds_tools(folder: Path) -> bool:
    named = folder.name.startswith(".") or folder.name == "node_modules"
    return named or any((folder / mark).exists() for mark in ("pyvenv.cfg", "conda-meta"))


def builds_an_environment(settings: Settings) -> bool:
    """Whether set-up is one of the usual commands that make a Python environment."""
    return any(map(_MAKES_AN_ENVIRONMENT.search, settings.workspace.commands))
