"""The life of a task: its states, what can happen to it, and the one function that joins them."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import assert_never

from lifecycle.errors import Refused
from lifecycle.limits import Limits
from lifecycle.text import counted

MAX_CONFLICTS = 50
MAX_GATE_ERRORS = 3
MAX_LOST_CHECKS = 10
MAX_RESUMES = 3


class TaskStatus(StrEnum):
    TODO = "todo"
    IN_PROGRESS = "in_progress"
    IN_REVIEW = "in_review"
    PASSED = "passed"
    MERGED = "merged"
    BLOCKED = "blocked"
    CANCELLED = "cancelled"


HELD = (TaskStatus.IN_PROGRESS, TaskStatus.IN_REVIEW)
CHECKED = (TaskStatus.IN_REVIEW, TaskStatus.PASSED)
IN_FLIGHT = (*HELD, TaskStatus.PASSED)
RESOLVED = (TaskStatus.PASSED, TaskStatus.BLOCKED, TaskStatus.CANCELLED)
FINAL = (TaskStatus.MERGED, TaskStatus.CANCELLED)


class Origin(StrEnum):
    WORK = "work"
    GATE = "gate"
    BUDGET = "budget"
    INFRASTRUCTURE = "infrastructure"
    PERSON = "person"


class Approval(StrEnum):
    PUBLISH = "publish"
    MERGE = "merge"


@dataclass(frozen=True)
class Block:
    reason: str
    origin: Origin
    counts: bool = True
    """Whether it counts toward the breaker of the agent that held the task."""


@dataclass(frozen=True)
class TaskState:
    status: TaskStatus = TaskStatus.TODO
    owner: str | None = None
    rework: bool = False
    corrections: int = 0
    conflicts: int = 0
    gate_errors: int = 0
    lost_checks: int = 0
    resumes: int = 0
    block: Block | None = None
    withheld: bool = False
    """Its commit may not be pushed, and so not gated, until a person approves it."""
    approved_for: str | None = None
    """The target into which a person has allowed its gated commit."""

    def __post_init__(self) -> None:
        if (self.block is None) == (self.status is TaskStatus.BLOCKED):
            raise ValueError("a task has a block exactly when it is blocked")
        if self.owner is not None and self.status not in HELD:
            raise ValueError(f"a task that is {self.status} has no owner")
        if self.withheld and self.status is not TaskStatus.IN_REVIEW:
            raise ValueError("only a task in review is withheld")
        if self.approved_for and self.status is not TaskStatus.PASSED:
            raise ValueError("an approval lasts only as long as its commit has passed")


@dataclass(frozen=True)
class Claimed:
    agent: str


@dataclass(frozen=True)
class Submitted:
    """Its commit is pushed and its pull request is open, unless that awaits approval."""

    withheld: bool = False


@dataclass(frozen=True)
class Approved:
    target: str


@dataclass(frozen=True)
class Passed:
    """Every gate passed its commit."""


@dataclass(frozen=True)
class Rejected:
    """The secret scan, a gate or the merged result found fault with the work."""

    findings: str


@dataclass(frozen=True)
class GateBroke:
    """A check could not run, which says nothing about the work."""

    cause: str


@dataclass(frozen=True)
class CheckLost:
    """The gatekeeper or merger crashed while checking it."""


@dataclass(frozen=True)
class Conflicted:
    findings: str


@dataclass(frozen=True)
class Landed:
    commit: str


@dataclass(frozen=True)
class MergedByPerson:
    """On the forge, whatever Rota was doing with it."""

    commit: str


@dataclass(frozen=True)
class Blocked:
    block: Block


@dataclass(frozen=True)
class Interrupted:
    """Its attempt was cut short, and whatever could be saved is saved."""

    diagnosis: str


@dataclass(frozen=True)
class HandedBack:
    """Its agent can't go on with it, through no fault of the task."""


@dataclass(frozen=True)
class OwnerLeft:
    """Its agent is gone. A review goes on without it; an attempt awaits its rescue."""


@dataclass(frozen=True)
class Unblocked:
    pass


@dataclass(frozen=True)
class Cancelled:
    pass


TaskEvent = (
    Claimed
    | Submitted
    | Approved
    | Passed
    | Rejected
    | GateBroke
    | CheckLost
    | Conflicted
    | Landed
    | MergedByPerson
    | Blocked
    | Interrupted
    | HandedBack
    | OwnerLeft
    | Unblocked
    | Cancelled
)

