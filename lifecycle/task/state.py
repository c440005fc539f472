"""The life of a task: its states, what can happen to it, and the one function that joins them."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import assert_never

from lifecycle.errors import Refused
from lifecycle.settings.limits import Limits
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


class Stage(StrEnum):
    """A step after the coder's, at which finished work can go on."""

    PUBLISH = "publish"
    GATES = "gates"


class Approval(StrEnum):
    PUBLISH = "publish"
    MERGE = "merge"
    DISPUTE = "dispute"
    """Of a coder's objection to the examiner's tests. Only a blocked task has one."""


class Ask(StrEnum):
    """What a blocked task's coder wants of a person."""

    ANSWER = "answer"
    CONFIRMATION = "confirmation"
    """That the task was done already."""
    DISPUTE = "dispute"
    """Whether the examiner's tests must pass."""


class ProofRequest(StrEnum):
    """An unproven change goes back once, for a test or a reason."""

    OPEN = "open"
    """If the attempt at that fails, the change stands as it was."""
    CLOSED = "closed"


_ASKS = "The coder asks: "


@dataclass(frozen=True)
class Block:
    reason: str
    origin: Origin
    counts: bool = True
    """Whether it counts toward the breaker of the agent that held the task."""
    asks: Ask | None = None

    @classmethod
    def asking(cls, question: str, *, stated: bool = True) -> "Block":
        """Words that are only taken for a question count: a broken coder ends every task so."""
        return cls(_ASKS + question, Origin.WORK, counts=not stated, asks=Ask.ANSWER)


def question_in(reason: str | None, asks: str | None) -> str | None:
    return reason.removeprefix(_ASKS) if reason and asks == Ask.ANSWER else None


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
    red_on: str | None = None
    """It fails QA on this tip of the target, which fails by itself too. It waits for another."""
    stale: bool = False
    """Its branch or the target has moved, so its commit may have to be made anew for the gates."""
    resume_at: Stage | None = None
    """Where it goes on without a coder, because nothing was found against its work."""
    first_coder: int = 0
    """The place, among its module's coders, of the first that has not used up its corrections."""
    proof_request: ProofRequest | None = None

    def __post_init__(self) -> None:
        if (self.block is None) == (self.status is TaskStatus.BLOCKED):
            raise ValueError("a task has a block exactly when it is blocked")
        if self.owner is not None and self.status not in HELD:
            raise ValueError(f"a task that is {self.status} has no owner")
        if self.withheld and self.status is not TaskStatus.IN_REVIEW:
            raise ValueError("only a task in review is withheld")
        if self.approved_for and self.status not in (*CHECKED, TaskStatus.MERGED):
            raise ValueError("an approval ends when its commit is turned down")
        if self.red_on and self.status not in CHECKED:
            raise ValueError("only a commit at the gates or in the queue waits for the target")
        if self.red_on and self.owner:
            raise ValueError("no agent waits for a red target: it may be needed to mend it")

    @property
    def has_open_request(self) -> bool:
        return self.proof_request is ProofRequest.OPEN

    @property
    def holds_budget(self) -> bool:
        return self.status in HELD and not self.red_on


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
class AskedForProof:
    """It passed, and no test shows that it does its task. This costs no correction."""

    findings: str


@dataclass(frozen=True)
class StoodUnproven:
    """The attempt at a proof failed, so the change before it is sent again, with no coder."""

    cause: str


@dataclass(frozen=True)
class GateBroke:
    """A check could not run, which says nothing about the work."""

    cause: str


@dataclass(frozen=True)
class TargetRed:
    """It fails QA, and so does the target without it. No correction could help."""

    tip: str


@dataclass(frozen=True)
class TargetRetried:
    """The red target has moved, or a person may have mended the machine."""


@dataclass(frozen=True)
class Reopened:
    """It had passed, and the gates must see it again."""

    cause: str


@dataclass(frozen=True)
class Amended:
    """Its commit was replaced by one that holds what a person pushed to its branch."""

    theirs: str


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
    resume_at: Stage | None = None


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
    hinted: bool = False
    """A hint is for the coder, who therefore runs even if its work was finished."""
    fresh: bool = False
    """Without the work so far."""


@dataclass(frozen=True)
class Cancelled:
    pass


@dataclass(frozen=True)
class MarkedDone:
    """A person says that it is done, or its own check passes on the target."""

    why: str


