"""A person's decisions about tasks."""

from collections.abc import Collection

from lifecycle.agents.state import submitted
from lifecycle.errors import Refused
from lifecycle.events import EventType
from lifecycle.task.feedback import ROTA, FeedbackKind, Refusal
from lifecycle.task.state import (
    Approval,
    Approved,
    Ask,
    Block,
    Blocked,
    Cancelled,
    MarkedDone,
    Origin,
    Revised,
    TaskEvent,
    TaskStatus,
    Unblocked,
    question_in,
)
from lifecycle.text import clip
from lifecycle.waiting.advice import to_type
from persistence.agents import agent_state
from persistence.db.database import Database
from persistence.db.tables import TaskRow, checkpoints, tasks
from persistence.db.transaction import Transaction, transaction
from persistence.gates import examinations
from persistence.project import notices
from persistence.tasks import editing, feedback
from persistence.tasks.approvals import approval_of
from persistence.tasks.editing import not_landing
from persistence.tasks.transitions import move


def unblock(
    db: Database, name: str, hint: str, comments: Collection[int] = (), *, fresh: bool = False
) -> None:
    with transaction(db) as tx:
        _unblock(tx, tx.get(tasks, id=name), hint, fresh, comments)


def unblock_all(db: Database, hint: str, *, fresh: bool = False) -> dict[str, str | None]:
    """Returns, for each blocked task, None if it was unblocked and otherwise why not."""
    outcomes: dict[str, str | None] = {}
    with transaction(db) as tx:
        for task in tx.rows(tasks, status=TaskStatus.BLOCKED, order=[tasks.c.position]):
            try:
                _require_no_question(task)
                _unblock(tx, task, hint, fresh)
                outcomes[task.id] = None
            except Refused as refusal:
                outcomes[task.id] = str(refusal)
    return outcomes


def answer(db: Database, name: str, text: str, asked: str | None = None) -> None:
    with transaction(db) as tx:
        task = tx.get(tasks, id=name)
        if not (question := question_in(task.reason, task.asks)):
            advice = "; `rota unblock -m` gives a hint" if task.status == TaskStatus.BLOCKED else ""
            raise Refused(f"task {name} is {task.status}, and has no question{advice}")
        if asked not in (None, question):
            raise Refused(f"task {name} now asks another question: {clip(question, 500)}")
        editing.require_budget(tx, task)
        tx.emit(EventType.TASK_ANSWERED, task=name, question=question, answer=text)
        feedback.add(tx, task, FeedbackKind.ANSWER, text, question=question)
        _decide(tx, task, Unblocked(hinted=True), first_coder=task.first_coder)


def cancel(db: Database, name: str) -> None:
    with transaction(db) as tx:
        _decide(tx, not_landing(tx, name), Cancelled())


def mark_done(db: Database, name: str, why: str) -> None:
    with transaction(db) as tx:
        task = not_landing(tx, name)
        editing.require_no_revert(tx, task)
        feedback.add(tx, task, FeedbackKind.DONE, why)
        _decide(tx, task, MarkedDone(why))


def revise(db: Database, name: str, text: str, comments: Collection[int] = ()) -> str:
    """Returns the task that will make the change: this one, or for a merged one, a follow-up."""
    with transaction(db) as tx:
        task = not_landing(tx, name)
        text = feedback.with_comments(tx, name, text, comments)
        if task.status == TaskStatus.MERGED:
            new = editing.add_follow_up(tx, task, text)
            feedback.add(tx, task, FeedbackKind.REQUEST, text, comments=[*comments], follow_up=new)
            return new
        if task.status == TaskStatus.IN_PROGRESS:
            raise Refused(f"task {name} is being coded; ask again once it is in review")
        editing.require_no_revert(tx, task)
        if task.status != TaskStatus.CANCELLED:
            editing.require_budget(tx, task)
        feedback.add(tx, task, FeedbackKind.REQUEST, text, comments=[*comments])
        if task.digest:
            feedback.add_refusals(tx, task, [Refusal(task.digest, clip(text, 8000), lasting=True)])
        _decide(tx, task, Revised(text))
        return name


