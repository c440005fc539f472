"""What `.gitattributes` asks for, and whether git on this node can do it."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from workshop.git.clone import Clone
from workshop.git.command import Git

FILE = ".gitattributes"
EVERY_FILE = f":(glob)**/{FILE}"
_EMPTY_TREES = {
    40: "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    64: "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_OWN_MERGE_DRIVERS = {"text", "binary", "union"}
_COMMANDS = {"filter": "clean|process", "merge": "driver"}


def values(git: Git, name: str, paths: Iterable[str], *options: str) -> dict[str, str]:
    """Of each path that has this attribute: "set", "unset" or its value."""
    asked = os.fsencode("".join(f"{path}\0" for path in paths))
    fields = git("check-attr", *options, "-z", "--stdin", name, stdin=asked).split("\0")
    pairs = zip(fields[::3], fields[2::3], strict=False)
    return {path: value for path, value in pairs if value != "unspecified"}


def named(text: str, kind: str) -> set[str]:
    """The filters, or the merge drivers, that the text of an attributes file names."""
    rules = " ".join(line for line in text.split("\n") if not line.lstrip().startswith("#"))
    return set(re.findall(rf"\s{kind}=(\S+)", rules))


def lacking(git: Git, kind: str, names: Iterable[str]) -> set[str]:
    """Those of these filters, or merge drivers, that no configuration of this git defines."""
    wanted = set(names) - {"set", "unset"} - (_OWN_MERGE_DRIVERS if kind == "merge" else set())
    if not wanted:
        return wanted
    words = ["config", "--name-only", "--get-regexp", rf"^{kind}\..*\.({_COMMANDS[kind]})$", "."]
    keys = git(*words, allowed=(0, 1)).split("\n")
    return wanted - {key.partition(".")[2].rpartition(".")[0] for key in keys}


def private_file(clone: Clone) -> Path | None:
    """The attributes that only the user's checkout has."""
    checkout = clone.remote.local_path
    if not (checkout and (checkout / ".git").exists()):
        return None
    file = checkout / ".git" / "info" / "attributes"
    if (checkout / ".git").is_file():  # a linked worktree, or a separate git folder
        file = checkout / Git(checkout)("rev-parse", "--git-path", "info/attributes")
    return file if file.is_file() else None


@contextmanager
def merging_into(clone: Clone, commit: str) -> Iterator[Git]:
    """A git that merges as it would in a checkout of this commit.

    In a bare clone git reads no attributes, so it is given a work tree that holds only those.
    Without a driver's definition it would merge as text, so one that always conflicts stands in.
    """
    words = ["diff-tree", "-r", "-z", _EMPTY_TREES[len(commit)], commit, "--", EVERY_FILE]
    fields = clone.git(*words).split("\0")
    drivers: set[str] = set()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, "files").resolve()
        folder.mkdir()
        for details, path in zip(fields[::2], fields[1::2], strict=False):
            _, mode, _, oid, _ = details.split()
            file = (folder / path).resolve()
            if mode.startswith("100") and file.is_relative_to(folder):
                text = clone.git.blob(oid)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text)
                drivers |= named(os.fsdecode(text), "merge")
        absent = {f"merge.{name}.driver": "false" for name in lacking(clone.git, "merge", drivers)}
        git = replace(clone.git, folder=folder).with_config(absent)
        yield git.with_variables(GIT_WORK_TREE=folder, GIT_INDEX_FILE=Path(scratch, "index"))
