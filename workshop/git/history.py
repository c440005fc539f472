"""Questions about history whose cost follows what lies between two commits, not all before them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from workshop.git.clone import COMMITTER, TRAILER, Clone

_MOST_COMMITS = 5000
# `git merge --squash` indents the messages that it quotes.
_TASK = re.compile(rf"^[ \t]*{TRAILER}: (.+?)\s*$", re.MULTILINE)
_PICKED = re.compile(r"^\(cherry picked from commit ([0-9a-f]+)\)$", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    commit: str
    is_merge: bool
    is_ours: bool
    """Whether Rota committed it, and nobody has amended or rebased it since."""
    authored: str
    """Who wrote it and when, which an amend, a rebase or a filter keeps."""
    subject: str
    tasks: frozenset[str]
    """Those that its message names."""
    paths: frozenset[str]
    picked_from: frozenset[str] = frozenset()
    """The commits of which its message calls it a copy."""

    @property
    def authored_at(self) -> float:
        return float(self.authored.split()[-1])


def present(clone: Clone, commits: Collection[str]) -> set[str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    lines = clone.git("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    return set(commits).intersection(lines)


def within(clone: Clone, tip: str, commits: Collection[str]) -> set[str]:
    """Those of the commits that are in the tip's history."""
    known = present(clone, commits) if commits else set()
    asked = "".join(f"{commit}\n" for commit in (*known, f"^{tip}")).encode()
    return (
        known.difference(clone.git("rev-list", "--stdin", stdin=asked).split()) if known else known
    )


def first_beyond(clone: Clone, tips: Collection[str], known: str) -> list[str]:
    """The oldest commits that lead to these tips, and not to the known one."""
    asked = "".join(f"{each}\n" for each in (*present(clone, tips), f"^{known}")).encode()
    lines = clone.git("rev-list", "--parents", "--stdin", stdin=asked).splitlines()
    parents = {commit: rest for commit, *rest in map(str.split, lines)}
    return [commit for commit, rest in parents.items() if parents.keys().isdisjoint(rest)]


def fork(clone: Clone, one: str, other: str) -> str | None:
    """None if they share no history, or one of them is not here."""
    return clone.git("merge-base", one, other, allowed=(0, 1, 128)) or None


def since(clone: Clone, tip: str, known: Collection[str]) -> list[Entry]:
    """The latest commits that lead to the tip and to none of the known ones, oldest first."""
    excluded = (f"^{commit}" for commit in present(clone, known))
    return _log(
        clone, [tip, *excluded], f"--max-count={_MOST_COMMITS}", "--topo-order", "--reverse"
    )


def has_own_changes(clone: Clone, entry: Entry) -> bool:
    """A merge has, if it differs from what git makes of its parents by itself."""
    if not entry.is_merge:
        return bool(entry.paths)
    plainly = ["--format=", "--no-show-signature", "--no-notes", "--no-ext-diff", "--no-textconv"]
    return bool(clone.git.run("show", *plainly, "--remerge-diff", entry.commit).stdout.strip())


def entries(clone: Clone, commits: Collection[str]) -> dict[str, Entry]:
    """Of those that are here."""
    known = present(clone, commits)
    return {entry.commit: entry for entry in _log(clone, known, "--no-walk")} if known else {}


def _log(clone: Clone, revisions: Collection[str], *options: str) -> list[Entry]:
    shape = ["-z", "--format=%x00%H%x00%P%x00%ae %at%x00%cn%x00%B", "--name-only", "--no-renames"]
    plainly = ["--no-show-signature", "--no-notes", "--diff-merges=first-parent", "--root"]
    asked = "".join(f"{revision}\n" for revision in revisions).encode()
    output = clone.git("log", *shape, *plainly, *options, "--stdin", stdin=asked)
    found = []
    for record in re.split(r"(?:^|\0)\0(?=[0-9a-f]{40,64}\0[0-9a-f ]*\0[^\0]* \d+\0)", output)[1:]:
        commit, parents, authored, committer, message, *paths = record.split("\0")
        names = frozenset(path.removeprefix("\n") for path in paths) - {""}
        subject, tasks = message.partition("\n")[0], frozenset(_TASK.findall(message))
        is_ours, picked = committer.startswith(COMMITTER), frozenset(_PICKED.findall(message))
        is_merge = " " in parents
        found.append(Entry(commit, is_merge, is_ours, authored, subject, tasks, names, picked))
    return found