_POSSIBLE_IN: dict[type[TaskEvent], tuple[TaskStatus, ...]] = {
    Claimed: (TaskStatus.TODO,),
    Submitted: (TaskStatus.IN_PROGRESS,),
    Approved: CHECKED,
    Passed: (TaskStatus.IN_REVIEW,),
    Rejected: IN_FLIGHT,
    GateBroke: CHECKED,
    CheckLost: CHECKED,
    Conflicted: (TaskStatus.PASSED,),
    Landed: (TaskStatus.PASSED,),
    MergedByPerson: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
    Blocked: IN_FLIGHT,
    Interrupted: (TaskStatus.IN_PROGRESS,),
    HandedBack: (TaskStatus.IN_PROGRESS,),
    OwnerLeft: HELD,
    Unblocked: (TaskStatus.BLOCKED,),
    Cancelled: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
}


def step(task: TaskState, event: TaskEvent, limits: Limits) -> TaskState:
    """The task's next state. Every loop in its life spends a bounded counter, so it ends."""
    if task.status not in _POSSIBLE_IN[type(event)]:
        verb = type(event).__name__.lower()
        raise Refused(f"it is {task.status}, so it can't be {verb}")
    match event:
        case Claimed(agent):
            return replace(task, status=TaskStatus.IN_PROGRESS, owner=agent)
        case Submitted(withheld):
            task = replace(task, gate_errors=0, lost_checks=0)
            return replace(task, status=TaskStatus.IN_REVIEW, withheld=withheld)
        case Approved(target):
            if task.status is TaskStatus.PASSED:
                return replace(task, approved_for=target)
            return replace(task, withheld=False)
        case Passed():
            return replace(task, status=TaskStatus.PASSED, owner=None, gate_errors=0, lost_checks=0)
        case Rejected(findings):
            if task.corrections >= limits.max_gate_corrections:
                reason = f"Rejected after {counted(task.corrections, 'correction')}. {findings}"
                return _blocked(task, Block(reason, Origin.GATE))
            task = replace(task, corrections=task.corrections + 1)
            return replace(task, status=TaskStatus.IN_PROGRESS) if task.owner else _requeued(task)
        case GateBroke(cause):
            if task.gate_errors + 1 >= MAX_GATE_ERRORS:
                reason = f"A gate could not run in {MAX_GATE_ERRORS} tries. {cause}"
                return _blocked(task, Block(reason, Origin.GATE))
            return replace(task, gate_errors=task.gate_errors + 1)
        case CheckLost():
            if task.lost_checks + 1 >= MAX_LOST_CHECKS:
                reason = f"The actor checking it crashed {MAX_LOST_CHECKS} times in a row."
                return _blocked(task, Block(reason, Origin.INFRASTRUCTURE, counts=False))
            return replace(task, lost_checks=task.lost_checks + 1)
        case Conflicted(findings):
            if task.conflicts >= MAX_CONFLICTS:
                reason = f"Still in conflict after {MAX_CONFLICTS} reworks. {findings}"
                return _blocked(task, Block(reason, Origin.INFRASTRUCTURE, counts=False))
            return _requeued(replace(task, conflicts=task.conflicts + 1))
        case Landed() | MergedByPerson():
            return _released(task, TaskStatus.MERGED)
        case Blocked(block):
            return _blocked(task, block)
        case Interrupted(diagnosis):
            if limits.on_interrupt == "resume" and task.resumes < MAX_RESUMES:
                return _requeued(replace(task, resumes=task.resumes + 1))
            return _blocked(task, Block(diagnosis, Origin.INFRASTRUCTURE, counts=False))
        case HandedBack():
            return _requeued(task)
        case OwnerLeft():
            return replace(task, owner=None)
        case Unblocked():
            return TaskState(rework=True)
        case Cancelled():
            return _released(task, TaskStatus.CANCELLED)
        case _:
            assert_never(event)


def _released(task: TaskState, status: TaskStatus, block: Block | None = None) -> TaskState:
    return replace(task, status=status, block=block, owner=None, withheld=False, approved_for=None)


def _blocked(task: TaskState, block: Block) -> TaskState:
    return _released(task, TaskStatus.BLOCKED, block)


def _requeued(task: TaskState) -> TaskState:
    return replace(_released(task, TaskStatus.TODO), rework=True)
