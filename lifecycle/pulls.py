"""Pull requests on a forge where people and checks have a say, and what can be heard of them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from lifecycle.evidence import Evidence
from lifecycle.task import TaskStatus
from lifecycle.work import Change, Ruling

UNHEARD = "waits for the merger to look at it"


def task_of_issue(number: int) -> str:
    return f"gh-{number}"


def issue_of_task(task: str) -> int | None:
    named = re.fullmatch(r"gh-([1-9][0-9]{0,8})", task)
    return int(named[1]) if named else None


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    restacked: tuple[str, ...] = ()
    """The commits that the merger has put on its branch in place of the gated one."""
    answered: tuple[int, ...] = ()
    """The reviews that have already been given to the agent."""


@dataclass(frozen=True)
class Watched:
    """A task whose pull request is open as far as Rota knows, or that has passed without one."""

    change: Change
    status: TaskStatus
    pull: Pull | None
    announced: bool
    """Whether the forge has been told the verdicts on its present commit."""
    heard: bool
    """Whether the forge has been asked about that commit since."""
    awaits_approval: bool
    rulings: Mapping[str, Ruling]
    """Each gate's latest on its present commit."""
    evidence: Evidence | None = None
    """If it has passed."""


@dataclass(frozen=True)
class Merged:
    commit: str


@dataclass(frozen=True)
class Closed:
    pass


@dataclass(frozen=True)
class Overtaken:
    """Someone else has pushed to its branch."""

    head: str


@dataclass(frozen=True)
class Objection:
    findings: str
    reviews: tuple[int, ...] = ()


@dataclass(frozen=True)
class PullWait:
    waiting: str = ""
    """What keeps it from landing. Empty if nothing does."""
    patience: float = 0
    """After this many seconds, only a person is expected to end the wait."""
    conflicts: bool = False


PullUpdate = Merged | Closed | Overtaken | Objection | PullWait
