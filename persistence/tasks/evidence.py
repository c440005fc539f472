"""Gathering the evidence on tasks' present changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from lifecycle.gates.guard import GuardReport
from lifecycle.gates.policy import MERGE, TARGET
from lifecycle.gates.verdict import Ruling
from lifecycle.task.change import FileChange
from lifecycle.task.evidence import Evidence, Pass
from lifecycle.task.state import TaskStatus
from lifecycle.views.tasks import Flagged
from persistence.db.database import Database
from persistence.db.rows import AttemptRow, TaskRow, VerdictRow
from persistence.db.statements import among
from persistence.db.tables import attempts, tasks, verdicts
from persistence.db.transaction import Reading, reading
from persistence.gates.verdicts import guard_report
from persistence.tasks.approvals import approval_of


def evidence_of(
    tx: Reading, rows: Sequence[TaskRow], *, merges: bool = True
) -> dict[str, Evidence]:
    """By task, for those whose latest attempt made a commit. `merges` adds the merger's pass."""
    names = [row.id for row in rows if row.commit]
    tries = tx.rows(attempts, among(attempts.c.task, names), order=[attempts.c.id]) if names else []
    if not tries:
        return {}
    # An attempt that only pushes finished work has no summary of its own.
    summaries = {each.task: each.summary for each in tries if each.summary}
    denied: defaultdict[str, dict[str, None]] = defaultdict(dict)
    refused: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for each in tries:
        denied[each.task] |= dict.fromkeys(each.denied)
        refused[each.task] |= dict.fromkeys(each.refused_hosts)
    ids = select(attempts.c.id).where(
        attempts.c.project == tx.project, among(attempts.c.task, names)
    )
    latest: defaultdict[int | None, dict[tuple[str, str], VerdictRow]] = defaultdict(dict)
    for row in tx.rows(verdicts, verdicts.c.attempt.in_(ids), order=[verdicts.c.id]):
        if row.gate != TARGET and (merges or row.gate != MERGE):
            latest[row.attempt][row.gate, "" if row.gate == MERGE else row.commit] = row
    return {
        task: replace(
            _evidence(attempt, list(latest[attempt.id].values()), summaries.get(task, "")),
            denied=tuple(denied[task]),
            refused_hosts=tuple(refused[task]),
        )
        for task, attempt in {each.task: each for each in tries}.items()
        if attempt.commit
    }


def refused_hosts(db: Database, latest_attempts: int = 200) -> list[str]:
    with reading(db) as tx:
        query = select(attempts.c.refused_hosts).where(attempts.c.project == tx.project)
        found = tx.connection.scalars(query.order_by(attempts.c.id.desc()).limit(latest_attempts))
        return list(dict.fromkeys(host for hosts in found for host in hosts))


def summary_of(tx: Reading, task: TaskRow) -> str:
    told = [row for row in tx.rows(attempts, task=task.id) if row.summary]
    return max(told, key=lambda row: row.id).summary if told else ""


def flagged(tx: Reading, most: int | None) -> list[Flagged]:
    rows = tx.rows(
        tasks,
        tasks.c.concern.is_not(None),
        tasks.c.status.in_([TaskStatus.PASSED, TaskStatus.MERGED]),
        order=[tasks.c.status_since.desc()],
        limit=most,
    )
    evidence = evidence_of(tx, rows)
    return [
        Flagged(row.id, row.title, TaskStatus(row.status), bool(approval_of(tx, row)), known.found)
        for row in rows
        if (known := evidence.get(row.id))
    ]


def _evidence(attempt: AttemptRow, latest: Sequence[VerdictRow], summary: str) -> Evidence:
    given = [row for row in latest if row.commit == attempt.commit or row.gate == MERGE]
    guard = next(filter(None, map(guard_report, given)), None)
    report = guard or GuardReport()
    return Evidence(
        commit=attempt.commit or "",
        passed=tuple(Pass(row.gate, row.tree) for row in given if row.ruling == Ruling.PASSED),
        guarded=guard is not None,
        found=report.found,
        unchecked=report.unchecked,
        files=tuple(FileChange(**file) for file in attempt.files),
        summary=summary,
        allowed=report.allowed,
    )
