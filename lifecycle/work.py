"""What passes between the database and the workshop: work to do, and how it went."""

from dataclasses import dataclass, field
from enum import StrEnum

from lifecycle.fallback import Chain
from lifecycle.guard import GuardReport, JUnitReport
from lifecycle.refusals import Refusal
from lifecycle.seal import Seal
from lifecycle.settings import Settings
from lifecycle.task import Block

MOST_FOLLOW_UPS = 5
"""For one task, over all its attempts."""


@dataclass(frozen=True)
class TaskSpec:
    """A task as the backlog states it."""

    id: str
    title: str
    module: str
    description: str = ""
    acceptance: tuple[str, ...] = ()
    check: str = ""
    command: str = ""
    priority: int = 0
    story: str | None = None
    depends_on: tuple[str, ...] = ()
    touches: tuple[str, ...] = ()
    """Globs of the files that it is expected to change."""
    may_change: tuple[str, ...] = ()
    """Globs of the files that the guard lets it change."""


@dataclass(frozen=True)
class SavedCommit:
    """A task's whole change: one commit, whose parent was the target's tip."""

    commit: str
    bundle: bytes | None = field(default=None, repr=False)
    """The commit itself, while it may not be pushed."""


@dataclass(frozen=True)
class FileChange:
    path: str
    added: int | None
    """Lines. None for a binary file."""
    removed: int | None


@dataclass(frozen=True)
class Footprint:
    """What a commit changes."""

    paths: tuple[str, ...] | None = None
    """None if there are too many to store. It is then taken to overlap with any other."""
    digest: str = ""
    """The same for the same change on another parent."""
    files: tuple[FileChange, ...] = ()


@dataclass(frozen=True)
class Unsaved:
    """A coder's finished edits that could not be committed, as when the disk was full."""

    folder: str
    parent: str


@dataclass(frozen=True)
class Cost:
    micros: int | None = None
    """None if nobody reported it."""
    partial: bool = False
    """Whether it is an estimate, or only a part."""

    @property
    def is_exact(self) -> bool:
        return self.micros is not None and not self.partial

    def __add__(self, other: "Cost") -> "Cost":
        known = [cost.micros for cost in (self, other) if cost.micros is not None]
        return Cost(sum(known), not (self.is_exact and other.is_exact)) if known else Cost()


@dataclass(frozen=True)
class MergedDependency:
    """A merged task that another depends on."""

    id: str
    title: str
    summary: str
    commit: str


@dataclass(frozen=True)
class Answered:
    question: str
    answer: str


@dataclass(frozen=True)
class FollowUp:
    """Work that a coder proposes. It has only text: nothing in it is ever run."""

    title: str
    description: str = ""


@dataclass(frozen=True)
class Remarks:
    """What a coder's run leaves besides its edits."""

    summary: str = ""
    follow_ups: tuple[FollowUp, ...] = ()
    denied: tuple[str, ...] = ()
    """The calls of tools that its own program refused."""


@dataclass(frozen=True)
class Assignment:
    """All that one attempt needs. Its settings hold the agent's own limits."""

    attempt: int
    number: int
    agent: str
    task: TaskSpec
    branch: str
    settings: Settings
    budget: int
    """Micro-dollars left to the task."""
    log_path: str
    earlier: SavedCommit | None = None
    is_correction: bool = False
    is_coded: bool = False
    """The earlier work is finished, and only its commit or push failed."""
    unsaved: Unsaved | None = None
    refusals: tuple[Refusal, ...] = ()
    was_unblocked: bool = False
    """And has not been sent back since. It lets the work replace what a person has pushed."""
    findings: str = ""
    hint: str = ""
    dependencies: tuple[MergedDependency, ...] = ()
    conversation: bytes | None = field(default=None, repr=False)
    """What the coder saved before an interruption."""
    untried_seal: Seal | None = None
    """The task's sealed check, if it has yet to be run on the target."""
    summary: str = ""
    """The coder's, of the earlier work."""
    corrections: int = 0
    undoes: str | None = None
    """A commit to revert, with no coder."""
    reverted_paths: tuple[str, ...] = ()
    """If a coder is to do that instead: the files of the change that it takes out."""
    coder: int = 0
    """Its place in the chain."""
    first_coder: int = 0
    worked: float = 0
    """Seconds of its time-out that this coder used before it handed the task over."""
    answers: tuple[Answered, ...] = ()
    is_sealed: bool = False
    knows_of_ignored: bool = False
    """It has been sent back for ignored files, which happens once."""
    coder_time: float = 0
    """Seconds that its coders have worked at an unknown cost."""

    @property
    def chain(self) -> Chain:
        return Chain(self.settings.coder_of(self.task.module), self.task.command)


