"""Gathering the evidence on tasks' present changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from lifecycle.gates.examination import ExamReport
from lifecycle.gates.guard import GuardReport
from lifecycle.gates.policy import EXAMINER, GUARD, MERGE, PROOF, TARGET
from lifecycle.gates.proof import LACKING, ProofReport
from lifecycle.gates.results import QaNotes
from lifecycle.gates.verdict import Ruling
from lifecycle.task.change import FileChange
from lifecycle.task.evidence import Evidence, Pass
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import (
    ChangeRow,
    TaskRow,
    VerdictRow,
    attempts,
    changes,
    tasks,
    verdicts,
)
from persistence.db.transaction import Reading, reading
from persistence.gates.verdicts import parsed


def evidence_of(
    tx: Reading, rows: Sequence[TaskRow], *, merges: bool = True
) -> dict[str, Evidence]:
    """By task, for those that have a change. `merges` adds the merger's pass."""
    names = [row.id for row in rows if row.commit]
    if not names:
        return {}
    tries = tx.rows(attempts, among(attempts.c.task, names), order=[attempts.c.id])
    present = {row.change for row in rows}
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
        change.task: replace(
            _evidence(change, list(latest[change.attempt].values())),
            denied=tuple(denied[change.task]),
            refused_hosts=tuple(refused[change.task]),
        )
        for change in tx.rows(changes, among(changes.c.task, names))
        if change.id in present
    }


def evidence_on(db: Database, task: str) -> Evidence | None:
    with reading(db) as tx:
        return evidence_of(tx, [tx.get(tasks, id=task)]).get(task)


def refused_hosts(db: Database, latest_attempts: int = 200) -> list[str]:
    with reading(db) as tx:
        query = select(attempts.c.refused_hosts).where(attempts.c.project == tx.project)
        found = tx.connection.scalars(query.order_by(attempts.c.id.desc()).limit(latest_attempts))
        return list(dict.fromkeys(host for hosts in found for host in hosts))


def _evidence(change: ChangeRow, latest: Sequence[VerdictRow]) -> Evidence:
    given = [row for row in latest if row.commit == change.submitted or row.gate == MERGE]
    guard = next(parsed(GuardReport, (row.guard for row in given)), None)
    report = guard or GuardReport()
    passes = [row for row in given if row.ruling == Ruling.PASSED]
    exam = next(parsed(ExamReport, (row.exam for row in given)), None)
    doubting = {
        GUARD: report.found,
        PROOF: change.proof in LACKING,
        EXAMINER: exam and not exam.examined,
    }
    return Evidence(
        commit=change.submitted or "",
        passed=tuple(
            Pass(r.gate, r.tree, r.used or {}) for r in passes if not doubting.get(r.gate)
        ),
        guarded=guard is not None,
        found=report.found,
        unchecked=report.unchecked,
        files=tuple(FileChange(**file) for file in change.files),
        summary=change.summary,
        allowed=report.allowed,
        proof=next(parsed(ProofReport, (row.proof for row in given)), None),
        exam=exam,
        notes=next(parsed(QaNotes, (row.notes for row in given)), None),
    )
