"""Where the time and the money went."""

from collections import defaultdict
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import func

from lifecycle.settings.limits import to_usd
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.views.costs import CoderShare, ReportRow, Spend, Stint
from lifecycle.views.project import Page
from lifecycle.views.tasks import TaskView
from persistence.db.database import Database
from persistence.db.tables import attempts, changes
from persistence.db.transaction import Reading, Record, reading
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
        )
        worked = {row.task: row for row in tx.fetch(query.group_by(attempts.c.task))}
        tested = tx.query(changes).with_only_columns(changes.c.task, func.sum(changes.c.qa_runs))
        qa_runs = {row[0]: row[1] for row in tx.fetch(tested.group_by(changes.c.task))}
        rows, shares = lists.in_order(tx), _shares(tx)
        tasks, evidence = lists.views_of(tx, rows, whole=True), evidence_of(tx, rows)
    return [
        replace(
            _row(task, worked.get(task.id)),
            evidence=evidence.get(task.id),
            qa_runs=qa_runs.get(task.id, 0.0),
            coders=tuple(shares[task.id]),
        )
        for task in tasks
    ]


def _shares(tx: Reading) -> defaultdict[str, list[CoderShare]]:
    keys = (attempts.c.task, attempts.c.coder)
    query = tx.query(attempts, ~attempts.c.no_coder, attempts.c.coder != "").with_only_columns(
        *keys, func.count(), func.sum(attempts.c.cost), _UNREPORTED
    )
    shares = defaultdict(list)
    for task, coder, runs, cost, unknown in tx.fetch(
        query.group_by(*keys).order_by(func.max(attempts.c.id))
    ):
        shares[task].append(CoderShare(coder, runs, to_usd(int(cost or 0)), unknown))
    return shares


def _row(task: TaskView, work: Record | None) -> ReportRow:
    if work is None:
        return ReportRow(task, 0, 0, None)
    at_rest = task.status in (*FINAL, TaskStatus.BLOCKED)
    elapsed = (task.since - work.began).total_seconds() if at_rest else None
    coding = (work.coding or timedelta()).total_seconds()
    return ReportRow(task, work.attempts, coding, elapsed, coder_runs=work.coder_runs)
