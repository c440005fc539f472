"""Pull requests on a forge where people and checks have a say, and what can be heard of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from lifecycle.gates.verdict import Ruling
from lifecycle.task.change import Change
from lifecycle.task.evidence import Evidence
from lifecycle.task.state import TaskStatus
from lifecycle.waiting.wait import Wait, WaitKind

UNHEARD = "unheard"
"""Stored in place of a wait's kind, until the merger has asked about the present commit."""
NOT_ITS_TURN = Wait(
    WaitKind.ANOTHER_FIRST,
    "waits for its turn: an approval given now would be dismissed when another lands",
)


class Footing(Enum):
    """Where a commit's parent is, seen from the target."""

    ON_THE_TIP = auto()
    BEHIND = auto()
    ELSEWHERE = auto()
    """Its pull request would show other commits too, and a merge of it would bring them in."""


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
    """A task whose pull request is open as far as Rota knows."""

    change: Change
    status: TaskStatus
    pull: Pull


@dataclass(frozen=True)
class Passed:
    """A task that has been through its gates. It may have no pull request yet."""

    change: Change
    pull: Pull | None
    announced: bool
    """Whether the forge has been told the verdicts on its present commit."""
    heard: bool
    """Whether the forge has been asked about that commit since."""
    is_held: bool
    """Whether anything but its pull request keeps it from landing."""
    rulings: Mapping[str, Ruling]
    """Each gate's latest on its present commit."""
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Restack:
    """A commit to put on a task's branch, which holds its change on top of another."""

    change: Change
    pull: Pull | None
    commit: str
    rulings: Mapping[str, Ruling]
    """The gates' on the change, to be shown on that commit."""


@dataclass(frozen=True)
class Merged:
    commit: str


@dataclass(frozen=True)
class Closed:
    pass


@dataclass(frozen=True)
class Dropped:
    """It was closed for good, with the target or for its history. The task gets another."""


@dataclass(frozen=True)
class Overtaken:
    """Someone else has pushed to its branch."""

    head: str


@dataclass(frozen=True)
class Objection:
    findings: str
    reviews: tuple[int, ...] = ()


@dataclass(frozen=True)
class Open:
    """Nobody objects to it."""

    wait: Wait | None = None
    """What keeps it from landing."""
    patience: float = 0
    """After this many seconds, only a person is expected to end the wait."""
    conflicts: bool = False
    for_approval: bool = False
    for_ci_to_start: bool = False

    @property
    def is_stalled(self) -> bool:
        """Whether it takes more of a person than their approval."""
        return bool(self.wait) and not (self.patience or self.for_approval)


def on_forge(cause: str) -> Wait:
    return Wait(WaitKind.FORGE, cause)


Ending = Merged | Closed | Dropped
PullUpdate = Ending | Overtaken | Objection | Open
