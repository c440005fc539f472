"""Carrying a change from one commit to another, in the object store alone."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from lifecycle.text import clip, plain
from workshop.errors import WorkspaceError
from workshop.git import attributes
from workshop.git.clone import Clone
from workshop.git.command import Git

_BASE, _OURS, _THEIRS = 1, 2, 3
_MOST_ARGUMENTS = 400


@dataclass(frozen=True)
class Entry:
    mode: str
    oid: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")

    @property
    def is_submodule(self) -> bool:
        return self.mode == "160000"


@dataclass(frozen=True)
class Difference:
    old: Entry | None
    new: Entry | None


@dataclass(frozen=True)
class Replayed:
    tree: str
    """The tip with the clean part of the change. It holds no conflict markers."""
    conflicts: tuple[str, ...] = ()


def empty(clone: Clone) -> str:
    return clone.git("mktree", stdin=b"")


def replay(clone: Clone, commit: str, onto: str) -> Replayed:
    """Apply one commit's change to another commit, as a cherry-pick would."""
    if not clone.parents_of(commit):  # a first commit, as of a flattened history, adds all it has
        nothing = clone.commit(empty(clone), commit, "nothing")
        commit = clone.commit(clone.tree_of(commit), nothing, "the first commit")
    parent = clone.parent_of(commit)
    if parent == onto:
        return Replayed(clone.tree_of(commit))
    # A stand-in for the tip makes the parent the merge base, even if history was rewritten.
    ours = clone.commit(f"{onto}^{{tree}}", parent, "the tip")
    return _merged(clone, ours, commit, onto, parent)


def merge(clone: Clone, ours: str, theirs: str) -> Replayed:
    """Merge two commits, as `git merge` would in a checkout of the first."""
    return _merged(clone, ours, theirs, ours, ours)


def _merged(clone: Clone, ours: str, theirs: str, tip: str, compared_with: str) -> Replayed:
    with attributes.merging_into(clone, tip) as git:
        words = ["merge-tree", "--write-tree", "-z", "--no-messages", ours, theirs]
        result = git.run(*words, allowed=(0, 1))
        tree, *records = filter(None, os.fsdecode(result.stdout).split("\0"))
        if result.code == 0:
            return Replayed(tree)
        stages: defaultdict[str, dict[int, Entry]] = defaultdict(dict)
        for record in records:
            details, _, path = record.partition("\t")
            mode, oid, stage = details.split()
            stages[path][int(stage)] = Entry(mode, oid)
        drivers = attributes.values(git, "merge", stages)
    if not stages or any(path.endswith((f"~{ours}", f"~{theirs}")) for path in stages):
        # A file against a folder, or renamed folders: no part can be trusted alone.
        return Replayed(clone.tree_of(tip), tuple(differences(clone, compared_with, theirs)))
    whole = {path for path, driver in drivers.items() if driver not in ("set", "text")}
    resolved = {
        path: sides.get(_OURS) if path in whole else _clean_part(clone, sides)
        for path, sides in stages.items()
    }
    return Replayed(edited(clone, tree, resolved), tuple(stages))


def left_over(clone: Clone, commit: str, replayed: Replayed) -> str:
    """For a coder: the part of its change that could not be applied."""
    words = ["diff-tree", "-p", "--no-commit-id", commit, "--", *replayed.conflicts[:200]]
    patch = clone.git.with_variables(GIT_LITERAL_PATHSPECS="1").run(*words).stdout
    return plain(
        "The target has moved on. What applied cleanly is already in the worktree. In the files "
        "below, the parts that conflict were left out: make those changes again. This was your "
        f"whole change to them:\n\n{clip(patch.decode(errors='replace'), 30_000)}"
    )


def differences(clone: Clone, old: str, new: str) -> dict[str, Entry | None]:
    """Each path that differs, with what the old tree has there."""
    return {path: difference.new for path, difference in compared(clone, new, old).items()}


def digest(files: Mapping[str, Entry | None]) -> str:
    return hashlib.sha256(ascii(sorted(files.items())).encode()).hexdigest()[:32]


def compared(clone: Clone, old: str, new: str) -> dict[str, Difference]:
    both = [clone.as_tree(old), clone.as_tree(new)]
    raw = clone.ask("diff-tree", "-r", "-z", "--no-renames", about=both)
    return parse_differences(os.fsdecode(raw))


def parse_differences(raw: str) -> dict[str, Difference]:
    fields = raw.split("\0")
    found = {}
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old, new, _ = details.lstrip(":").split()
        found[path] = Difference(
            Entry(old_mode, old) if int(old_mode) else None,
            Entry(new_mode, new) if int(new_mode) else None,
        )
    return found


def entries(clone: Clone, commit: str, paths: Sequence[str] | None = None) -> dict[str, Entry]:
    """The commit's regular files, or those of them among these paths."""
    if paths is None or len(paths) > _MOST_ARGUMENTS:
        listing = os.fsdecode(clone.ask("ls-tree", "-r", "-z", about=[commit]))
    else:
        git = clone.git.with_variables(GIT_LITERAL_PATHSPECS="1")
        listing = git("ls-tree", "-z", commit, "--", *paths) if paths else ""
    found, wanted = {}, None if paths is None else set(paths)
    for record in filter(None, listing.split("\0")):
        details, _, path = record.partition("\t")
        if details.startswith("100") and (wanted is None or path in wanted):
            found[path] = Entry(details[:6], details.rpartition(" ")[2])
    return found


def stored(clone: Clone, content: bytes, mode: str) -> Entry:
    return Entry(mode, clone.git("hash-object", "-w", "--stdin", stdin=content))


def edited(clone: Clone, tree: str, entries: Mapping[str, Entry | None]) -> str:
    """The tree with these paths replaced, or for None, removed."""
    if not entries:
        return tree
    with TemporaryDirectory() as scratch:
        git = clone.git.with_variables(GIT_INDEX_FILE=Path(scratch, "index"))
        git("read-tree", tree)
        update_index(git, entries, like=tree)
        return git("write-tree")


def update_index(git: Git, entries: Mapping[str, Entry | None], like: str) -> None:
    """`like` is any object's id, since their length depends on the repository."""
    removal = Entry("0", "0" * len(like))
    records = [
        f"{(e or removal).mode} {(e or removal).oid}\t{path}\0" for path, e in entries.items()
    ]
    git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(records)))


def _clean_part(clone: Clone, sides: Mapping[int, Entry]) -> Entry | None:
    """Merge a file hunk by hunk, keeping the tip's side of each hunk that conflicts."""
    if len(sides) < 3 or not all(side.is_file for side in sides.values()):
        return sides.get(_OURS)
    with TemporaryDirectory() as scratch:
        files = {stage: Path(scratch, str(stage)) for stage in (_OURS, _BASE, _THEIRS)}
        for stage, file in files.items():
            file.write_bytes(clone.git.blob(sides[stage].oid))
        merged = clone.git.run("merge-file", "-p", "--ours", *files.values(), allowed=(0, 255))
    if merged.code:  # a binary file
        return sides[_OURS]
    return stored(clone, merged.stdout, sides[_OURS].mode)


def adds_nothing(clone: Clone, commit: str, onto: str, *, whole: bool = False) -> bool:
    """Whether the other commit has all of this one's change, or with `whole`, of its history."""
    with suppress(WorkspaceError):  # they may share no history
        merged = merge(clone, onto, commit) if whole else replay(clone, commit, onto)
        return not merged.conflicts and merged.tree == clone.tree_of(onto)
    return False
