"""Where the time and the money went."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func

from lifecycle.gates.verdict import Ruling
from lifecycle.settings.limits import to_usd
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.views.costs import CoderShare, ReportRow, Spend, Stint, TimeSpent
from lifecycle.views.project import Page
from lifecycle.views.tasks import TaskView
from persistence.db.database import Database
from persistence.db.tables import attempts, changes, verdicts
from persistence.db.transaction import Reading, Record, reading
from persistence.project import time_spent
from persistence.tasks import lists
from persistence.tasks.evidence import evidence_of

_STINT = ("agent", "task", "number", "started_at", "ended_at", "outcome")
_UNREPORTED = func.bool_or(
    (attempts.c.cost.is_(None) & attempts.c.ended_at.is_not(None)) | attempts.c.cost_partial
)


def timeline(db: Database, offset: int, limit: int) -> Page[Stint]:
    with reading(db) as tx:
        query = tx.query(attempts).with_only_columns(*(attempts.c[name] for name in _STINT))
        rows = tx.fetch(query.order_by(attempts.c.id.desc()).offset(offset).limit(limit))
        return Page([Stint(*row) for row in rows], lists.count_of(tx, query))


def spend(db: Database) -> list[Spend]:
    reviews = func.sum(attempts.c.review_cost)
    whole = func.coalesce(func.sum(attempts.c.cost), 0) + reviews
    with reading(db) as tx:
        query = tx.query(attempts).with_only_columns(
            attempts.c.agent, func.count(), whole, _UNREPORTED, reviews
        )
        rows = tx.fetch(query.group_by(attempts.c.agent).order_by(attempts.c.agent))
    return [
        Spend(name, count, to_usd(int(cost)), unknown, to_usd(int(reviewed)))
        for name, count, cost, unknown, reviewed in rows
    ]


def report(db: Database) -> list[ReportRow]:
    with reading(db) as tx:
        query = tx.query(attempts).with_only_columns(
            attempts.c.task,
            func.count().label("attempts"),
            func.count().filter(~attempts.c.no_coder).label("coder_runs"),
            func.min(attempts.c.started_at).label("began"),
            func.sum(attempts.c.ended_at - attempts.c.started_at).label("coding"),
            func.sum(attempts.c.review_cost).label("reviews"),
        )
        worked = {row.task: row for row in tx.fetch(query.group_by(attempts.c.task))}
        tested = tx.query(changes).with_only_columns(changes.c.task, func.sum(changes.c.qa_runs))
        qa_runs = {row[0]: row[1] for row in tx.fetch(tested.group_by(changes.c.task))}
        rows, shares, seconds = lists.in_order(tx), _shares(tx), time_spent.by_task(tx)
        tasks, evidence = lists.views_of(tx, rows, whole=True), evidence_of(tx, rows)
    return [
        replace(
            _row(task, worked.get(task.id)),
            evidence=evidence.get(task.id),
            qa_runs=qa_runs.get(task.id, 0.0),
            coders=tuple(shares[task.id]),
            seconds=seconds.get(task.id, TimeSpent()),
        )
        for task in tasks
    ]


def _shares(tx: Reading) -> defaultdict[str, list[CoderShare]]:
    keys = (attempts.c.task, attempts.c.coder)
    query = tx.query(attempts, ~attempts.c.no_coder, attempts.c.coder != "").with_only_columns(
        *keys, func.count(), func.sum(attempts.c.cost), _UNREPORTED
    )
    shares, passed = defaultdict(list), _passed_first_time(tx)
    for task, coder, runs, cost, unknown in tx.fetch(
        query.group_by(*keys).order_by(func.max(attempts.c.id))
    ):
        spent = to_usd(int(cost or 0))
        shares[task].append(CoderShare(coder, runs, spent, unknown, passed.get((task, coder))))
    return shares


def _passed_first_time(tx: Reading) -> dict[tuple[str, str], bool]:
    """By task and coder. A run that asked a question, or was cut short, is not judged."""
    rulings: defaultdict[int, dict[str, str]] = defaultdict(dict)
    given = tx.query(verdicts).order_by(verdicts.c.id)
    for row in tx.fetch(given.with_only_columns(*verdicts.c["attempt", "gate", "ruling"])):
        rulings[row.attempt][row.gate] = row.ruling  # one that failed on a red target runs again
    columns = attempts.c["id", "task", "coder", "outcome", "corrections"]
    runs = tx.query(attempts, ~attempts.c.no_coder).with_only_columns(*columns)
    found: dict[tuple[str, str], bool] = {}
    for run in tx.fetch(runs.order_by(attempts.c.id)):
        latest = set(rulings[run.id].values())
        has_failed = run.corrections or run.outcome == "blocked" or Ruling.REJECTED in latest
        if has_failed or latest == {Ruling.PASSED}:
            found.setdefault((run.task, run.coder), not has_failed)
    return found


def _row(task: TaskView, work: Record | None) -> ReportRow:
    if work is None:
        return ReportRow(task, 0, 0, None)
    at_rest = task.status in (*FINAL, TaskStatus.BLOCKED)
    elapsed = (task.since - work.began).total_seconds() if at_rest else None
    coding = (work.coding or timedelta()).total_seconds()
    reviews = to_usd(int(work.reviews))
    return ReportRow(
        task, work.attempts, coding, elapsed, coder_runs=work.coder_runs, review_usd=reviews
    )
