"""What to tell a person, given what they have been told: each need once, and the end of a run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.text import one_line
from lifecycle.views.project import Need
from lifecycle.waiting.needs import ProjectState, need_id, needs_of
from lifecycle.waiting.wait import NeedKind
from lifecycle.wording import by_status, money

ADDRESSEE_PREFIX = "notify."
"""With an endpoint's name, this is its key in rota.toml and the addressee of its outbox rows."""

_REST = "rest:"


@dataclass(frozen=True)
class Rest:
    """What the fleet has done by the time that nothing can move."""

    last_attempt: int
    counts: Mapping[TaskStatus, int]
    spent_usd: float
    cost_unknown: bool

    @property
    def id(self) -> str:
        """A rest is news only after more work, not after a restart or a person's command."""
        return f"{_REST}{self.last_attempt}:{self.counts[TaskStatus.MERGED]}"


@dataclass(frozen=True)
class News:
    fresh: dict[str, str]
    """By id, what to say."""
    over: set[str]
    """The ids to forget, so that a need that returns is told again."""


def news(state: ProjectState, rest: Rest | None, told: Collection[str]) -> News:
    current = {need.id: need for need in needs_of(state)}
    fresh = {key: _notice(need) for key, need in current.items() if key not in told}
    # An actor stops waiting for each try, which is not the end of its wait.
    lasting = [
        need_id(kind, name, since)
        for name, since in state.waiting_since.items()
        for kind in (NeedKind.HELD_UP, NeedKind.LONG_WAIT)
    ]
    if rest and rest.id not in told:
        fresh[rest.id] = _closing_words(rest)
    else:
        lasting.append(_REST)
    kept = tuple(lasting)
    return News(fresh, {key for key in told if key not in current and not key.startswith(kept)})


def _notice(need: Need) -> str:
    said = one_line(f"{need.summary}: {need.cause}" if need.cause else need.summary, 400)
    return f"{said.removesuffix('.')}. Next: {need.steps[0].command}"


def _closing_words(rest: Rest) -> str:
    left = any(count for status, count in rest.counts.items() if status not in FINAL)
    outcome = "Nothing more can move without you" if left else "The backlog is finished"
    cost = money(rest.spent_usd, incomplete=rest.cost_unknown)
    return f"{outcome}. {by_status(rest.counts)}. Cost: {cost}."
