"""Where the time and the money went, as the report and the board show it."""

from dataclasses import dataclass
from datetime import datetime

from lifecycle.task.evidence import Evidence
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