@dataclass(frozen=True)
class Revised:
    """A person asks for a change. It is no rejection, so it costs no correction."""

    request: str


@dataclass(frozen=True)
class Reworded:
    """Its work so far was done for other words, so a coder must see it again."""


@dataclass(frozen=True)
class Lost:
    """It had merged, and neither the target nor the base holds it now."""

    reason: str
    is_saved: bool


@dataclass(frozen=True)
class Returned:
    """It had merged, and is to land again on a target that starts afresh."""

    target: str


@dataclass(frozen=True)
class Reverted:
    by: str


@dataclass(frozen=True)
class Restored:
    """The revert that cancelled it was lost or undone; or it had shipped already."""

    revert: str | None = None


TaskEvent = (
    Claimed
    | Submitted
    | Approved
    | Passed
    | Rejected
    | AskedForProof
    | StoodUnproven
    | GateBroke
    | TargetRed
    | TargetRetried
    | Reopened
    | Amended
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
    | MarkedDone
    | Revised
    | Reworded
    | Lost
    | Returned
    | Reverted
    | Restored
)

_POSSIBLE_IN: dict[type[TaskEvent], tuple[TaskStatus, ...]] = {
    Claimed: (TaskStatus.TODO,),
    Submitted: (TaskStatus.IN_PROGRESS,),
    Approved: CHECKED,
    Passed: (TaskStatus.IN_REVIEW,),
    Rejected: IN_FLIGHT,
    AskedForProof: (TaskStatus.IN_REVIEW,),
    StoodUnproven: HELD,
    GateBroke: CHECKED,
    TargetRed: CHECKED,
    TargetRetried: CHECKED,
    Reopened: (TaskStatus.PASSED,),
    Amended: (TaskStatus.IN_REVIEW,),
    CheckLost: CHECKED,
    Conflicted: CHECKED,
    Landed: (TaskStatus.PASSED,),
    MergedByPerson: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
    Blocked: IN_FLIGHT,
    Interrupted: (TaskStatus.IN_PROGRESS,),
    HandedBack: (TaskStatus.IN_PROGRESS,),
    OwnerLeft: HELD,
    Unblocked: (TaskStatus.BLOCKED,),
    Cancelled: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
    MarkedDone: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
    Revised: (TaskStatus.TODO, *CHECKED, TaskStatus.BLOCKED),
    Reworded: (TaskStatus.TODO, *IN_FLIGHT, TaskStatus.BLOCKED),
    Lost: (TaskStatus.MERGED,),
    Returned: (TaskStatus.MERGED,),
    Reverted: (TaskStatus.MERGED,),
    Restored: (TaskStatus.CANCELLED,),
}


