"""Why a task waits, and what to do about it."""

from dataclasses import dataclass
from enum import StrEnum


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
