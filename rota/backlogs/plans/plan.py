"""Another tool's plan, as its reader gives it. It has no place for a command or a permission."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rota.backlogs.links import Kind
from rota.backlogs.meanings import Meanings


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    meanings: Meanings
    is_on_disk: bool
    """Whether the files beside it may be read."""


@dataclass
class Item:
    place: str
    id: str
    title: str
    kind: Kind = Kind.TASK
    status: str = ""
    """As written, where the reader leaves it to say whether a task is finished."""
    description: str = ""
    acceptance: Sequence[str] = ()
    priority: str = ""
    story: str | None = None
    labels: Sequence[str] = ()
    after: Sequence[str] = ()
    parent: str | None = None
    stage: int | None = None
    """Tasks of one stage run together, after those of the stage before."""
    held_in: str | None = None
    """The story that holds it back, if its own tool would not run it now."""
    is_cancelled: bool = False
    """Finished, though nobody did it."""
    line: str = ""
    """What a plain checklist would take as its title."""


@dataclass(frozen=True)
class Plan:
    format: str
    items: Sequence[Item]
    name: str = ""
    """Tells it from other plans with the same ids. Empty where ids are unique anyway."""
    notes: Sequence[str] = field(default_factory=list)
    only: str | None = None
    """The one item to import. The others say what is finished."""


def sections(*parts: tuple[str, str]) -> str:
    """A description, from the headings and texts of its parts."""
    return "\n\n".join(f"{name}:\n{text}" if name else text for name, text in parts if text)