@dataclass(frozen=True)
class Published:
    work: SavedCommit
    footprint: Footprint


@dataclass(frozen=True)
class Withheld:
    """The change is ready, and may not be pushed until a person approves it."""

    work: SavedCommit
    footprint: Footprint


@dataclass(frozen=True)
class SentBack:
    """The change goes back to its coder unpushed, which costs a correction."""

    findings: str
    work: SavedCommit
    cause: str
    """In a word, for the attempt's record."""


@dataclass(frozen=True)
class Blocked:
    block: Block
    work: SavedCommit | None = None
    coded: bool = False
    """Whether the coder had finished, so that only a later step is left to do."""
    unsaved: Unsaved | None = None


@dataclass(frozen=True)
class Unable:
    """The agent could not do any task: its credentials or its program are missing."""

    cause: str
    work: SavedCommit | None = None
    coded: bool = False


@dataclass(frozen=True)
class HandedOver:
    """Its coder is down, and another can go on from the files as they are."""

    cause: str
    work: SavedCommit | None = None
    worked: float = 0
    """Seconds."""


@dataclass(frozen=True)
class FoundDone:
    """The coder changed nothing, says that it is done already, and its check passes on `tip`."""

    check: str
    tip: str
    work: None = None


@dataclass(frozen=True)
class Interrupted:
    """The attempt was ended from outside."""

    work: SavedCommit | None = None
    stranded: str = ""
    """Where its edits are, if they could not be saved."""
    coded: bool = False
    spent: int | None = None
    """The attempt's whole cost, if its coder had reported more than its dead agent stored."""


Outcome = Published | Withheld | SentBack | Blocked | Unable | HandedOver | FoundDone | Interrupted


@dataclass(frozen=True)
class Trace:
    """What an attempt leaves, however it ends."""

    log_tail: str = ""
    coder_time: float | None = 0
    """Seconds. None if no coder was started."""
    refused_hosts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Orphan:
    """An attempt whose agent died under it."""

    attempt: int
    node: str
    worktree: str
    log_path: str


@dataclass(frozen=True)
class Change:
    """A commit that awaits a gate or its merge."""

    attempt: int
    task: TaskSpec
    branch: str
    commit: str
    settings: Settings
    gate_errors: int = 0
    bundle: bytes | None = field(default=None, repr=False)
    """The commit itself, if it was approved and is still to be pushed."""
    budget: int = 0
    """Micro-dollars left to the task, for its reviews."""
    review_cost: int = 0
    """What reviews of this commit have cost already."""
    gates: tuple[str, ...] = ()
    """Those that it has yet to pass."""
    stale: bool = False
    """Whether its branch or the target has moved under it."""
    seal: Seal | None = None
    summary: str = ""
    has_landed_before: bool = False


class Ruling(StrEnum):
    PASSED = "passed"
    REJECTED = "rejected"
    ERROR = "error"


@dataclass(frozen=True)
class Verdict:
    gate: str
    ruling: Ruling
    commit: str
    tree: str = ""
    findings: str = ""
    commands: tuple[str, ...] = ()
    """The commands that this tree passed."""
    flaky: bool = False
    over_budget: bool = False
    cost_unknown: bool = False
    reports: tuple[JUnitReport, ...] = field(default=(), repr=False)
    """One for each command, if the settings name a report."""
    guard: GuardReport | None = None
    aside: tuple["Verdict", ...] = ()
    """Other trees that passed QA on the way, and so need not be run again."""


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


@dataclass(frozen=True)
class GateRun:
    verdicts: tuple[Verdict, ...]
    red: RedTarget | None = None
    """The change's parent, if the change failed QA and its parent does too."""
    refused_hosts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Remade:
    """A commit that takes the place of a task's own, with no coder involved."""

    work: SavedCommit
    footprint: Footprint
    theirs: str | None = None
    """The commit of a person's that it holds, if that is why it was made."""


class BaseFault(StrEnum):
    RED = "red"
    """The two fail QA together, or could not be tried. A task may yet mend that."""
    PULL_REQUEST = "pull_request"
    """The target takes it only through a pull request, which is waiting."""
    CONFLICT = "conflict"
    REWRITTEN = "rewritten"
    NOT_RESTARTED = "not_restarted"


@dataclass(frozen=True)
class BaseTry:
    """A try at bringing this commit of the base into the target, whose tip was that one."""

    base: str
    target: str
    problem: str = ""
    fault: str = BaseFault.RED

    @property
    def halts(self) -> bool:
        """Whether no task starts or lands, since it would build on a target that has to go."""
        return self.fault not in (BaseFault.RED, BaseFault.PULL_REQUEST)
