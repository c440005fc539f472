"""What is submitted for a task: one commit, and what it changes."""

from dataclasses import dataclass, field

from lifecycle.gates.examination import Examination
from lifecycle.gates.seal import Seal
from lifecycle.settings.schema import Settings
from lifecycle.task.feedback import Feedback
from lifecycle.task.spec import TaskSpec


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
    renamed_from: str | None = None


@dataclass(frozen=True)
class Footprint:
    """What a commit changes."""

    paths: tuple[str, ...] | None = None
    """None if there are too many to store. It is then taken to overlap with any other."""
    digest: str = ""
    """The same for the same change on another parent."""
    files: tuple[FileChange, ...] = ()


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
    feedback: tuple[Feedback, ...] = ()
    """All that people have said about the task, if a model is to review or examine it."""
    may_ask_for_proof: bool = False
    """Whether it goes back to its coder if it is unproven."""
    examination: Examination = field(default_factory=Examination)
    is_revert: bool = False
    reverted_paths: tuple[str, ...] = ()
    """For a revert, the files in which it takes its task out. It must change at least one."""
    is_scripted: bool = False
    """Whether its task's own command made it, with no other coder to take over."""


@dataclass(frozen=True)
class Remade:
    """A commit that takes the place of a task's own, with no coder involved."""

    work: SavedCommit
    footprint: Footprint
    theirs: str | None = None
    """The commit of a person's that it holds, if that is why it was made."""
