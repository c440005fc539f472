"""What a commit adds: its lines, and its large files."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from lifecycle.task.change import FileChange
from workshop.git import trees
from workshop.git.clone import Clone

DIFF = ("diff-tree", "-r", "-M", "--no-commit-id", "--diff-merges=first-parent")
_HEADER = re.compile(rb"\n(?:diff --git |index (\w+)\.\.(\w+)|@@ -\S+ \+(\d+))")


@dataclass(frozen=True)
class ChangedFile:
    path: str
    blob: str
    added: dict[int, str]
    """Each run of added lines, by the number of its first in the new file."""

    def adds_any(self, rows: range) -> bool:
        return any(
            first < rows.stop and first + text.count("\n") >= rows.start
            for first, text in self.added.items()
        )


def larger_than(clone: Clone, commit: str, limit: int) -> dict[str, trees.Entry | None]:
    """The files with new content of over `limit` bytes, with what the parent has in their place."""
    changed = trees.compared(clone, clone.parent_of(commit), commit)
    known = {d.old.oid for d in changed.values() if d.old}
    new = {p: d.new.oid for p, d in changed.items() if d.new and d.new.is_file}
    asked = "".join(f"{oid}\n" for oid in new.values()).encode()
    sizes = clone.git("cat-file", "--batch-check=%(objectsize)", stdin=asked).split()
    return {
        path: changed[path].old
        for (path, oid), size in zip(new.items(), sizes, strict=True)
        if int(size) > limit and oid not in known
    }


def line_counts(clone: Clone, commit: str) -> Iterator[FileChange]:
    """A file that moved is one file, with only the lines that changed."""
    fields = iter(clone.git(*DIFF, "-z", "--numstat", commit).split("\0"))
    for record in filter(None, fields):
        *counts, path = record.split("\t", 2)
        added, removed = (None if count == "-" else int(count) for count in counts)
        old = None if path else next(fields)
        yield FileChange(path or next(fields), added, removed, old)


def changed_files(clone: Clone, commit: str) -> Iterator[ChangedFile]:
    """A file that only moved has no added lines. `--text`, so that no attribute hides one."""
    words = ["diff-tree", "-r", "-z", "-M", "--no-commit-id", "--raw", "-p", "-U0", "--text"]
    output = clone.ask(*words, "--full-index", "--diff-filter=d", about=[commit])
    listing, _, patch = output.partition(b"\0\0")
    added = _added_lines(patch)
    fields = iter(listing.split(b"\0") if listing else [])
    for details in fields:
        _, mode, old, new, change = details.decode().split()
        path = next(fields)
        if change.startswith("R"):
            path = next(fields)
        if mode != "160000" and (
            lines := added.get((old, new)) or added.get(("0" * len(new), new))
        ):
            yield ChangedFile(os.fsdecode(path), new, lines)


def _added_lines(patch: bytes) -> dict[tuple[str, str], dict[int, str]]:
    """Keyed by the old and new blob: paths are quoted in a patch, and ids are not."""
    found: dict[tuple[str, str], dict[int, str]] = {}
    runs: dict[int, str] = {}
    headers = list(_HEADER.finditer(patch))
    ends = [*(header.start() for header in headers[1:]), len(patch) - 1]
    for header, end in zip(headers, ends, strict=False):
        old, new, first = header.groups()
        if old:
            runs = found.setdefault((old.decode(), new.decode()), {})
        elif first and (start := patch.find(b"\n+", header.end(), end)) >= 0:
            text = patch[start + 2 : end].removesuffix(b"\n\\ No newline at end of file")
            runs[int(first)] = text.replace(b"\n+", b"\n").decode(errors="replace")
    return found
