"""What a command says that it did, or would do. The client returns these too."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lifecycle.backlog.rounds import Step
from lifecycle.views.reading_list import ReadingList
from lifecycle.waiting.wait import NextStep


@dataclass(frozen=True)
class Revert:
    task: str
    """The new task that takes the change out."""
    built_on: list[str]
    """Tasks that depend on the change, or that changed its files after it."""


@dataclass(frozen=True)
class Rebase:
    tasks: int
    """How many are to land again, at most."""
    kept_as: str
    """The branch that will hold the old target."""
    left_behind: list[str]
    """People's own commits that can't be carried over, with subjects. They stay on that branch."""
    given_up: list[str]
    """Those that the base once had and has dropped, latest first. They go with that branch."""
    carried: Sequence[str] = ()
    """People's other commits on the target, which are put back on it."""


@dataclass(frozen=True)
class ShipFirst:
    """Another project, whose base lacks work that a shipment rests on."""

    project: str
    folder: str
    tasks: Sequence[str]
    """Those of its unshipped tasks on which the shipment's depend."""
    reason: str


@dataclass(frozen=True)
class Shipment:
    target: str
    base: str
    commit: str | None = None
    """The target's tip. None if the base holds all that the target does."""
    tasks: Sequence[str] = ()
    """Those that the base lacks, in the order in which they landed."""
    flagged: Sequence[str] = ()
    """Those of them that are on the reading list."""
    reading: ReadingList = field(default_factory=ReadingList)
    other_commits: Sequence[str] = ()
    """People's own commits on the target, each with its subject."""
    conflicts: Sequence[str] = ()
    """The files in which the target conflicts with the base."""
    title: str = ""
    text: str = ""
    """The pull request's, in Markdown."""
    url: str | None = None
    """The pull request's. None with plain git, and in a dry run."""
    opened: bool = False
    """Whether the pull request is new."""
    steps: Sequence[NextStep] = ()
    """With plain git, the commands that ship it. With a `problem`, those that settle that."""
    problem: str = ""
    """Why it may not be shipped. Only a dry run gives it, since any other is refused."""
    warnings: Sequence[str] = ()
    """Of commits and tasks that are left out, and of dependencies that are gone."""
    ship_first: Sequence[ShipFirst] = ()


@dataclass(frozen=True)
class Started:
    already_up: bool
    dashboard: str | None
    token_command: str
    """Prints the token that the dashboard asks for."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Imported:
    added: list[str]
    updated: list[str]
    unchanged: list[str]
    started: list[str]
    """Tasks that differ in the backlog and were left alone, because work on them has begun."""
    notes: list[str]
    """What the file holds that was not read as a task."""
    format: str = ""
    """The tool whose plan the file was recognised as."""
    order: tuple[Step, ...] = ()
    """Of the tasks that would be added or updated. Only a dry run gives it."""


@dataclass(frozen=True)
class Plan:
    file: str | None
    """None if the coder found nothing missing."""
    added: list[str]
    order: tuple[Step, ...]
    """Of all the tasks in the file."""
    cost_usd: float
    cost_unknown: bool


@dataclass(frozen=True)
class NodeCheck:
    """What was proved to work on a node, and what failed next."""

    node: str
    passed: list[str]
    failure: str | None
