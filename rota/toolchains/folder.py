"""What a toolchain is recognised from, and what is made of it."""

import json
import os
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from lifecycle.errors import BadInput
from workshop.git.command import Git


@dataclass(frozen=True)
class Guess:
    qa: str = ""
    setup: str = ""
    keep: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    """What must be on PATH."""
    folder: str = ""
    report: str = ""
    """The JUnit files that QA writes."""
    left_out: Mapping[str, "Guess"] = field(default_factory=dict)
    """By language, the folder's other tests, which `qa` does not run."""


@dataclass(frozen=True)
class Folder:
    """A folder of the user's checkout."""

    root: Path
    path: Path
    committed: frozenset[str]
    """The base branch's files, from the root. A task sees no others."""

    @classmethod
    def of(cls, root: Path, path: Path, base: str) -> "Folder":
        listed = Git(root)("ls-tree", "-r", "-z", "--name-only", f"refs/heads/{base}")
        return cls(root, path, frozenset(listed.split("\0")))

    @property
    def name(self) -> str:
        return "" if self.path == self.root else self.path.relative_to(self.root).as_posix()

    def upward(self) -> Iterator["Folder"]:
        """This one, then each above it as far as the root."""
        paths = (self.path, *self.path.parents)
        return (replace(self, path=path) for path in paths if path.is_relative_to(self.root))

    def way_to(self, other: "Folder", name: str = ".") -> str:
        return os.path.relpath(other.path / name, self.path)

    def run_in(self, other: "Folder", command: str) -> str:
        return command if other == self else f"(cd {shlex.quote(self.way_to(other))} && {command})"

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def commits(self, name: str) -> bool:
        return str(PurePosixPath(self.name, name)) in self.committed

    def files(self) -> list[str]:
        prefix = f"{self.name}/" if self.name else ""
        return sorted(
            path.removeprefix(prefix) for path in self.committed if path.startswith(prefix)
        )

    def ignores(self, name: str) -> bool:
        """Whether a committed .gitignore does. The user's own rules don't reach Rota's clone."""
        found = Git(self.path).run("check-ignore", "-v", f"{name}/x", allowed=(0, 1, 128))
        return os.fsdecode(found.stdout).partition(":")[0] in self.committed - {""}

    def text(self, name: str) -> str:
        file = self.path / name
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""

    def toml(self, name: str) -> dict[str, Any]:
        return self._parsed(name, tomllib.loads)

    def json(self, name: str) -> dict[str, Any]:
        return self._parsed(name, json.loads)

    def _parsed(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            found = parse(text) if (text := self.text(name)) else {}
        except ValueError as error:
            raise BadInput(f"{self.path / name} can't be read: {error}") from None
        return table(found)


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys. Anything else that a manifest has there counts as empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