def step(
    task: TaskState, event: TaskEvent, limits: Limits, next_coder: int | None = None
) -> TaskState:
    """The task's next state. Every loop in its life spends a bounded counter, so it ends.

    `next_coder` takes the task once its corrections are used up.
    """
    if task.status not in _POSSIBLE_IN[type(event)]:
        verb = re.sub(r"\B(?=[A-Z])", " ", type(event).__name__).lower()
        raise Refused(f"it is {task.status}, so it can't be {verb}")
    match event:
        case Claimed(agent):
            return replace(task, status=TaskStatus.IN_PROGRESS, owner=agent)
        case Submitted(withheld):
            task = replace(task, gate_errors=0, lost_checks=0, resume_at=None)
            return replace(task, status=TaskStatus.IN_REVIEW, withheld=withheld)
        case Approved(target):
            if task.status is TaskStatus.PASSED:
                return replace(task, approved_for=target)
            return replace(task, withheld=False)
        case Passed():
            task = _with_request_closed(task)
            return replace(task, status=TaskStatus.PASSED, owner=None, gate_errors=0, lost_checks=0)
        case Rejected(findings):
            task = _with_request_closed(task)
            if task.corrections >= limits.max_gate_corrections:
                if next_coder is not None:
                    renewed = replace(task, corrections=0, resume_at=None, first_coder=next_coder)
                    return _requeued(renewed)
                reason = f"Rejected after {counted(task.corrections, 'correction')}. {findings}"
                return _blocked(task, Block(reason, Origin.GATE))
            return _sent_back(replace(task, corrections=task.corrections + 1, resume_at=None))
        case AskedForProof():
            return _sent_back(replace(task, proof_request=ProofRequest.OPEN, resume_at=None))
        case StoodUnproven():
            return _sent_back(replace(_with_request_closed(task), resume_at=Stage.PUBLISH))
        case GateBroke(cause):
            if task.gate_errors + 1 >= MAX_GATE_ERRORS:
                reason = f"A gate could not run in {MAX_GATE_ERRORS} tries. {cause}"
                return _blocked(task, Block(reason, Origin.GATE), Stage.GATES)
            return replace(task, gate_errors=task.gate_errors + 1)
        case TargetRed(tip):
            return replace(task, red_on=tip, owner=None)
        case TargetRetried():
            return replace(task, red_on=None, stale=task.status is TaskStatus.IN_REVIEW)
        case Reopened():
            return replace(task, status=TaskStatus.IN_REVIEW, red_on=None, stale=True)
        case Amended():
            return replace(_with_request_closed(task), approved_for=None)
        case CheckLost():
            if task.lost_checks + 1 >= MAX_LOST_CHECKS:
                reason = f"The actor checking it crashed {MAX_LOST_CHECKS} times in a row."
                block = Block(reason, Origin.INFRASTRUCTURE, counts=False)
                return _blocked(task, block, Stage.GATES)
            return replace(task, lost_checks=task.lost_checks + 1)
        case Conflicted(findings):
            if task.conflicts >= MAX_CONFLICTS:
                reason = f"Still in conflict after {MAX_CONFLICTS} reworks. {findings}"
                return _blocked(task, Block(reason, Origin.INFRASTRUCTURE, counts=False))
            return _requeued(replace(task, conflicts=task.conflicts + 1))
        case Landed() | MergedByPerson():
            return replace(_released(task, TaskStatus.MERGED), approved_for=task.approved_for)
        case MarkedDone() | Restored():
            return _released(task, TaskStatus.MERGED)
        case Blocked(block, resume_at):
            return _blocked(task, block, resume_at)
        case Interrupted(diagnosis):
            if limits.on_interrupt == "resume" and task.resumes < MAX_RESUMES:
                return _requeued(replace(task, resumes=task.resumes + 1))
            block = Block(diagnosis, Origin.INFRASTRUCTURE, counts=False)
            return _blocked(task, block, task.resume_at)
        case HandedBack():
            return _requeued(task)
        case OwnerLeft():
            return replace(task, owner=None)
        case Unblocked(hinted, fresh):
            resume_at = None if hinted or fresh else task.resume_at
            asked = None if fresh else _with_request_closed(task).proof_request
            if resume_at is Stage.GATES:
                return TaskState(TaskStatus.IN_REVIEW, rework=True, stale=True, proof_request=asked)
            return TaskState(rework=True, resume_at=resume_at, proof_request=asked)
        case Revised():
            if task.status is TaskStatus.BLOCKED:
                return TaskState(rework=True)
            return replace(_requeued(_with_request_closed(task)), resume_at=None)
        case Reworded():
            task = _with_request_closed(task)
            return replace(_requeued(task) if task.status in CHECKED else task, resume_at=None)
        case Lost(reason, is_saved):
            block = Block(reason, Origin.PERSON, counts=False)
            return _blocked(task, block, Stage.GATES if is_saved else None)
        case Returned():
            again = TaskState(TaskStatus.IN_REVIEW, rework=True, stale=True)
            return replace(again, approved_for=task.approved_for, proof_request=ProofRequest.CLOSED)
        case Cancelled() | Reverted():
            return _released(task, TaskStatus.CANCELLED)
        case _:
            assert_never(event)


def _sent_back(task: TaskState) -> TaskState:
    if task.owner is None:
        return _requeued(task)
    return replace(task, status=TaskStatus.IN_PROGRESS, approved_for=None)


def _with_request_closed(task: TaskState) -> TaskState:
    return replace(task, proof_request=task.proof_request and ProofRequest.CLOSED)


def _released(task: TaskState, status: TaskStatus, block: Block | None = None) -> TaskState:
    return replace(
        _with_request_closed(task) if status in FINAL else task,
        status=status,
        block=block,
        owner=None,
        withheld=False,
        approved_for=None,
        red_on=None,
        stale=False,
    )


def _blocked(task: TaskState, block: Block, resume_at: Stage | None = None) -> TaskState:
    return replace(_released(task, TaskStatus.BLOCKED, block), resume_at=resume_at)


def _requeued(task: TaskState) -> TaskState:
    return replace(_released(task, TaskStatus.TODO), rework=True)
