"""A person's decisions about tasks."""

from lifecycle.agent import submitted
from lifecycle.errors import Refused
from lifecycle.events import EventType
from lifecycle.limits import to_usd
from lifecycle.refusals import after_unblock
from lifecycle.task import (
    Approval,
    Approved,
    Block,
    Blocked,
    Cancelled,
    Origin,
    TaskEvent,
    TaskStatus,
    Unblocked,
)
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import checkpoints, landings, tasks
from persistence.db.transaction import Transaction, transaction
from persistence.reads.approvals import approval_of
from persistence.writes import agent_state, notices, refusals
from persistence.writes.transitions import move


def unblock(db: Database, name: str, hint: str) -> None:
    with transaction(db) as tx:
        _unblock(tx, tx.get(tasks, id=name), hint)


def unblock_all(db: Database, hint: str) -> dict[str, str | None]:
    """Returns, for each blocked task, None if it was unblocked and otherwise why not."""
    outcomes: dict[str, str | None] = {}
    with transaction(db) as tx:
        for task in tx.rows(tasks, status=TaskStatus.BLOCKED, order=[tasks.c.position]):
            try:
                _unblock(tx, task, hint)
                outcomes[task.id] = None
            except Refused as refusal:
                outcomes[task.id] = str(refusal)
    return outcomes


def cancel(db: Database, name: str) -> None:
    with transaction(db) as tx:
        _decide(tx, _not_landing(tx, name), Cancelled())


def approve(db: Database, name: str, commit: str | None) -> Approval:
    """With a commit, or its start, it is approved only if that is still the task's commit."""
    with transaction(db) as tx:
        task = tx.get(tasks, id=name)
        approval = approval_of(tx, task)
        if approval is None:
            raise Refused(f"task {name} is {task.status}, and waits for no approval")
        assert task.commit
        if commit and not task.commit.startswith(commit):
            raise Refused(f"task {name} now waits with commit {task.commit[:12]}, not {commit}")
        tx.emit(EventType.TASK_APPROVED, task=name, approval=approval, commit=task.commit)
        move(tx, task, Approved(tx.settings.merge.into))
        if task.owner:
            owner = agent_state.load(tx, task.owner)
            agent_state.save(tx, owner, submitted(owner.state))
        return approval


def deny(db: Database, name: str, why: str) -> None:
    """An approval to merge can be taken back, until the landing is recorded."""
    with transaction(db) as tx:
        task = _not_landing(tx, name)
        approval = Approval.MERGE if task.approved_for else approval_of(tx, task)
        if approval is None:
            raise Refused(f"task {name} is {task.status}, and waits for no approval")
        tx.emit(EventType.TASK_DENIED, task=name, approval=approval, commit=task.commit, why=why)
        reason = f"A person denied its {approval}{': ' if why else '.'}{why}"
        move(tx, task, Blocked(Block(reason, Origin.PERSON, counts=False)))
        notices.keep_quiet(tx, tx.get(tasks, id=name))


def _not_landing(tx: Transaction, name: str) -> TaskRow:
    task, landing = tx.get(tasks, id=name), tx.find(landings)
    if landing and name in landing.commits:
        raise Refused(f"task {name} is being pushed to {landing.target}; it is too late")
    return task


def _unblock(tx: Transaction, task: TaskRow, hint: str) -> None:
    budget = tx.settings.limits.task_budget
    if task.status == TaskStatus.BLOCKED and task.spent >= budget:
        raise Refused(
            f"task {task.id} has spent ${to_usd(task.spent):.2f} of its ${to_usd(budget):.2f}; "
            "raise that first, with `rota set limits.task_budget_usd AMOUNT`"
        )
    if hint:
        tx.delete(checkpoints, task=task.id)  # the saved conversation has not heard it
    if task.status == TaskStatus.BLOCKED:
        refusals.store(tx, task, after_unblock(refusals.of(task)))
    resumes = task.resume_at and not hint  # no coder will read why it was blocked
    # With no findings and no work to go on with, it is about the seal, and may say where that is.
    of_seal = task.origin == Origin.GATE and not task.resume_at
    findings = task.findings or ("" if resumes or of_seal else task.reason)
    _decide(tx, task, Unblocked(hinted=bool(hint)), hint=hint or task.hint, findings=findings)


def _decide(tx: Transaction, task: TaskRow, decision: TaskEvent, **also: object) -> None:
    try:
        move(tx, task, decision, **also)
    except Refused as refusal:
        raise Refused(f"task {task.id}: {refusal}") from None
