"""What is said about a task. It is only ever added to, and the rest is worked out from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

ROTA = "rota"
"""The author of what no person and no single actor said."""
REWORDED = "The task's text has changed since the work so far was done, so that work must follow."


class FeedbackKind(StrEnum):
    REQUEST = "request"
    """For a change. Its data may name the `follow_up` that is to make it."""
    HINT = "hint"
    """Every unblock is one, with or without words."""
    ANSWER = "answer"
    """Its data has the `question`."""
    DENIAL = "denial"
    APPROVAL = "approval"
    DONE = "done"
    EDIT = "edit"
    """Its data has the fields that changed, as they were before."""
    COMMENT = "comment"
    """On a `line`. It is a draft until other feedback lists it under `comments`."""
    WITHDRAWAL = "withdrawal"
    """Of such drafts."""
    FINDING = "finding"
    REFUSAL = "refusal"
    EXAMINATION = "examination"
    """Its data is where the task then stood with its examiner."""

    @property
    def asks_for_more(self) -> bool:
        """After such words, neither a check nor a plain revert shows that the task is done."""
        return self in (FeedbackKind.REQUEST, FeedbackKind.HINT)

    @property
    def is_for_coder(self) -> bool:
        """Its words go into every later prompt, as `workshop/prompts/feedback.md.jinja` says."""
        return self.asks_for_more or self in (FeedbackKind.ANSWER, FeedbackKind.DENIAL)


@dataclass(frozen=True)
class Feedback:
    kind: FeedbackKind
    text: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    id: int = 0


@dataclass(frozen=True)
class Answered:
    question: str
    answer: str


@dataclass(frozen=True)
class Refusal:
    """Work that was turned down does not land by being sent again as it was."""

    of: str
    """The tree that was turned down, or the digest of the change, whatever it is applied to."""
    findings: str
    under: str | None = None
    """The key of the gates' settings: other settings judge afresh. None holds under any."""
    lasting: bool = False
    """Whether it outlasts an unblock. A failed test doesn't: the machine may have been mended."""


def for_coder(feedback: Sequence[Feedback]) -> tuple[Feedback, ...]:
    """All that people have told the task's coders. Every prompt and review has it."""
    return tuple(
        e for e in feedback if e.kind.is_for_coder and e.text and "follow_up" not in e.data
    )


def latest_hint(feedback: Sequence[Feedback]) -> str:
    return next((e.text for e in reversed(feedback) if e.kind is FeedbackKind.HINT and e.text), "")


def open_findings(feedback: Sequence[Feedback], first: int | None) -> str:
    """Those that are still to fix, which begin with the one whose id is `first`."""
    found = (e.text for e in feedback if e.kind is FeedbackKind.FINDING and first and e.id >= first)
    return "\n\n".join(dict.fromkeys(found))


def refusals(feedback: Sequence[Feedback], settings_key: str) -> tuple[Refusal, ...]:
    """Those in force. After an unblock, or with another check, the same tree may pass."""
    found: list[Refusal] = []
    for each in feedback:
        if each.kind is FeedbackKind.REFUSAL:
            found.append(Refusal(findings=each.text, **each.data))
        elif each.kind is FeedbackKind.HINT or "check" in each.data:
            found = [refusal for refusal in found if refusal.lasting]
    return tuple(refusal for refusal in found if refusal.under in (None, settings_key))
