"""What is asked."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class TaskSpec:
    """A task as the backlog states it."""

    id: str
    title: str
    module: str
    description: str = ""
    acceptance: tuple[str, ...] = ()
    check: str = ""
    command: str = ""
    priority: int = 0
    story: str | None = None
    depends_on: tuple[str, ...] = ()
    touches: tuple[str, ...] = ()
    """Globs of the files that it is expected to change."""
    may_change: tuple[str, ...] = ()
    """Globs of the files that the guard lets it change."""


def wording_of(task: TaskSpec) -> dict[str, Any]:
    """What its coder works from. Work that was done for other words is done again."""
    return {"title": task.title, "description": task.description, "acceptance": [*task.acceptance]}


def wording_before(wording: Mapping[str, Any], replaced: Mapping[str, Any]) -> dict[str, Any]:
    return {key: replaced.get(key, value) for key, value in wording.items()}


def wording_as_text(wording: Mapping[str, Any]) -> str:
    criteria = "\n".join(f"- {each}" for each in wording["acceptance"])
    return "\n\n".join(filter(None, [wording["title"], wording["description"], criteria]))
