"""What a person is shown. These are the client's return types and the shapes of its JSON."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import Generic, Self, TypeVar

from lifecycle.agent import AgentStatus
from lifecycle.evidence import Evidence
from lifecycle.fleet import FleetMode
from lifecycle.guard import Observation
from lifecycle.limits import Limits
from lifecycle.review import Comment
from lifecycle.task import FINAL, Approval, Origin, TaskStatus
from lifecycle.work import Answered, Ruling, TaskSpec

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    """How many there are on all pages."""


@dataclass(frozen=True)
class NextStep:
    command: str
    """For a POSIX shell, in the project's folder."""
    why: str


class WaitKind(StrEnum):
    BLOCKED = "blocked"
    QUESTION = "question"
    ALREADY_DONE = "already_done"
    APPROVAL = "approval"
    DEPENDENCY = "dependency"
    DEAD_END = "dead_end"
    STORY = "story"
    BUDGET = "budget"
    NO_AGENT = "no_agent"
    QUEUE = "queue"
    FLEET_DOWN = "fleet_down"
    RESCUE = "rescue"
    OUTAGE = "outage"
    HELD_UP = "held_up"
    GATES = "gates"
    RED_TARGET = "red_target"
    FORGE = "forge"
    ANOTHER_FIRST = "another_first"
    OVERLAP = "overlap"
    BASE = "base"


@dataclass(frozen=True)
class Wait:
    """Why nobody is at work on an unfinished task."""

    kind: WaitKind
    cause: str
    steps: tuple[NextStep, ...]
    needs_person: bool = False


class NeedKind(StrEnum):
    """In the order in which they are listed: what holds up the most comes first."""

    FLEET_LOST = "fleet_lost"
    CRASH_LOOP = "crash_loop"
    RED_TARGET = "red_target"
    QA_CANNOT_FAIL = "qa_cannot_fail"
    BASE_CONFLICT = "base_conflict"
    SET_ASIDE = "set_aside"
    BUDGET = "budget"
    HELD_UP = "held_up"
    PAUSED = "paused"
    TRIPPED = "tripped"
    NO_AGENT = "no_agent"
    LONG_WAIT = "long_wait"
    QUESTION = "question"
    APPROVAL = "approval"
    FORGE = "forge"
    ALREADY_DONE = "already_done"
    BLOCKED = "blocked"
    CANCELLED_DEPENDENCY = "cancelled_dependency"
    STORY = "story"


@dataclass(frozen=True)
class Need:
    """Something that only a person can do."""

    id: str
    """The same for as long as this need lasts."""
    kind: NeedKind
    subject: str
    """The task, story, module, actor, branch or endpoint that it is about."""
    summary: str
    cause: str
    """What was seen, such as a test's output. Empty where the summary says it all."""
    steps: tuple[NextStep, ...]
    task: "TaskView | None" = None
    """The subject, if that is a task in flight or a blocked one."""
    evidence: Evidence | None = None
    """On that task's change. Only a page of needs has it."""
    pull_request: str | None = None
    """The address of that task's, likewise."""
    unsent_comments: int = 0


@dataclass(frozen=True)
class TaskView:
    id: str
    title: str
    module: str
    status: TaskStatus
    branch: str
    story: str | None
    priority: int
    depends_on: tuple[str, ...]
    agent: str | None
    corrections: int
    conflicts: int
    spent_usd: float
    """The sum of the costs that were reported."""
    cost_unknown: bool
    """Whether some attempt reported no cost."""
    reason: str | None
    origin: Origin | None
    commit: str | None
    since: datetime
    """When it got this status."""
    waiting: str | None = None
    approval: Approval | None = None
    """The approval that it waits for."""
    shipped: bool = False
    """Whether it is merged, and the base holds it too."""
    corrections_made: int = 0
    """All of them. `corrections` counts only those since its last unblock."""
    held_on_forge: bool = False
    """Whether its pull request waits for a person there."""
    wait: Wait | None = None
    """None once it has ended, and while a coder, a gate or the merger is at work on it."""
    question: str | None = None
    """Its coder's, while that waits for an answer."""
    proposed_by: str | None = None
    """The task whose coder proposed it."""
    coder_time: float = 0
    """Seconds that its coders have worked at an unknown cost."""

    @property
    def is_only_proposed(self) -> bool:
        """Nobody has asked for it yet."""
        return bool(self.proposed_by and self.wait and self.wait.kind is WaitKind.STORY)


@dataclass(frozen=True)
class AgentView:
    name: str
    module: str
    status: AgentStatus
    task: str | None
    pid: int | None
    node: str | None
    consecutive_blocked: int
    tripped: bool
    limits: Limits
    on_duty: bool
    """False once it has been stopped or has crashed too often."""
    waiting: str | None
    waiting_until: datetime | None
    standby: bool = False
    """Whether it is started only once there is work for it."""


@dataclass(frozen=True)
class ServiceView:
    name: str
    pid: int | None
    node: str | None
    task: str | None
    waiting: str | None
    waiting_until: datetime | None
    needs_person: bool
    """Whether what it waits for will not pass by itself."""
    standby: bool = False
    """Whether it is started only once there is work for it."""


