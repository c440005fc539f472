"""A person's review of a change: its files, and comments on their lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from lifecycle.gates.proof import Gap
from lifecycle.task.change import FileChange
from lifecycle.task.feedback import Feedback, FeedbackKind

Side = Literal["old", "new"]

MOST_COMMENTS = 200
MOST_COMMENT_TEXT = 10_000
MOST_FINDINGS = 100_000
"""Characters in one request for changes, its comments included."""


@dataclass(frozen=True)
class DiffFile(FileChange):
    generated: bool = False
    patch: str | None = None
    """None if it is folded, being large or generated. It is then asked for by its path."""
    gaps: tuple[Gap, ...] = ()
    """Its parts that no test is known to need, by the line numbers of the commit on show."""


@dataclass(frozen=True)
class Diff:
    commit: str | None
    files: tuple[DiffFile, ...] = ()


@dataclass(frozen=True)
class Line:
    """A line of one commit's diff."""

    commit: str
    path: str
    number: int
    side: Side = "new"
    code: str = ""
    """What it says. Its number may be stale by the time that a coder reads the comment."""


@dataclass(frozen=True)
class Comment:
    id: int
    line: Line
    text: str
    sent: bool = False


def comments_in(feedback: Sequence[Feedback]) -> list[Comment]:
    taken = {number: each.kind for each in feedback for number in each.data.get("comments", ())}
    return [
        Comment(each.id, Line(**each.data["line"]), each.text, each.id in taken)
        for each in feedback
        if each.kind is FeedbackKind.COMMENT and taken.get(each.id) is not FeedbackKind.WITHDRAWAL
    ]


def request_for(text: str, comments: Sequence[Comment]) -> str:
    ordered = sorted(comments, key=lambda each: (each.line.path, each.line.number, each.id))
    return "\n\n".join(filter(None, [text, *map(_quoted, ordered)]))


def _quoted(comment: Comment) -> str:
    line = comment.line
    place = f"{line.path}:{line.number}{', a line that was removed' if line.side == 'old' else ''}"
    return "\n".join(filter(None, [place, line.code.strip() and f"> {line.code}", comment.text]))
