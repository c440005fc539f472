"""One attempt at a task: what an agent is given, and how it can end."""

from dataclasses import dataclass, field

from lifecycle.agents.fallback import Chain
from lifecycle.gates.examination import Examination
from lifecycle.gates.seal import Seal
from lifecycle.settings.schema import Settings
from lifecycle.task.change import Footprint, SavedCommit
from lifecycle.task.feedback import Feedback, Refusal
from lifecycle.task.spec import TaskSpec
from lifecycle.task.state import Block

MOST_FOLLOW_UPS = 5
"""For one task, over all its attempts."""
STRAY_FILES = "files_ignored"
"""How an attempt ends that left work in ignored files, or scratch files in its change."""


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
    feedback: tuple[Feedback, ...] = ()
    """All that people have said about the task."""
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
    is_sealed: bool = False
    knows_of_strays: bool = False
    """It has been sent back for files that are ignored or scratch, which happens once."""
    coder_time: float = 0
    """Seconds that its coders have worked at an unknown cost."""
    examination: Examination = field(default_factory=Examination)
    unblocks: int = 0
    revises: MergedDependency | None = None
    """The merged task to which a person has asked for this change."""
    revised_change: str = ""
    """That task's diff. This and the next are read from git when the attempt starts."""
    meanwhile: tuple[str, ...] = ()
    """A line for each commit that has landed since its earlier work was done."""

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
class CoderUnavailable:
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


Outcome = (
    Published
    | Withheld
    | SentBack
    | Blocked
    | CoderUnavailable
    | HandedOver
    | FoundDone
    | Interrupted
)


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
