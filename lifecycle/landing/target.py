"""What happens to the target: a push, a red tip, and a merge of the base."""

from dataclasses import dataclass
from enum import StrEnum

from lifecycle.task.change import SavedCommit


@dataclass(frozen=True)
class Landing:
    """A push of the target, recorded before it is made."""

    target: str
    expected: str | None
    """The target's tip before it; None creates the target."""
    work: SavedCommit
    commits: dict[str, str]
    """The commit of each task that it lands."""
    in_doubt: bool = False
    """A merger died with it, and that one's push may still be under way."""


@dataclass(frozen=True)
class RedTarget:
    """A tip of the target that fails these commands by itself."""

    tip: str
    commands: list[str]
    reason: str


class BaseFault(StrEnum):
    RED = "red"
    """A restart would not help or is not allowed, or the two could not be tried."""
    PULL_REQUEST = "pull_request"
    """The target takes it only through a pull request, which is waiting."""
    CONFLICT = "conflict"
    """The two conflict or fail together, and a restart would leave out a person's commit."""
    REWRITTEN = "rewritten"
    NOT_RESTARTED = "not_restarted"


@dataclass(frozen=True)
class BaseMergeResult:
    """A try at bringing this commit of the base into the target, whose tip was that one."""

    base: str
    target: str
    problem: str = ""
    fault: str = BaseFault.RED

    @property
    def halts(self) -> bool:
        """Whether no task starts or lands, since it would build on a target that has to go."""
        return self.fault in (BaseFault.REWRITTEN, BaseFault.NOT_RESTARTED)
