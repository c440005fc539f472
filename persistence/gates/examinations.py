"""Keeping where a task stands with its examiner, and settling a dispute."""

from collections.abc import Sequence
from dataclasses import asdict, replace

from pydantic import TypeAdapter

from lifecycle.gates.examination import Examination, Standing
from lifecycle.task.feedback import ROTA, Feedback, FeedbackKind
from lifecycle.task.state import Approval, Ask, Origin, Stage, TaskState
from lifecycle.text import first_ten
from persistence.db.tables import TaskRow, tasks
from persistence.db.transaction import Reading, Transaction
from persistence.tasks import feedback

_EXAMINATION = TypeAdapter(Examination)
_WORDING = {"title", "description", "acceptance"}


def latest(tx: Reading, said: Sequence[Feedback]) -> Examination:
    """Tests that were written for other words, or for work that was thrown away, bind nobody."""
    exam = Examination()
    for each in said if tx.settings.gates.examiner.enabled else ():
        if each.kind is FeedbackKind.EXAMINATION:
            exam = _EXAMINATION.validate_python(each.data)
        elif each.data.get("fresh") or _WORDING & each.data.keys():
            exam = Examination()
        elif each.kind is FeedbackKind.REQUEST:
            exam = exam.renewed()
    return exam


def record(tx: Transaction, task: TaskRow, exam: Examination) -> None:
    feedback.add(tx, task, FeedbackKind.EXAMINATION, **asdict(exam))


def as_dispute(tx: Transaction, task: TaskRow, after: TaskState) -> TaskState:
    """However a coder fails to meet the examiner's tests, they may be what is wrong."""
    block = after.block
    if not block or block.origin not in (Origin.WORK, Origin.GATE) or block.asks is Ask.DISPUTE:
        return after
    if after.resume_at is Stage.GATES or not (exam := _of(tx, task)).open:
        return after
    record(tx, task, replace(exam, commit=task.commit or ""))
    # If nothing was edited since the examination, the work is finished but for these tests.
    resume_at = Stage.PUBLISH if task.commit == exam.commit else after.resume_at
    return replace(after, block=exam.dispute(block.reason), resume_at=resume_at)


def side_with_coder(tx: Transaction, task: TaskRow) -> None:
    exam = _of(tx, task)
    record(tx, task, exam.with_open_dropped())
    text = f"The examiner's tests need not pass: {first_ten(exam.paths(Standing.OPEN))}."
    feedback.add(tx, task, FeedbackKind.APPROVAL, text, approval=Approval.DISPUTE)
    if not task.resume_at:
        go_on = 'Leave them out, and finish the task. If nothing is left to do, end as "done".'
        finding = f"A person has sided with you. {text} {go_on}"
        feedback.add_finding(tx, task, finding, by=ROTA)


def side_with_examiner(tx: Transaction, task: TaskRow) -> None:
    if (exam := _of(tx, task)).open:
        ruling = "A person has heard both sides, and the examiner's tests stand."
        for finding in (exam.findings, ruling):
            feedback.add_finding(tx, tx.get(tasks, id=task.id), finding, by=ROTA)


def _of(tx: Reading, task: TaskRow) -> Examination:
    return latest(tx, feedback.of(tx, task.id))
