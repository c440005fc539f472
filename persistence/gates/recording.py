"""Storing verdicts, and what they say about a task."""

from collections.abc import Sequence
from dataclasses import asdict

from lifecycle.events import EventType
from lifecycle.gates import policy
from lifecycle.gates.guard import GuardReport
from lifecycle.gates.verdict import Verdict
from lifecycle.settings.schema import Settings
from lifecycle.task.change import Change
from persistence.db.tables import junit_reports, tasks, verdicts
from persistence.db.transaction import Transaction
from persistence.gates import examinations
from persistence.gates.verdicts import parsed
from persistence.tasks import changes

_REPORTS_KEPT = 300


def store_verdicts(tx: Transaction, change: Change, given: Sequence[Verdict]) -> None:
    for verdict in given:
        if verdict.guard:
            _note_concern(tx, change, verdict.guard)
        if verdict.proof:
            changes.update(tx, tx.get(tasks, id=change.task.id), proof=verdict.proof.proof)
        if verdict.examination and verdict.examination != change.examination:
            examinations.record(tx, tx.get(tasks, id=change.task.id), verdict.examination)
        store_verdict(tx, change.attempt, change.settings, verdict)
        tx.emit(
            EventType.TASK_VERDICT,
            task=change.task.id,
            gate=verdict.gate,
            ruling=verdict.ruling,
            commit=verdict.commit,
        )
        if verdict.flaky:
            tx.emit(EventType.TASK_FLAKY, task=change.task.id, findings=verdict.findings)
        if verdict.guard and verdict.guard.found:
            tx.emit(EventType.TASK_FLAGGED, task=change.task.id, findings=verdict.findings)


def store_verdict(
    tx: Transaction, attempt: int | None, settings: Settings, verdict: Verdict
) -> None:
    tx.insert(
        verdicts,
        attempt=attempt,
        gate=verdict.gate,
        ruling=verdict.ruling,
        commit=verdict.commit,
        tree=verdict.tree,
        setup=policy.setup_of(settings),
        used=settings.used_tips or None,
        commands=list(verdict.commands),
        findings=verdict.findings,
        guard=verdict.guard and asdict(verdict.guard),
        proof=verdict.proof and asdict(verdict.proof),
        exam=verdict.exam and asdict(verdict.exam),
        notes=verdict.notes and asdict(verdict.notes),
        seconds=verdict.seconds,
        setup_seconds=verdict.setup_seconds,
    )
    if verdict.commands and verdict.reports:
        _store_reports(tx, settings, verdict)
    for other in verdict.aside:
        store_verdict(tx, None, settings, other)


def _note_concern(tx: Transaction, change: Change, report: GuardReport) -> None:
    """An approval that was given before the guard spoke does not cover what it says."""
    rows = tx.rows(verdicts, attempt=change.attempt, gate=policy.GUARD)
    is_news = report.adds_to(list(parsed(GuardReport, (row.guard for row in rows))))
    revoked = {"approved_for": None} if is_news else {}
    changes.update(tx, tx.get(tasks, id=change.task.id), concern=report.concern, **revoked)


def _store_reports(tx: Transaction, settings: Settings, verdict: Verdict) -> None:
    about = {"tree": verdict.tree, "key": policy.report_key(settings)}
    tx.insert_many(junit_reports, [{**about, "report": asdict(r)} for r in verdict.reports])
    ids = tx.query(junit_reports).with_only_columns(junit_reports.c.id)
    old = ids.order_by(junit_reports.c.id.desc()).offset(_REPORTS_KEPT)
    tx.connection.execute(junit_reports.delete().where(junit_reports.c.id.in_(old)))
