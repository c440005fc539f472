"""What needs a person, and what they can do about it. Every interface reads this one list."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from lifecycle.agents.fleet import FleetMode
from lifecycle.agents.state import AgentStatus
from lifecycle.landing.target import BaseMergeResult
from lifecycle.settings.limits import to_usd
from lifecycle.settings.schema import Settings
from lifecycle.text import counted
from lifecycle.views.project import AgentView, Need, NeedKind, ServiceView, SetAsideRow
from lifecycle.views.tasks import TaskView
from lifecycle.waiting import advice
from lifecycle.waiting.advice import Steps
from lifecycle.waiting.reasons import staffed_modules
from lifecycle.waiting.wait import NextStep, WaitKind
from lifecycle.wording import duration, money

TIMED_WAITS = (WaitKind.RESCUE, WaitKind.GATES, WaitKind.FORGE, WaitKind.ANOTHER_FIRST)
"""A task's waits that should end soon. An outage is timed for the actor that meets it."""

_ORDER = {kind: place for place, kind in enumerate(NeedKind)}


@dataclass(frozen=True)
class ProjectState:
    """What needs are worked out from. Of tasks still to do it holds only what they share."""

    now: datetime
    mode: FleetMode
    settings: Settings
    agents: Sequence[AgentView] = ()
    services: Sequence[ServiceView] = ()
    tasks: Sequence[TaskView] = ()
    """Those in flight and the blocked ones, with their waits."""
    last_news: Mapping[str, datetime] = field(default_factory=dict)
    """For each task with a timed wait, the time of its latest event."""
    waiting_since: Mapping[str, datetime] = field(default_factory=dict)
    """For each actor that waits, or is between two tries, when that began."""
    crashing_services: Mapping[str, str] = field(default_factory=dict)
    """With the cause of the latest crash."""
    modules_with_work: Collection[str] = ()
    held_stories: Sequence[str] = ()
    """Not ready, and with a task to do."""
    stranded: Sequence[tuple[str, str]] = ()
    """Each unfinished task that depends on a cancelled one, and that one."""
    spent: int = 0
    reserved: int = 0
    is_short_of_budget: bool = False
    """Whether some task to do could not be claimed even if nothing were reserved."""
    target_tip: str = ""
    base_problem: BaseMergeResult | None = None
    """Why the base's latest commit can't be brought in."""
    homeless: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each module that the settings no longer have, the first of its tasks to do."""
    blind_qa: str | None = None
    """The likely cause, if QA stayed green on spoiled source."""
    set_aside: Sequence[SetAsideRow] = ()
    lost: bool = False


def needs_of(state: ProjectState) -> list[Need]:
    found = [*_of_project(state), *_of_actors(state), *_of_tasks(state), *_of_backlog(state)]
    return sorted(found, key=lambda need: _ORDER[need.kind])


def need_id(kind: NeedKind, subject: str, *occasion: object) -> str:
    """The occasion tells a need from an earlier one of its subject that nobody saw end."""
    return ":".join([kind, subject, *(_digest(part) for part in occasion)])


def _digest(part: object) -> str:
    text = str(part.timestamp() if isinstance(part, datetime) else part)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _need(
    kind: NeedKind,
    subject: str,
    summary: str,
    steps: Steps,
    cause: str | None = None,
    occasion: Sequence[object] = (),
    task: TaskView | None = None,
) -> Need:
    return Need(need_id(kind, subject, *occasion), kind, subject, summary, cause or "", steps, task)


def _of_project(state: ProjectState) -> Iterator[Need]:
    project, target = state.settings.project, state.settings.merge.into
    if state.lost:
        recover = (NextStep("rota up", "the fleet's processes are gone; this recovers it"),)
        yield _need(NeedKind.FLEET_LOST, project.name, "The fleet's processes are gone", recover)
    if red := [t.wait for t in state.tasks if t.wait and t.wait.kind is WaitKind.RED_TARGET]:
        summary = f"QA is red on {target} itself, which holds up {counted(len(red), 'task')}"
        steps, cause = red[0].steps, red[0].cause
        yield _need(NeedKind.RED_TARGET, target, summary, steps, cause, [state.target_tip])
    if state.blind_qa is not None:
        summary = "QA does not test the task's code: it stays green when the source is spoiled"
        steps = (NextStep("rota doctor", "after changing gates.qa.command: prove that it can"),)
        yield _need(NeedKind.QA_CANNOT_FAIL, project.name, summary, steps, state.blind_qa)
    if tried := state.base_problem:
        summary = f"{project.base} can't be brought into {target}"
        summary += ", so no task starts or lands" if tried.halts else ""
        steps = advice.follow_base(tried.fault, project, target)
        yield _need(
            NeedKind.BASE_CONFLICT, project.base, summary, steps, tried.problem, [tried.base]
        )
    for name, error in {row.addressee or row.kind: row.error for row in state.set_aside}.items():
        steps = (NextStep("rota up", "retry the messages that kept failing"),)
        yield _need(NeedKind.SET_ASIDE, name, f"Messages to {name} kept failing", steps, error)


def _of_actors(state: ProjectState) -> Iterator[Need]:
    for agent in state.agents:
        name, steps = agent.name, advice.revive(agent)
        if agent.tripped:
            summary = f"Agent {name} has tripped its breaker, and waits to be rearmed"
            yield _need(NeedKind.TRIPPED, name, summary, steps)
        if agent.status is AgentStatus.PAUSED:
            yield _need(NeedKind.PAUSED, name, f"Agent {name} is paused", steps, agent.waiting)
        elif agent.status is AgentStatus.CRASHED and not agent.on_duty:
            summary = f"Agent {name} keeps crashing, and waits to be started"
            yield _need(NeedKind.CRASH_LOOP, name, summary, steps, agent.waiting)
        else:
            yield from _if_long(state, name, agent.waiting)
    for service in state.services:
        name, cause = service.name, service.waiting
        if service.needs_person:
            occasion = [state.waiting_since.get(name), cause]
            summary = f"{name} is held up"
            yield _need(NeedKind.HELD_UP, name, summary, advice.RETRY, cause, occasion)
        else:
            yield from _if_long(state, name, cause)
    for name, cause in state.crashing_services.items():
        summary = f"{name} keeps crashing"
        yield _need(NeedKind.CRASH_LOOP, name, summary, advice.INVESTIGATE, cause)


def _if_long(
    state: ProjectState, subject: str, cause: str | None, task: TaskView | None = None
) -> Iterator[Need]:
    since = (state.last_news if task else state.waiting_since).get(subject)
    patience = state.settings.supervision.tell_after
    if cause and since and (state.now - since).total_seconds() >= patience:
        summary = f"{'Task ' if task else ''}{subject} has waited for over {duration(patience)}"
        steps = advice.show(subject, "see how far it is") if task else advice.INVESTIGATE
        yield _need(NeedKind.LONG_WAIT, subject, summary, steps, cause, [since], task)


def _of_tasks(state: ProjectState) -> Iterator[Need]:
    for task in state.tasks:
        if (wait := task.wait) is None:
            continue
        name, occasion = task.id, [task.since, task.commit]
        if wait.kind is WaitKind.BLOCKED:
            summary = f"Task {name} is blocked"
            yield _need(NeedKind.BLOCKED, name, summary, wait.steps, task.reason, occasion, task)
        elif wait.kind is WaitKind.QUESTION:
            summary = f"The coder of task {name} has a question"
            yield _need(NeedKind.QUESTION, name, summary, wait.steps, task.question, occasion, task)
        elif wait.kind is WaitKind.ALREADY_DONE:
            kind, summary = NeedKind.ALREADY_DONE, f"Task {name} may be done already"
            yield _need(kind, name, summary, wait.steps, task.reason, occasion, task)
        elif wait.kind is WaitKind.APPROVAL:
            asked = f"approval to {task.approval or 'merge'}"
            why = "" if wait.cause == f"waits for {asked}" else wait.cause
            summary = f"Task {name} waits for your {asked}"
            yield _need(NeedKind.APPROVAL, name, summary, wait.steps, why, occasion, task)
        elif wait.kind is WaitKind.FORGE and wait.needs_person:
            summary, occasion = f"Task {name} waits for a person", [*occasion, wait.cause]
            yield _need(NeedKind.FORGE, name, summary, wait.steps, wait.cause, occasion, task)
        elif wait.kind in TIMED_WAITS and state.mode is not FleetMode.DOWN:
            yield from _if_long(state, name, wait.cause, task)


def _of_backlog(state: ProjectState) -> Iterator[Need]:
    limits = state.settings.limits
    if state.is_short_of_budget:
        cause = (
            f"{money(to_usd(state.spent))} of {money(limits.project_budget_usd)} is spent, "
            f"and a new task reserves {money(limits.task_budget_usd)}"
        )
        steps = advice.raise_budget(limits, to_usd(state.spent + state.reserved))
        summary, name = "The project's budget is used up", state.settings.project.name
        yield _need(NeedKind.BUDGET, name, summary, steps, cause, [limits.project_budget])
    for module in sorted(set(state.modules_with_work) - staffed_modules(state.agents)):
        if names := state.homeless.get(module):
            summary = f"Module {module} has tasks to do, and is no longer in rota.toml"
            steps = tuple(s for n in names for s in advice.move(n, min(state.settings.modules)))
            yield _need(NeedKind.NO_AGENT, module, summary, steps)
        elif not _is_staffed_at_start(state, module):
            summary = f"Module {module} has tasks to do, and no agent that takes work"
            yield _need(NeedKind.NO_AGENT, module, summary, advice.staff(module, state.agents))
    for task, cancelled in state.stranded:
        summary = f"Task {task} depends on {cancelled}, which is cancelled"
        steps = advice.give_up(task, cancelled)
        yield _need(NeedKind.CANCELLED_DEPENDENCY, task, summary, steps, occasion=[cancelled])
    for story in state.held_stories:
        summary = f"Story {story} waits to be promoted"
        yield _need(NeedKind.STORY, story, summary, advice.promote(story))


def _is_staffed_at_start(state: ProjectState, module: str) -> bool:
    """Its agents are enrolled only when the fleet first starts."""
    wanted = state.settings.modules.get(module)
    is_new = all(agent.module != module for agent in state.agents)
    return state.mode is FleetMode.DOWN and is_new and wanted is not None and wanted.agents > 0
