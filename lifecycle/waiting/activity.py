"""Whether anything can still move without a person. When nothing can, `rota run` ends."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lifecycle.agents.fleet import MERGER, FleetMode
from lifecycle.agents.state import AgentStatus
from lifecycle.task.state import IN_FLIGHT
from lifecycle.views.project import AgentView, ServiceView
from lifecycle.views.tasks import TaskView
from lifecycle.waiting.reasons import takes_work


@dataclass(frozen=True)
class Activity:
    """More chores or claimable modules never stop what moves without them.

    So a reader may ask without them, and read them only if the answer is no.
    """

    mode: FleetMode
    agents: Sequence[AgentView]
    services: Sequence[ServiceView] = ()
    tasks: Sequence[TaskView] = ()
    """With their waits: all in flight, though those that have passed and owe an approval may be
    left out."""
    merger_has_chores: bool = False
    """The base is to be caught up with, or the forge to be told of a task that has ended."""
    proof_is_owed: bool = False
    """Nobody has found out yet whether QA, as it is set now, can fail."""
    claimable_modules: Collection[str] = ()


def is_coding(mode: FleetMode, agents: Sequence[AgentView]) -> bool:
    """Where this holds, so does `can_move`, and it takes far less reading."""
    return mode is not FleetMode.DOWN and any(a.status is AgentStatus.WORKING for a in agents)


def can_move(now: Activity) -> bool:
    if now.mode is FleetMode.DOWN:
        return False
    held_up = {service.name for service in now.services if service.needs_person}
    # An agent that has yet to hear of its task's end is still moving: it may claim or trip.
    stuck = {(task.agent, task.id) for task in now.tasks if not _gets_on(task)}
    free = [agent for agent in now.agents if (agent.name, agent.task) not in stuck]
    return (
        is_coding(now.mode, now.agents)
        or any(_gets_on(task) for task in now.tasks)
        or (now.merger_has_chores and MERGER not in held_up)
        or (now.proof_is_owed and held_up <= {MERGER})
        or any(agent.task for agent in free)
        or (
            now.mode is FleetMode.UP
            and any(takes_work(a) and a.module in now.claimable_modules for a in free)
        )
    )


def _gets_on(task: TaskView) -> bool:
    return task.status in IN_FLIGHT and not (task.wait and task.wait.is_stuck)
