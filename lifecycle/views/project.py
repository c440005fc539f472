"""The project and its fleet, as the client returns them and its JSON shows them."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic, Self, TypeVar

from lifecycle.agents.fleet import FleetMode
from lifecycle.agents.state import AgentStatus
from lifecycle.settings.limits import Limits
from lifecycle.task.evidence import Evidence
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.views.reading_list import Flagged, ReadingList
from lifecycle.views.tasks import RunningStep, TaskView
from lifecycle.waiting.wait import NeedKind, NextStep

T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    """How many there are on all pages."""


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
    step: RunningStep | None = None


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
    reading: ReadingList
    flagged: list[Flagged]
    """Those of its items in which the guard found something."""
    dashboard: str | None
    """The address of Ray's dashboard, while the fleet is up."""
    unshipped: int = 0
    """How many merged tasks the base does not hold."""
    unshipped_commits: int = 0
    """How many commits of no task the target has, and the base lacks."""
    stale: str | None = None
    """Why those two could not be compared with the repository."""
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
            services=[replace(service, pid=None, step=None) for service in self.services],
            tasks=[replace(task, step=None) for task in self.tasks],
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
class Pulse:
    """The state in brief: cheap enough to read after every commit."""

    fleet: FleetMode
    moving: bool
    counts: dict[TaskStatus, int]
    agents: list[AgentView]
    services: list[ServiceView]


@dataclass(frozen=True)
class Event:
    id: int
    at: datetime
    type: str
    actor: str
    task: str | None
    agent: str | None
    data: dict[str, object]
