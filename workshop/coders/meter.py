"""Counting what a coder spends, in micro-dollars, while it spends it."""

from collections.abc import Callable
from enum import Enum, auto
from threading import RLock

from lifecycle.task.attempt import Cost


class Overlap(Enum):
    """How much of what a coder reports has also passed through the gateway."""

    NONE = auto()
    SOME = auto()
    ALL = auto()


class Meter:
    """One for an attempt or a review, which may take several runs of its coder."""

    def __init__(self, left: int, record: Callable[[Cost], int]) -> None:
        """`record` stores the total, and returns what is then left of the task's budget."""
        self.left = left
        self.total = Cost()
        self._record = record
        self._recorded = self.total
        self._earlier_runs: Cost | None = None
        self._allowed = left
        """What the total could reach when this run began."""
        self._reported = Cost()
        self._forwarded: Cost | None = None
        self._overlap = Overlap.SOME
        self._lock = RLock()  # the gateway has a thread of its own

    @property
    def spent(self) -> bool:
        return self.left <= 0

    @property
    def was_raised(self) -> bool:
        """Whether a person raised the budget during this run."""
        return not self.spent and (self.total.micros or 0) + self.left > self._allowed

    @property
    def was_cut(self) -> bool:
        return (self.total.micros or 0) + self.left < self._allowed

    def has_budget(self) -> bool:
        """As of now: a person may have raised a budget that was spent."""
        with self._lock:
            if self.spent:
                self.left = self._record(self.total)
            return not self.spent

    def begin_run(self, overlap: Overlap) -> None:
        self._allowed = (self.total.micros or 0) + self.left
        self._forwarded, self._overlap = None, overlap
        self.note(None)

    def charge(self, more: Cost) -> None:
        """Add the cost of a response that passed through the gateway."""
        with self._lock:
            self._forwarded = self._forwarded + more if self._forwarded else more
            self.read(self._reported.micros, partial=self._reported.partial)

    def read(self, run_cost: int | None, *, partial: bool = False) -> None:
        """Take this run's cost so far. None if it is unknown; partial if it may be more."""
        self.note(run_cost, partial=partial)
        self.flush()

    def note(self, run_cost: int | None, *, partial: bool = False) -> None:
        """The same, for a caller that stores the total along with something else."""
        with self._lock:
            self._reported = Cost(run_cost, partial)
            run = _together(self._reported, self._forwarded, self._overlap)
            self.total = self._earlier_runs + run if self._earlier_runs else run

    def flush(self) -> None:
        with self._lock:
            if self.total != self._recorded:
                self.left = self._record(self.total)
                self._recorded = self.total

    def end_run(self) -> None:
        self.flush()
        self._earlier_runs = self.total


def _together(reported: Cost, forwarded: Cost | None, overlap: Overlap) -> Cost:
    if forwarded is None:
        return reported
    if overlap is Overlap.NONE:
        return reported + forwarded
    larger = max(reported, forwarded, key=lambda cost: (cost.micros or 0, cost.is_exact))
    is_whole = overlap is Overlap.ALL or reported.is_exact
    return Cost(larger.micros or 0, partial=not (larger.is_exact and is_whole))