@dataclass(frozen=True)
class Suggestion:
    """A module with more claimable tasks than free agents."""

    module: str
    claimable: int
    """At least this many: only the head of the module's queue is looked at."""
    free_agents: int


@dataclass(frozen=True)
class CoderDown:
    """A coder that is passed over for its fallback."""

    coder: str
    cause: str
    until: datetime


@dataclass(frozen=True)
class SetAsideRow:
    id: int
    kind: str
    addressee: str | None
    error: str


@dataclass(frozen=True)
class Flagged:
    """A task, passed or merged, in whose change the guard found something."""

    task: str
    title: str
    status: TaskStatus
    held: bool
    """Whether it waits for approval."""
    found: tuple[Observation, ...]


@dataclass(frozen=True)
class Overview:
    """The project at a glance. It lists only some tasks, so a large backlog does not slow it."""

    project: str
    fleet: FleetMode
    repo: str
    base: str
    target: str
    spent_usd: float
    cost_unknown: bool
    """Whether some attempt reported no cost."""
    limits: Limits
    modules: list[str]
    counts: dict[TaskStatus, int]
    approvals: int
    """How many tasks wait for approval."""
    tasks: list[TaskView]
    agents: list[AgentView]
    services: list[ServiceView]
    suggestions: list[Suggestion]
    set_aside: list[SetAsideRow]
    needs: Page[Need]
    """What needs a person, in the whole backlog. An overview lists the first of each kind."""
    flagged: list[Flagged]
    """The latest first."""
    dashboard: str | None
    """The address of Ray's dashboard, while the fleet is up."""
    unshipped: int = 0
    """How many merged tasks the base did not hold when the merger last looked."""
    base_problem: str | None = None
    """Why the base's latest commit could not be brought into the target."""
    lost: bool = False
    """Whether the fleet's processes died all at once, so that nobody could record it."""
    planning_usd: float = 0
    """The part of `spent_usd` that `rota plan` cost."""
    coders_down: tuple[CoderDown, ...] = ()
    forge: str = "git"
    """Its kind."""

    def with_fleet_lost(self) -> Self:
        return replace(
            self,
            lost=True,
            dashboard=None,
            agents=[replace(agent, pid=None) for agent in self.agents],
            services=[replace(service, pid=None) for service in self.services],
        )

    def having(self, status: TaskStatus) -> list[TaskView]:
        return [task for task in self.tasks if task.status is status]


@dataclass(frozen=True, kw_only=True)
class Status(Overview):
    """The project with every task, in the order in which they were added."""

    moving: bool
    """Whether anything can still move without a person."""

    def with_fleet_lost(self) -> Self:
        return replace(super().with_fleet_lost(), moving=False)

    @property
    def finished(self) -> bool:
        """Whether every task is merged, cancelled, waiting for approval, or only proposed."""
        return all(t.status in FINAL or t.approval or t.is_only_proposed for t in self.tasks)


@dataclass(frozen=True)
class StoryView:
    id: str
    ready: bool


@dataclass(frozen=True)
class Pulse:
    """The state in brief: cheap enough to read after every commit."""

    fleet: FleetMode
    moving: bool
    counts: dict[TaskStatus, int]
    agents: list[AgentView]


@dataclass(frozen=True)
class AttemptView:
    number: int
    agent: str
    node: str
    started_at: datetime
    ended_at: datetime | None
    outcome: str | None
    commit: str | None
    summary: str
    cost_usd: float | None
    cost_partial: bool
    """Whether that is an estimate, or only a part."""
    review_cost_usd: float
    coder: str = ""
    denied: tuple[str, ...] = ()
    """The calls of tools that the coder's own program refused."""


@dataclass(frozen=True)
class VerdictView:
    at: datetime
    attempt: int
    gate: str
    ruling: Ruling
    commit: str
    findings: str


@dataclass(frozen=True)
class PullRequestView:
    number: int
    branch: str
    commit: str
    state: str
    url: str | None = None


@dataclass(frozen=True)
class TaskDetail(TaskView):
    spec: TaskSpec | None = None
    findings: str = ""
    hint: str = ""
    pull_request: PullRequestView | None = None
    attempts: tuple[AttemptView, ...] = ()
    verdicts: tuple[VerdictView, ...] = ()
    evidence: Evidence | None = None
    """On its present change, if it has one."""
    answers: tuple[Answered, ...] = ()
    follow_ups: tuple[str, ...] = ()
    """The tasks that its coder proposed."""
    comments: tuple[Comment, ...] = ()
    reverts: str | None = None


@dataclass(frozen=True)
class Event:
    id: int
    at: datetime
    type: str
    actor: str
    task: str | None
    agent: str | None
    data: dict[str, object]


@dataclass(frozen=True)
class AttemptLog:
    """Where an attempt's output is."""

    number: int
    agent: str
    node: str
    path: str
    tail: str
    ended: bool
