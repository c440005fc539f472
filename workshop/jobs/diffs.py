"""A task's change as a patch, for a person to read."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lifecycle.gates.proof import Gap
from lifecycle.task.change import FileChange, SavedCommit
from lifecycle.task.evidence import Evidence
from lifecycle.task.review import Diff, DiffFile
from lifecycle.text import plain
from workshop.errors import WorkspaceError
from workshop.git import attributes, changes
from workshop.git.clone import Clone
from workshop.git.lines import renumbering
from workshop.workspace import Workspace

MAX_DIFF_BYTES = 2 * 1024 * 1024
_LARGE_LINES = 500
_LARGE_BYTES = 100_000
_MOST_OPEN_LINES = 3000
_MOST_OPEN_FILES = 40
_MARK = "?"
_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))?")
_GENERATED = re.compile(
    r"([.-]lock(\.json|\.yaml)?|(^|/)go\.sum|shrinkwrap\.json|\.min\.(js|css)|\.(js|css)\.map)$"
)
_UNSEEN = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)


def diff_of(
    workspace: Workspace, work: SavedCommit, branch: str, evidence: Evidence | None = None
) -> str:
    """With the evidence, a margin marks the lines that no test needs. That is then no patch."""
    clone = _holding(workspace, work, branch)
    patch = plain(_patch(clone, work.commit, "--stat"))
    if not (gaps := _gaps(clone, work.commit, evidence)):
        return patch
    return "\n".join(
        [f"{_MARK} marks a line that no test is known to need.", *_marked(patch, gaps)]
    )


def is_cut(diff: str) -> bool:
    """No line of a patch starts as that note does."""
    return diff.rstrip().rpartition("\n")[2].startswith("[rota: ")


def files_of(
    workspace: Workspace,
    work: SavedCommit,
    branch: str,
    path: str | None,
    evidence: Evidence | None = None,
) -> Diff:
    """Every file with its true counts, and the patches of the ordinary ones. Or just this file."""
    clone = _holding(workspace, work, branch)
    listed = changes.line_counts(clone, work.commit)
    files = [file for file in listed if path in (None, _visible(file.path))]
    # The parent's attributes, so that no change can fold itself away.
    with attributes.merging_into(clone, clone.parent_of(work.commit)) as git:
        marks = attributes.values(git, "linguist-generated", [file.path for file in files])
    shown, room, files_left = [], _MOST_OPEN_LINES, _MOST_OPEN_FILES
    gaps = _gaps(clone, work.commit, evidence)
    for file in files:
        is_named_so = bool(_GENERATED.search(file.path))
        generated = marks[file.path] in ("set", "true") if file.path in marks else is_named_so
        lines, patch = (file.added or 0) + (file.removed or 0), None
        is_ordinary = file.added is not None and not generated and lines <= min(room, _LARGE_LINES)
        if path or (files_left and is_ordinary):
            patch = _patch_of(clone, work.commit, file)
            room, files_left = room - lines, files_left - 1
            patch = patch if path or len(patch) <= _LARGE_BYTES else None
        old = file.renamed_from and _visible(file.renamed_from)
        name, own = _visible(file.path), tuple(gaps.get(file.path, ()))
        shown.append(DiffFile(name, file.added, file.removed, old, generated, patch, own))
    return Diff(work.commit, tuple(shown))


def _gaps(clone: Clone, commit: str, evidence: Evidence | None) -> dict[str, list[Gap]]:
    """By file. A change that landed on a newer tip has its lines elsewhere than the gates saw."""
    if not (evidence and evidence.proof and evidence.proof.gaps and clone.has(evidence.commit)):
        return {}
    gaps, found = evidence.proof.gaps, {}
    for path in {gap.path for gap in gaps}:
        moved = renumbering(clone, evidence.commit, commit, path)
        found[path] = [
            replace(gap, first=moved(gap.first), last=moved(gap.last))
            for gap in gaps
            if gap.path == path
        ]
    return found


def _marked(patch: str, gaps: Mapping[str, Sequence[Gap]]) -> Iterator[str]:
    """A removed line counts as the one that follows it."""
    own: Sequence[Gap] = ()
    number = None
    for line in patch.split("\n"):
        if line.startswith("diff --git "):
            own, number = next((gaps[p] for p in gaps if line.endswith(f" b/{p}")), ()), None
        elif hunk := _HUNK.match(line):
            number = int(hunk[1]) + (hunk[2] == "0")
        is_marked = (
            number is not None
            and line.startswith(("+", "-"))
            and any(not gap.first or gap.first <= number <= gap.last for gap in own)
        )
        yield f"{_MARK if is_marked else ' '} {line}"
        if number is not None and line.startswith(("+", " ")):
            number += 1


def _holding(workspace: Workspace, work: SavedCommit, branch: str) -> Clone:
    clone = workspace.clone
    if not clone.path.exists() or not clone.has(work.commit):
        workspace.target_tip()
        try:
            workspace.retry_outages(lambda: clone.obtain(work, branch))
        except WorkspaceError:
            base = workspace.settings.project.base  # the target may have been deleted
            workspace.retry_outages(lambda: clone.fetch(base, "base"))
            if not clone.has(work.commit):
                raise
    return clone


def _patch_of(clone: Clone, commit: str, file: FileChange) -> str:
    own = [f":(literal){path}" for path in (file.path, file.renamed_from) if path]
    only = own if file.renamed_from else [*own, f":(exclude,literal){file.path}/"]
    # To git, one NUL makes a source file binary.
    text = _patch(clone, commit, "--text", "--", *only)
    if file.added is None and (text.count("\0") + text.count("\ufffd")) * 20 > len(text):
        return _patch(clone, commit, "--", *only)
    lines = [line for line in text.partition("\n@@")[2].split("\n")[1:] if line[:1] in ("+", "-")]
    is_all_crlf = all(line.endswith("\r") for line in lines)
    return _visible(text.replace("\r\n", "\n") if is_all_crlf else text)


def _patch(clone: Clone, commit: str, *more: str) -> str:
    patch = clone.git.run("-c", "core.quotePath=false", *changes.DIFF, "-p", commit, *more).stdout
    text = patch[:MAX_DIFF_BYTES].decode(errors="replace")
    if len(patch) > MAX_DIFF_BYTES:
        return f"{text}\n[rota: {len(patch) - MAX_DIFF_BYTES} more bytes are not shown]\n"
    return text


def _visible(text: str) -> str:
    """Characters that would hide code from its reviewer, or reorder it, are spelled out."""
    return _UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)
