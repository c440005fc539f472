"""Where the time and the money went, as the report and the board show it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import datetime

from lifecycle.task.evidence import Evidence
from lifecycle.task.state import TaskStatus
from lifecycle.views.tasks import TaskView


@dataclass(frozen=True)
class Stint:
    """One attempt, as a stretch of an agent's time."""

    agent: str
    task: str
    number: int
    started_at: datetime
    ended_at: datetime | None
    outcome: str | None


@dataclass(frozen=True)
class Spend:
    agent: str
    attempts: int
    spent_usd: float
    """With the reviews of its work."""
    cost_unknown: bool
    review_usd: float = 0


@dataclass(frozen=True)
class CoderShare:
    """One coder's part in a task."""

    coder: str
    runs: int
    spent_usd: float
    cost_unknown: bool
    passed_first_time: bool | None = None
    """Whether the first work that it finished passed the gates. None if none has been judged."""


@dataclass(frozen=True)
class TimeSpent:
    """A task's seconds from its first claim until it ended, or until now."""

    coding: float = 0
    setup: float = 0
    """For the gates and the merge queue. A coder's own counts as coding."""
    tests: float = 0
    """The rest of the gates' time, less the reviews."""
    reviews: float = 0
    queueing: float = 0
    """All that is left: it waited for an agent, a gatekeeper or the merger."""
    person: float = 0
    """It was blocked, or awaited an approval."""


@dataclass(frozen=True)
class ReportRow:
    task: TaskView
    attempts: int
    coding_seconds: float
    """The length of its attempts that have ended."""
    elapsed_seconds: float | None
    """From its first claim until it was merged, blocked or cancelled."""
    evidence: Evidence | None = None
    coder_runs: int = 0
    """Its attempts, less those that needed no coder."""
    qa_runs: float = 0
    """At its gates and in the merge queue, where the tasks of a batch share a run."""
    coders: tuple[CoderShare, ...] = ()
    """In the order of their latest attempts."""
    seconds: TimeSpent = TimeSpent()
    review_usd: float = 0
    """The part of its cost that went on reviews."""

    @property
    def has_landed(self) -> bool:
        """A task that a person has marked as done is merged too, with no commit."""
        return self.task.status is TaskStatus.MERGED and bool(self.task.commit)


@dataclass(frozen=True)
class CoderTotal:
    coder: str
    runs: int
    landed: int
    """The landed tasks that it was the last to work on."""
    judged: int
    """The tasks in which work of its has passed, or has failed."""
    passed_first_time: int
    spent_usd: float
    cost_unknown: bool
    usd_per_landed: float | None
    """Its work on tasks that did not land is counted in."""


@dataclass(frozen=True)
class Totals:
    seconds: TimeSpent
    """Summed over tasks, so with several at once it is more than the clock shows."""
    coding_usd: float
    review_usd: float
    planning_usd: float
    cost_unknown: bool
    coders: tuple[CoderTotal, ...]

    @classmethod
    def of(cls, rows: Sequence[ReportRow], planning_usd: float) -> "Totals":
        reviews = sum(row.review_usd for row in rows)
        coders = sorted({share.coder for row in rows for share in row.coders})
        return cls(
            TimeSpent(*map(sum, zip(*(astuple(row.seconds) for row in rows), strict=True))),
            round(sum(row.task.spent_usd for row in rows) - reviews, 6),
            round(reviews, 6),
            planning_usd,
            any(row.task.cost_unknown for row in rows),
            tuple(_total_of(coder, rows) for coder in coders),
        )


def _total_of(coder: str, rows: Sequence[ReportRow]) -> CoderTotal:
    shares = [share for row in rows for share in row.coders if share.coder == coder]
    landed = sum(row.coders[-1].coder == coder for row in rows if row.has_landed and row.coders)
    spent = round(sum(share.spent_usd for share in shares), 6)
    return CoderTotal(
        coder=coder,
        runs=sum(share.runs for share in shares),
        landed=landed,
        judged=sum(share.passed_first_time is not None for share in shares),
        passed_first_time=sum(bool(share.passed_first_time) for share in shares),
        spent_usd=spent,
        cost_unknown=any(share.cost_unknown for share in shares),
        usd_per_landed=round(spent / landed, 6) if landed else None,
    )