def approve(db: Database, name: str, commit: str | None) -> Approval:
    """With a commit, or its start, it is approved only if that is still the task's commit."""
    with transaction(db) as tx:
        task = tx.get(tasks, id=name)
        approval = Approval.DISPUTE if task.asks == Ask.DISPUTE else approval_of(tx, name)
        if approval is None:
            raise Refused(f"task {name} is {task.status}, and waits for no approval")
        assert task.commit
        if commit and not task.commit.startswith(commit):
            raise Refused(f"task {name} now waits with commit {task.commit[:12]}, not {commit}")
        tx.emit(EventType.TASK_APPROVED, task=name, approval=approval, commit=task.commit)
        if approval is Approval.DISPUTE:
            if not task.resume_at:
                editing.require_budget(tx, task)
            examinations.side_with_coder(tx, task)
            _decide(tx, task, Unblocked(), first_coder=task.first_coder)
            return approval
        feedback.add(tx, task, FeedbackKind.APPROVAL, approval=approval)
        move(tx, task, Approved(tx.settings.merge.into))
        if task.owner:
            owner = agent_state.load(tx, task.owner)
            agent_state.save(tx, owner, submitted(owner.state))
        return approval


def deny(db: Database, name: str, why: str, comments: Collection[int] = ()) -> None:
    """An approval to merge can be taken back, until the landing is recorded."""
    with transaction(db) as tx:
        task = not_landing(tx, name)
        is_approved = task.approved_for and task.status != TaskStatus.MERGED
        approval = Approval.MERGE if is_approved else approval_of(tx, name)
        if approval is None:
            raise Refused(f"task {name} is {task.status}, and waits for no approval")
        why = feedback.with_comments(tx, name, why, comments)
        feedback.add(tx, task, FeedbackKind.DENIAL, why, comments=[*comments], approval=approval)
        tx.emit(EventType.TASK_DENIED, task=name, approval=approval, commit=task.commit, why=why)
        reason = f"A person denied its {approval}{': ' if why else '.'}{why}"
        move(tx, task, Blocked(Block(reason, Origin.PERSON, counts=False)))
        notices.keep_quiet(tx, tx.get(tasks, id=name))


def _require_no_question(task: TaskRow) -> None:
    """Without an answer of its own, its coder could only ask again, or guess."""
    if task.asks:
        show = to_type("rota", "show", task.id)
        raise Refused(f"task {task.id} stays blocked until you answer its coder; see `{show}`")


def _unblock(
    tx: Transaction, task: TaskRow, hint: str, fresh: bool, comments: Collection[int] = ()
) -> None:
    editing.require_no_revert(tx, task)
    hint = feedback.with_comments(tx, task.id, hint, comments)
    lands_again = task.landed_at and task.resume_at and not (hint or fresh)  # which costs nothing
    if task.status == TaskStatus.BLOCKED and not lands_again:
        editing.require_budget(tx, task)
    if fresh:
        tx.delete(checkpoints, task=task.id)
    resumes = task.resume_at and not hint  # no coder will read why it was blocked
    # With no findings and no work to go on with, it is about the seal, and may say where that is.
    of_seal = task.origin == Origin.GATE and not task.resume_at
    by_person = task.origin == Origin.PERSON and not task.resume_at
    if is_disputed := task.asks == Ask.DISPUTE:
        examinations.side_with_examiner(tx, task)
    elif task.reason and not (task.open_findings or resumes or of_seal or by_person):
        feedback.add_finding(tx, task, task.reason, by=ROTA)
    feedback.add(tx, task, FeedbackKind.HINT, hint, comments=[*comments], fresh=fresh)
    _decide(tx, task, Unblocked(bool(hint) or is_disputed, fresh))


def _decide(tx: Transaction, task: TaskRow, decision: TaskEvent, **also: object) -> None:
    try:
        move(tx, task, decision, **also)
    except Refused as refusal:
        raise Refused(f"task {task.id}: {refusal}") from None
