"""Which of a module's coders takes a task. Each is known by its place: 0, then the fallbacks."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from lifecycle.settings.schema import CoderSettings, CoderTable


def downtime_seconds(retry_after: float, *, no_credit: bool) -> float:
    """How long a coder is passed over. Never so briefly that two would swap a task in a loop."""
    if retry_after > 0:
        return max(retry_after, 60)
    return 1800 if no_credit else 300


@dataclass(frozen=True)
class Downtime:
    until: float
    """A timestamp."""
    no_credit: bool = False
    """It is tried again then, but nobody waits for it: only a person can end this."""
    coder: str = ""
    cause: str = ""


@dataclass(frozen=True)
class Chain:
    table: CoderTable
    own_command: str = ""
    """The task's, which stands in for the first coder's."""

    def coder(self, place: int) -> CoderSettings:
        """The settings may have lost a fallback since the place was stored."""
        return self.table.chain[self._within(place)]

    def command(self, place: int) -> str:
        is_scripted = self._within(place) == 0 and self.table.kind == "command"
        return self.own_command if is_scripted else ""

    def name(self, place: int) -> str:
        coder, place = self.coder(place), self._within(place)
        program = coder.command.split()[0].rpartition("/")[2] if coder.kind == "acp" else coder.kind
        name = f"{program} {coder.model}".strip()
        return f"{name} (fallback {place})" if place else name

    def key(self, place: int) -> str:
        """The same for the same coder in any module, and new once its settings change."""
        keys = self.coder(place).model_dump_json(exclude={"fallback", "when"})
        return hashlib.sha256(f"{keys}{self.command(place)}".encode()).hexdigest()[:16]

    def places(self, first: int = 0) -> list[int]:
        """Of those that may take a task which has got as far as `first`."""
        return [self._within(first), *self._after(first, "outage")]

    def after_rejection(self, first: int) -> int | None:
        return next(iter(self._after(first, "rejected")), None)

    def choose(self, first: int, down: Mapping[str, Downtime], now: float) -> int:
        """The first that is not down, or else the one that is back soonest."""
        waits = self._waits(first, down, now)
        return min(waits, key=waits.__getitem__)

    def fallback_delay(
        self, first: int, place: int, down: Mapping[str, Downtime], now: float
    ) -> float | None:
        """Seconds until another can take over from this one. None if none will."""
        others = (wait for other, wait in self._waits(first, down, now).items() if other != place)
        soonest = min(others, default=float("inf"))
        return None if soonest == float("inf") else soonest

    def _waits(self, first: int, down: Mapping[str, Downtime], now: float) -> dict[int, float]:
        def wait(downtime: Downtime | None) -> float:
            if downtime is None or downtime.until <= now:
                return 0
            return float("inf") if downtime.no_credit else downtime.until - now

        return {place: wait(down.get(self.key(place))) for place in self.places(first)}

    def _after(self, first: int, cause: str) -> list[int]:
        fallbacks = enumerate(self.table.fallback, 1)
        return [place for place, coder in fallbacks if place > first and cause in coder.when]

    def _within(self, place: int) -> int:
        return min(place, len(self.table.fallback))
