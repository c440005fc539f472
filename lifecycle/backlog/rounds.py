"""The order in which tasks can run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from lifecycle.task.spec import TaskSpec
from lifecycle.task.state import TaskStatus

Needs = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Step:
    task: str
    title: str
    after: tuple[str, ...]
    round: int
    """From 1. Tasks of one round can run at the same time, once the rounds before have merged."""


@dataclass(frozen=True)
class Node(Step):
    status: TaskStatus
    holds_up: int
    """How many tasks wait for it, directly or not."""


@dataclass(frozen=True)
class Order:
    nodes: tuple[Node, ...]
    """The unfinished tasks that are blocked, wait for another, or that another waits for."""
    linked: int
    """How many such tasks there are, if not all are listed."""
    unlinked: int
    """How many other unfinished tasks there are."""


def in_order(tasks: Sequence[TaskSpec]) -> list[Step]:
    rounds = rounds_of({task.id: task.depends_on for task in tasks})
    steps = [Step(task.id, task.title, task.depends_on, rounds[task.id]) for task in tasks]
    return sorted(steps, key=lambda step: step.round)


def rounds_of(needs: Needs) -> dict[str, int]:
    """In an order in which the tasks could run. A dependency that is no key takes no round."""
    rounds: dict[str, int] = {}
    for name in TopologicalSorter(needs).static_order():
        if name in needs:
            rounds[name] = 1 + max((rounds.get(other, 0) for other in needs[name]), default=0)
    return rounds


def held_up_by(needs: Needs) -> dict[str, int]:
    """A set of tasks is a number's bits, so the cost grows with the square of their count."""
    behind = dict.fromkeys(rounds_of(needs), 0)
    for bit, name in enumerate(reversed(behind)):
        for needed in behind.keys() & needs[name]:
            behind[needed] |= behind[name] | 1 << bit
    return {name: waiting.bit_count() for name, waiting in behind.items()}
