"""A forge's API in Rota's own terms. A host only translates: what to do is decided above it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto
from typing import Protocol

from workshop.forges.rules import Rules
from workshop.forges.workflows import Workflow

Details = Callable[[], Iterable[str | None]]


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    author: str
    title: str
    body: str
    branch: str
    head: str
    base: str
    base_commit: str
    """A commit of that base which does not hold the change."""
    is_open: bool = True
    is_merged: bool = False
    closed_at: datetime | None = None
    is_draft: bool = False
    mergeable: bool | None = True
    """None while the host has promised an answer. False is only a hint at a conflict."""
    is_blocked: bool = False
    """Whether the host says that a rule of the base is not met."""
    is_unstable: bool = False
    """Whether it says that a check which no rule requires has not passed."""
    obstacle: str = ""
    """Why the host refused to merge this head, if asking again would not help."""


class CheckState(Enum):
    PASSED = auto()
    FAILED = auto()
    PENDING = auto()
    EXPECTED = auto()
    """It has not started."""
    STOPPED = auto()
    """It ended with no result, as when it was cancelled."""


@dataclass(frozen=True)
class Check:
    name: str
    state: CheckState
    word: str
    """The host's own, for that state."""
    details: Details = tuple
    """What it reported. That may take requests, so it is asked for only of a failure."""


class Stance(Enum):
    APPROVES = auto()
    OBJECTS = auto()
    COMMENTS = auto()
    WITHDRAWN = auto()


@dataclass(frozen=True)
class LineComment:
    path: str
    hunk: str
    """The part of the diff that ends at the line in question."""
    body: str


@dataclass(frozen=True)
class Review:
    id: int
    """Negative for a comment in the conversation, since hosts number those apart."""
    login: str
    stance: Stance
    body: str
    counts: bool = False
    """Whether its writer has a say in the repository."""
    line_comments: Callable[[], Sequence[LineComment]] = tuple


@dataclass(frozen=True)
class Issue:
    number: int
    url: str
    title: str
    body: str
    labels: Sequence[str]
    updated_at: datetime


@dataclass(frozen=True)
class Permission:
    name: str
    """As the host's page for tokens has it."""
    purpose: str
    is_granted: bool
    is_needed: bool = True
    """Otherwise a run goes on without it, and does less."""


class Host(Protocol):
    """Each method raises what `workshop.forges.api` does, and is safe to call again."""

    def check_access(self) -> None:
        """Raise CredentialsRejected if it is plain that no run could work."""

    def permissions(self, base: str, commit: str) -> Iterator[Permission]:
        """Try each that a run uses, changing nothing. The commit is the base's."""

    def rules(self, branch: str) -> Rules: ...

    def open_pulls(self, *, base: str = "", branch: str = "") -> list[PullRequest]:
        """Those made of the repository's own branches. An empty name stands for any."""

    def is_insider(self, login: str) -> bool:
        """Whether a pull request's author is the token's own account, or was given a say here."""

    def pull(self, number: int) -> PullRequest: ...

    def create_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest: ...

    def edit_pull(self, number: int, **changes: str) -> PullRequest:
        """Of `title`, `body`, `base`, and `state`, which is "open" or "closed"."""

    def base_deletions(self, pull: PullRequest) -> Iterator[datetime]:
        """When the branch that it aims at was deleted under it."""

    def merge(self, pull: PullRequest, method: str, subject: str, rest: str) -> None:
        """By one of the rules' methods, and only if its head is still this one."""

    def mark_merged(self, pull: PullRequest) -> None:
        """Its head was pushed to its base. Most hosts notice that by themselves."""

    def set_status(self, commit: str, context: str, state: str, description: str) -> None:
        """The state is "pending", "success", "failure" or "error"."""

    def checks(self, commit: str, expected: Sequence[Workflow] = ()) -> list[Check]:
        """The latest run of each, and one for each expected workflow that has more to report.

        A workflow that is switched off is not expected.
        """

    def hides_checks(self) -> bool:
        """Whether `checks` has found that the token may not read some."""

    def reviews(self, pull: PullRequest) -> list[Review]:
        """Oldest first, and then the comments in its conversation."""

    def issues(self, labels: Sequence[str]) -> Iterator[Issue]:
        """The open ones that have these labels, and perhaps others."""

    def may_be_edited(self, issue: Issue, labels: Collection[str]) -> bool:
        """Unless its text is known to be as it was when it last got one of these, in lower case."""

    def set_issue_state(self, number: int, state: str) -> None:
        """It is "open" or "closed"."""

    def is_lagging(self, refusal: Exception) -> bool:
        """Whether it speaks of a commit or branch that it may simply not have noticed yet."""
