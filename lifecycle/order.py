"""The order in which tasks can run."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from lifecycle.work import TaskSpec


@dataclass(frozen=True)
class Step:
    task: str
    title: str
    after: tuple[str, ...]
    round: int
    """From 1. Tasks of one round can run at the same time, once the rounds before have merged."""


def in_order(tasks: Sequence[TaskSpec]) -> list[Step]:
    """A dependency that is not among the tasks takes no round."""
    needs = {task.id: task.depends_on for task in tasks}
    rounds: dict[str, int] = {}
    for name in TopologicalSorter(needs).static_order():
        rounds[name] = (
            1 + max(map(rounds.__getitem__, needs[name]), default=0) if name in needs else 0
        )
    steps = [Step(task.id, task.title, task.depends_on, rounds[task.id]) for task in tasks]
    return sorted(steps, key=lambda step: step.round)
