"""The life of a dev agent, and its breaker."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto

from lifecycle.errors import Refused
from lifecycle.settings.limits import Limits
from lifecycle.task.state import (
    AskedForProof,
    HandedBack,
    OwnerLeft,
    Rejected,
    StoodUnproven,
    TaskEvent,
    TaskState,
    TaskStatus,
)


class AgentStatus(StrEnum):
    IDLE = "idle"
    WORKING = "working"
    AWAITING_APPROVAL = "awaiting_approval"
    AWAITING_GATE = "awaiting_gate"
    IDLE_TRIPPED = "idle_tripped"
    PAUSED = "paused"
    STOPPED = "stopped"
    CRASHED = "crashed"


HOLDING = (AgentStatus.WORKING, AgentStatus.AWAITING_APPROVAL, AgentStatus.AWAITING_GATE)


class Answer(StrEnum):
    """What became of an attempt, as far as its agent cares."""

    CHANGES_REQUESTED = "changes_requested"
    PASSED = "passed"
    FAILED = "failed"
    EXCUSED = "excused"


def answer_for(event: TaskEvent, after: TaskState) -> Answer | None:
    """What the owner of a task must hear about a change to it."""
    if after.status is TaskStatus.PASSED:
        return Answer.PASSED
    if after.block and after.block.counts:
        return Answer.FAILED
    if after.owner is None:
        return Answer.EXCUSED
    is_sent_back = isinstance(event, Rejected | AskedForProof | StoodUnproven)
    return Answer.CHANGES_REQUESTED if is_sent_back else None


def parting(answer: Answer | None) -> HandedBack | OwnerLeft:
    """What happens to a task whose owner is gone. A correction not yet begun is anyone's."""
    return HandedBack() if answer is Answer.CHANGES_REQUESTED else OwnerLeft()


@dataclass(frozen=True)
class Breaker:
    count: int = 0
    tripped: bool = False

    def after(self, answer: Answer, limits: Limits) -> "Breaker":
        if answer is Answer.PASSED:
            return Breaker()
        if answer is Answer.FAILED:
            return Breaker(self.count + 1, self.count + 1 >= limits.max_consecutive_blocked)
        return self


@dataclass(frozen=True)
class Claim:
    task: str
    attempt: int


@dataclass(frozen=True)
class AgentState:
    status: AgentStatus
    breaker: Breaker
    claim: Claim | None = None

    def __post_init__(self) -> None:
        if (self.claim is not None) != (self.status in HOLDING):
            raise ValueError("an agent holds a task exactly when it works or awaits an answer")


class Move(Enum):
    CLAIM = auto()
    WORK = auto()
    CORRECT = auto()
    FINISH = auto()
    WAIT = auto()


def next_move(agent: AgentState, answer: Answer | None) -> Move:
    """What an agent does now, given the answer so far to the attempt that it holds.

    It depends on state alone, never on the message that woke the agent, so a message that is
    late, repeated or about another attempt changes nothing.
    """
    if agent.claim is None:
        return Move.CLAIM if agent.status is AgentStatus.IDLE else Move.WAIT
    if answer is None:
        return Move.WORK if agent.status is AgentStatus.WORKING else Move.WAIT
    return Move.CORRECT if answer is Answer.CHANGES_REQUESTED else Move.FINISH


def fresh(breaker: Breaker) -> AgentState:
    return AgentState(AgentStatus.IDLE_TRIPPED if breaker.tripped else AgentStatus.IDLE, breaker)


def working(agent: AgentState, claim: Claim) -> AgentState:
    return replace(agent, status=AgentStatus.WORKING, claim=claim)


def submitted(agent: AgentState, *, withheld: bool = False) -> AgentState:
    status = AgentStatus.AWAITING_APPROVAL if withheld else AgentStatus.AWAITING_GATE
    return replace(agent, status=status)


def finished(agent: AgentState, answer: Answer, limits: Limits) -> AgentState:
    return fresh(agent.breaker.after(answer, limits))


def paused(agent: AgentState) -> AgentState:
    return AgentState(AgentStatus.PAUSED, agent.breaker)


def rearmed(agent: AgentState) -> AgentState:
    if not agent.breaker.tripped:
        raise Refused(f"it is {agent.status}, not tripped")
    if agent.status is AgentStatus.IDLE_TRIPPED:
        return fresh(Breaker())
    return replace(agent, breaker=Breaker())
