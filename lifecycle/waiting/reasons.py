"""Saying what each waiting task waits for, and where another agent would help."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from graphlib import TopologicalSorter
from typing import assert_never

from lifecycle.agents.budget import Budget
from lifecycle.agents.fleet import MERGER, FleetMode
from lifecycle.agents.state import HOLDING, AgentStatus
from lifecycle.backlog.scheduling import Obstacle
from lifecycle.landing.eligibility import Hold, Reason
from lifecycle.settings.limits import Limits, to_micros, to_usd
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.text import one_line
from lifecycle.views.project import AgentView, ServiceView, Suggestion
from lifecycle.views.tasks import TaskView
from lifecycle.waiting import advice
from lifecycle.waiting.wait import Wait, WaitKind
from lifecycle.wording import money

_DEAD_ENDS = (TaskStatus.BLOCKED, TaskStatus.CANCELLED)
_BLOCKS = (WaitKind.BLOCKED, WaitKind.QUESTION, WaitKind.ALREADY_DONE)
_EVIDENT = (*_BLOCKS, WaitKind.QUEUE, WaitKind.FLEET_DOWN)
"""A task's status says as much, so its `waiting` text stays empty."""
_FLEET_DOWN = Wait(WaitKind.FLEET_DOWN, "waits for the fleet to start", advice.RUN, True)


@dataclass(frozen=True)
class Graph:
    """Dependencies: those of the tasks to explain, and as many behind them as are known."""

    needs: Mapping[str, Sequence[str]]
    statuses: Mapping[str, TaskStatus]
    """Of each task that is needed."""


@dataclass(frozen=True)
class WaitContext:
    """All that a task can wait for."""

    mode: FleetMode
    graph: Graph
    agents: Sequence[AgentView]
    services: Sequence[ServiceView]
    holds: Mapping[str, Hold]
    """From the landing decision."""
    in_hand: Mapping[str, str]
    """For each task that a gatekeeper or the merger is checking, which one."""
    unready_stories: Collection[str]
    limits: Limits
    spent: int
    reserved: int
    coded: Collection[str] = ()
    """Blocked tasks that an unblock would take on with no coder."""
    unconfirmed: Collection[str] = ()
    """Blocked tasks whose coders say that they were done already."""
    base_problem: str | None = None
    """Why no task may start."""
    obstacles: Mapping[str, Obstacle] = field(default_factory=dict)
    """For tasks that would collide with work under way."""

    @cached_property
    def dead_ends(self) -> dict[str, str]:
        return _dead_ends(self.graph)

    @cached_property
    def staffed(self) -> set[str]:
        return staffed_modules(self.agents)

    @cached_property
    def held_for_approval(self) -> dict[str, str | None]:
        """For each module whose agents all await an approval, the task of one of them."""
        able = [agent for agent in self.agents if takes_work(agent)]
        going = {a.module for a in able if a.status is not AgentStatus.AWAITING_APPROVAL}
        return {agent.module: agent.task for agent in able if agent.module not in going}


def explain_waits(tasks: Sequence[TaskView], around: WaitContext) -> list[TaskView]:
    return [_with(task, wait) if (wait := _wait_of(task, around)) else task for task in tasks]


def unreserved_budget(limits: Limits, spent: int) -> Budget:
    """The budget once every reservation is freed. What it can't afford needs a person."""
    return Budget(limits.task_budget, limits.project_budget - spent)


def _with(task: TaskView, wait: Wait) -> TaskView:
    return replace(
        task,
        wait=wait,
        waiting=None if wait.kind in _EVIDENT else wait.cause,
        held_on_forge=wait.kind is WaitKind.FORGE and wait.needs_person,
    )


def _wait_of(task: TaskView, around: WaitContext) -> Wait | None:
    if task.status in FINAL:
        return None
    if task.status is TaskStatus.BLOCKED:
        return _blocked(task, around)
    if task.approval:
        hold = around.holds.get(task.id)
        is_why = hold and hold.reason is Reason.APPROVAL
        cause = hold.text if hold and is_why else f"waits for approval to {task.approval}"
        return Wait(WaitKind.APPROVAL, cause, advice.approve(task), True)
    if task.status is TaskStatus.TODO:
        return _before_claim(task, around)
    if task.status is not TaskStatus.IN_PROGRESS:
        return _after_coding(task, around)
    if task.agent is None:
        cause = "its agent is gone; waits for its edits to be saved"
        return Wait(WaitKind.RESCUE, cause, advice.WAIT)
    coder = next((agent for agent in around.agents if agent.task == task.id), None)
    if coder and coder.waiting:
        return Wait(WaitKind.OUTAGE, coder.waiting, advice.WAIT)
    return _FLEET_DOWN if around.mode is FleetMode.DOWN else None


def _blocked(task: TaskView, around: WaitContext) -> Wait:
    limits, cause = around.limits, one_line(task.question or task.reason or "", 400)
    if task.question:
        return Wait(WaitKind.QUESTION, cause, advice.answer(task, limits), True)
    if task.id in around.unconfirmed:
        return Wait(WaitKind.ALREADY_DONE, cause, advice.confirm(task, limits), True)
    steps = advice.unblock(task, limits, is_coded=task.id in around.coded)
    return Wait(WaitKind.BLOCKED, cause, steps, True)


