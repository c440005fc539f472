"""What a toolchain is recognised from, and what is made of it."""

import json
import os
import shlex
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from lifecycle.errors import BadInput
from lifecycle.gates.paths import matching
from rota.toolchains.runners import Runner
from workshop.coders.configuration import table
from workshop.git.command import Git

# A manifest in one of these is not of a part of the project.
_ASIDE = """
    .*/ _*/ test/ tests/ testdata/ test[-_]*/ spec/ e2e/ *[-_]e2e/ *fixture*/ *example/ *examples/
    example[-_]*/ sample/ samples/ demo/ demos/ playground*/ template/ templates/ *{{*/ doc/ docs/
    bench/ benches/ benchmark*/ fuzz/ vendor/ vendored/ third[-_]party/ 3rdparty/ extern/ external/
    deps/ node_modules/ bower_components/ site-packages/ dist/
""".split()  # noqa: SIM905


@dataclass(frozen=True)
class Guess:
    qa: str = ""
    setup: str = ""
    keep: tuple[str, ...] = ()
    programs: tuple[str, ...] = ()
    """What must be on PATH."""
    folder: str = ""
    runner: Runner | None = None
    """The same tests, with a report."""
    install: str = ""
    inputs: tuple[str, ...] = ()
    """Names of files, which match at any depth."""
    environments: tuple[str, ...] = ()
    """The virtual environments that install or set-up builds."""
    top: Path | None = None
    """The workspace that it is installed with."""
    runs_members: bool = False
    """Whether `qa` runs the tests of all that workspace."""


@dataclass(frozen=True)
class Folder:
    """A folder of the user's checkout."""

    root: Path
    path: Path
    committed: frozenset[str]
    """The base branch's files, from the root. A task sees no others."""
    commit: str

    @classmethod
    def of(cls, root: Path, path: Path, base: str) -> "Folder":
        commit = Git(root)("rev-parse", "--verify", f"refs/heads/{base}")
        listed = Git(root)("ls-tree", "-r", "-z", "--name-only", commit)
        return cls(root, path, frozenset(listed.split("\0")), commit)

    @property
    def name(self) -> str:
        return "" if self.path == self.root else self.path.relative_to(self.root).as_posix()

    def upward(self) -> Iterator["Folder"]:
        """This one, then each above it as far as the root."""
        paths = (self.path, *self.path.parents)
        return (replace(self, path=path) for path in paths if path.is_relative_to(self.root))

    def at(self, name: str) -> "Folder":
        """The one that has this name."""
        return replace(self, path=self.root / name)

    def below(self, manifests: Sequence[str]) -> list["Folder"]:
        """The project's parts that commit one of these files, each before those inside it."""
        found = matching([path for path in self.files() if "/" in path], manifests)
        names = {Path(path).parent for path in set(found).difference(matching(found, _ASIDE))}
        return [replace(self, path=self.path / name) for name in sorted(names)]

    def way_to(self, other: "Folder", name: str = ".") -> str:
        return os.path.relpath(other.path / name, self.path)

    def prefix_of(self, inner: "Folder") -> str:
        """What the paths of its files start with, quoted for the shell."""
        return "" if inner == self else shlex.quote(f"{self.way_to(inner)}/")

    def run_in(self, other: "Folder", command: str) -> str:
        return command if other == self else f"(cd {shlex.quote(self.way_to(other))} && {command})"

    def edit_each(self, name: str, script: str) -> str:
        """A command for an install, whose edits to its inputs reach no task."""
        root = shlex.quote(self.way_to(self.at("")))
        files = f"find {root} -name node_modules -prune -o -name {name} -type f"
        return f"{files} -exec sed -i -E {shlex.quote(script)} {{}} +"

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
        """As it is committed, if it is: the user's edits may hold their own passwords."""
        if self.commits(name):
            return _committed_text(self.root, f"{self.commit}:{PurePosixPath(self.name, name)}")
        file = self.path / name
        return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""

    def toml(self, name: str) -> dict[str, Any]:
        return self._parsed(name, tomllib.loads)

    def json(self, name: str) -> dict[str, Any]:
        return self._parsed(name, json.loads)

    def yaml(self, name: str) -> dict[str, Any]:
        return self._parsed(name, yaml.safe_load)

    def _parsed(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            found = parse(text) if (text := self.text(name)) else {}
        except (ValueError, yaml.YAMLError) as error:
            raise BadInput(f"{self.path / name} can't be read: {error}") from None
        return table(found)


@lru_cache(1024)
def _committed_text(root: Path, name: str) -> str:
    """Empty for a link that leads out of the commit."""
    words = ("cat-file", "--batch=%(objecttype)", "--follow-symlinks")
    kind, _, content = Git(root).run(*words, stdin=os.fsencode(name)).stdout.partition(b"\n")
    text = content[:-1].decode("utf-8-sig", errors="replace") if kind == b"blob" else ""
    return text.replace("\r\n", "\n")
