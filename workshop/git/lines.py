"""Finding a file's lines again in another commit."""

import re
from collections.abc import Callable

from workshop.git.clone import Clone

_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)


def renumbering(clone: Clone, old: str, new: str, path: str) -> Callable[[int], int]:
    """Gives the number in `new` of a line of `old`."""
    patch = clone.git.run("diff-tree", "-p", "-U0", "--text", old, new, "--", f":(literal){path}")
    hunks = [
        (int(start), int(removed or 1), int(added or 1))
        for start, removed, added in _HUNK.findall(patch.stdout)
    ]
    # A hunk that removes nothing names the line before it.
    return lambda line: (
        line
        + sum(added - removed for start, removed, added in hunks if start + max(removed, 1) <= line)
    )
