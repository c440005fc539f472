"""Other checkouts of the same repository, which agents and their helpers make to work in."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from workshop.git.clone import Clone

_LINKED = re.compile(rb"gitdir: .*/worktrees/[^/]+\s*")
_ID = re.compile(rb"\b(?:[0-9a-f]{40}|[0-9a-f]{64})\b")
_NAME_COMMITS = ("HEAD", "FETCH_HEAD", "logs/HEAD", "packed-refs")
_MOST_BYTES = 1 << 16


def is_checkout_of(clone: Clone, folder: Path) -> bool:
    """A linked worktree, or a repository that shares a commit with ours.

    No git runs in it: its config is the coder's, and its paths may hold only in the sandbox.
    """
    marker = folder / ".git"
    if _LINKED.fullmatch(_start_of([marker])):
        return True
    ids = set(_ID.findall(_start_of(marker / name for name in _NAME_COMMITS)))
    kinds = ids and clone.git("cat-file", "--batch-check=%(objecttype)", stdin=b"\n".join(ids))
    return "commit" in (kinds or "").split("\n")


def _start_of(files: Iterable[Path]) -> bytes:
    parts = []
    for file in filter(Path.is_file, files):
        with suppress(OSError), file.open("rb") as stream:
            parts.append(stream.read(_MOST_BYTES))
    return b"\n".join(parts)