def _before_claim(task: TaskView, around: WaitContext) -> Wait:
    statuses, limits = around.graph.statuses, around.limits
    held = None
    if task.story and task.story in around.unready_stories:
        cause = f"waits for story {task.story} to be promoted"
        held = Wait(WaitKind.STORY, cause, advice.promote(task.story), True)
    if held and task.proposed_by:  # whether it is wanted at all comes first
        return held
    if culprit := around.dead_ends.get(task.id):
        cause = f"waits for {culprit}, which is {statuses[culprit]}"
        if statuses[culprit] is TaskStatus.CANCELLED:
            return Wait(WaitKind.DEAD_END, cause, advice.give_up(task.id, culprit), True)
        return Wait(WaitKind.DEAD_END, cause, advice.show(culprit, "see why"), True)
    if unmet := [d for d in task.depends_on if statuses[d] is not TaskStatus.MERGED]:
        cause = f"waits for {', '.join(unmet[:5])}{', …' if len(unmet) > 5 else ''} to merge"
        return Wait(WaitKind.DEPENDENCY, cause, advice.show(unmet[0], "see how far it is"))
    if held:
        return held
    at_best, spent = unreserved_budget(limits, around.spent), to_micros(task.spent_usd)
    now = replace(at_best, left=at_best.left - around.reserved)
    if not now.affords(spent):
        cause = (
            f"waits for budget: it reserves {money(to_usd(now.needed(spent)))}, "
            f"and the project has {money(to_usd(max(now.left, 0)))} left"
        )
        steps = advice.raise_budget(limits, to_usd(around.spent + around.reserved))
        return Wait(WaitKind.BUDGET, cause, steps, not at_best.affords(spent))
    if task.module not in around.staffed:
        cause = f"waits for an agent: module {task.module} has none that takes work"
        return Wait(WaitKind.NO_AGENT, cause, advice.staff(task.module, around.agents), True)
    if around.base_problem:
        return Wait(WaitKind.BASE, around.base_problem, advice.SEE_NEEDS, True)
    if around.mode is not FleetMode.UP:
        return _FLEET_DOWN
    if obstacle := around.obstacles.get(task.id):
        steps = advice.show(obstacle.task, "see how far it is")
        return Wait(WaitKind.OVERLAP, obstacle.text, steps)
    if ahead := around.held_for_approval.get(task.module):
        steps = advice.show(ahead, "its agent is free once you approve or deny this")
        return Wait(WaitKind.QUEUE, f"waits for a free agent, behind {ahead}", steps, True)
    return Wait(WaitKind.QUEUE, "waits for a free agent", advice.WAIT)


def _after_coding(task: TaskView, around: WaitContext) -> Wait | None:
    """A merger or gatekeeper that needs a person holds up every task in its queue."""
    has_passed, hold = task.status is TaskStatus.PASSED, around.holds.get(task.id)
    checkers = [s for s in around.services if (s.name == MERGER) == has_passed]
    held_up = next((s for s in checkers if s.needs_person), None)
    if held_up and (has_passed or not hold):
        return Wait(WaitKind.HELD_UP, held_up.waiting or "", advice.RETRY, True)
    if hold:
        return _held(task, hold)
    for checker in checkers:
        if checker.waiting and (has_passed or around.in_hand.get(task.id) == checker.name):
            return Wait(WaitKind.OUTAGE, checker.waiting, advice.WAIT)
    if around.mode is FleetMode.DOWN:
        return _FLEET_DOWN
    if task.id in around.in_hand:
        return None
    cause = "waits for the merger" if has_passed else "waits for a free gatekeeper"
    return Wait(WaitKind.QUEUE, cause, advice.WAIT)


def _held(task: TaskView, hold: Hold) -> Wait:
    match hold.reason:
        case Reason.GATES:
            kind, steps = WaitKind.GATES, advice.WAIT
        case Reason.APPROVAL:
            kind, steps = WaitKind.APPROVAL, advice.approve(task)
        case Reason.FORGE:
            kind, steps = WaitKind.FORGE, advice.show(task.id, "find its pull request")
        case Reason.RED_TARGET:
            kind, steps = WaitKind.RED_TARGET, advice.MEND_TARGET
        case Reason.ANOTHER_FIRST:
            kind, steps = WaitKind.ANOTHER_FIRST, advice.WAIT
        case Reason.DEPENDENCY:
            kind, steps = WaitKind.DEPENDENCY, advice.SEE_NEEDS
        case Reason.BASE:
            kind, steps = WaitKind.BASE, advice.SEE_NEEDS
        case _:
            assert_never(hold.reason)
    return Wait(kind, hold.text, steps, hold.needs_person)


def suggest(
    claimable: Mapping[str, int], agents: Sequence[AgentView], limits: Limits
) -> list[Suggestion]:
    free = Counter(a.module for a in agents if a.status is AgentStatus.IDLE)
    return [
        Suggestion(module, count, free[module])
        for module, count in claimable.items()
        if count > free[module] and len(agents) < limits.max_agents
    ]


def staffed_modules(agents: Sequence[AgentView]) -> set[str]:
    return {agent.module for agent in agents if takes_work(agent)}


def takes_work(agent: AgentView) -> bool:
    halted = agent.tripped or agent.status is AgentStatus.PAUSED
    return agent.on_duty and (agent.status in HOLDING or not halted)


def _dead_ends(graph: Graph) -> dict[str, str]:
    """For each task, a blocked or cancelled one that it depends on, however indirectly."""
    found: dict[str, str] = {}
    for name in TopologicalSorter(graph.needs).static_order():
        for needed in graph.needs.get(name, ()):
            culprit = needed if graph.statuses[needed] in _DEAD_ENDS else found.get(needed)
            if culprit:
                found[name] = culprit
                break
    return found
