"""What each task's time went on. It is for the report, and decides nothing."""

from collections import defaultdict

from sqlalchemy import func, select

from lifecycle.events import EventType
from lifecycle.gates.policy import is_paid
from lifecycle.views.costs import TimeSpent
from persistence.db.tables import attempts, events, verdicts
from persistence.db.transaction import Reading

_WAITS_FOR_PERSON = (EventType.TASK_BLOCKED, EventType.TASK_APPROVAL_WANTED)
_GOES_ON = (
    *(EventType.TASK_CLAIMED, EventType.TASK_UNBLOCKED, EventType.TASK_APPROVED),
    *(EventType.TASK_REVISED, EventType.TASK_REOPENED, EventType.TASK_AMENDED),
    *(EventType.TASK_CONFLICTED, EventType.TASK_CHANGES_REQUESTED, EventType.TASK_LANDING),
)
_ENDS = (EventType.TASK_MERGED, EventType.TASK_DONE, EventType.TASK_CANCELLED)


def by_task(tx: Reading) -> dict[str, TimeSpent]:
    """Of those that have been claimed."""
    length = func.coalesce(attempts.c.ended_at, func.now()) - attempts.c.started_at
    query = tx.query(attempts).with_only_columns(attempts.c.task, func.sum(length))
    coding = {task: t.total_seconds() for task, t in tx.fetch(query.group_by(attempts.c.task))}
    gates, (going, waiting), found = _at_the_gates(tx), _between_events(tx), {}
    for task, coded in coding.items():
        left = max(going[task] - coded - sum(gates[task].values()), 0)
        found[task] = TimeSpent(coded, **gates[task], queueing=left, person=waiting[task])
    return found


def _at_the_gates(tx: Reading) -> defaultdict[str, defaultdict[str, float]]:
    keys = attempts.c.task, verdicts.c.gate
    sums = func.sum(verdicts.c.seconds), func.sum(verdicts.c.setup_seconds)
    query = tx.query(verdicts).join(attempts, attempts.c.id == verdicts.c.attempt)
    found: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    for task, gate, whole, setup in tx.fetch(query.with_only_columns(*keys, *sums).group_by(*keys)):
        found[task]["setup"] += setup
        found[task]["reviews" if is_paid(gate) else "tests"] += whole - setup
    return found


def _between_events(tx: Reading) -> tuple[defaultdict[str, float], defaultdict[str, float]]:
    """The seconds for which each task was under way, and those for which it awaited a person."""
    following = func.lead(events.c.at).over(partition_by=events.c.task, order_by=events.c.id)
    length = (func.coalesce(following, func.now()) - events.c.at).label("length")
    turns = tx.query(events, events.c.type.in_([*_WAITS_FOR_PERSON, *_GOES_ON, *_ENDS]))
    spans = turns.with_only_columns(events.c.task, events.c.type, length).subquery()
    keys = spans.c.task, spans.c.type
    query = select(*keys, func.sum(spans.c.length)).where(spans.c.type.not_in(_ENDS))
    going, waiting = defaultdict[str, float](float), defaultdict[str, float](float)
    for task, kind, took in tx.fetch(query.group_by(*keys)):
        (waiting if kind in _WAITS_FOR_PERSON else going)[task] += took.total_seconds()
    return going, waiting
