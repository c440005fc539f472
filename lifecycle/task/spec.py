"""What is asked."""

from dataclasses import dataclass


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
