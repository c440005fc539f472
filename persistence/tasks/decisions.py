"""A person's decisions about tasks."""

from collections.abc import Collection

from lifecycle.agents.state import submitted
from lifecycle.errors import BadInput, Refused
from lifecycle.events import EventType, Kind
from lifecycle.settings.limits import to_usd
from lifecycle.task.attempt import Answered
from lifecycle.task.refusals import Refusal, after_unblock
from lifecycle.task.review import MOST_FINDINGS, request_for
from lifecycle.task.state import (
    Approval,
    Approved,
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
from lifecycle.wording import duration, money
from persistence.agents import agent_state
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import attempts, bundles, checkpoints, tasks
from persistence.db.transaction import Transaction, transaction
from persistence.project import notices
from persistence.tasks import comments, editing, refusals
from persistence.tasks.approvals import approval_of
from persistence.tasks.editing import not_landing
from persistence.tasks.transitions import move


def unblock(db: Database, name: str, hint: str, *, fresh: bool = False) -> None:
    with transaction(db) as tx:
        _unblock(tx, tx.get(tasks, id=name), hint, fresh)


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
        _require_budget(tx, task)
        tx.emit(EventType.TASK_ANSWERED, task=name, question=question, answer=text)
        answers = [*task.answers, vars(Answered(question, text))]
        _decide(tx, task, Unblocked(hinted=True), answers=answers, first_coder=task.first_coder)


def cancel(db: Database, name: str) -> None:
    with transaction(db) as tx:
        _decide(tx, not_landing(tx, name), Cancelled())


def mark_done(db: Database, name: str, why: str) -> None:
    with transaction(db) as tx:
        task = not_landing(tx, name)
        editing.require_no_revert(tx, task)
        _decide(tx, task, MarkedDone(why), commit=None, concern=None)
        _stop_checker(tx, task)


def revise(db: Database, name: str, text: str, comment_ids: Collection[int] = ()) -> str:
    """Returns the task that will make the change: this one, or for a merged one, a follow-up."""
    with transaction(db) as tx:
        task = not_landing(tx, name)
        text = request_for(text, comments.send(tx, name, comment_ids))
        if len(text) > MOST_FINDINGS:
            raise BadInput(f"a request and its comments hold at most {MOST_FINDINGS:,} characters")
        if task.status == TaskStatus.MERGED:
            return editing.add_follow_up(tx, task, text)
        if task.status == TaskStatus.IN_PROGRESS:
            raise Refused(f"task {name} is being coded; ask again once it is in review")
        editing.require_no_revert(tx, task)
        if task.status != TaskStatus.CANCELLED:
            _require_budget(tx, task)
        findings = clip(
            f"{task.findings}\n\nA person asks for this change:\n{text}".strip(), 160_000
        )
        if task.attempt and (digest := tx.get(attempts, id=task.attempt).digest):
            refusals.add(tx, task, [Refusal(digest, clip(text, 8000), lasting=True)])
        tx.delete(checkpoints, task=name)
        # A hint is what hands a revert to a coder.
        _decide(tx, task, Revised(findings), **({"hint": text} if task.reverts else {}))
        _stop_checker(tx, task)
        return name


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
        task = not_landing(tx, name)
        approval = Approval.MERGE if task.approved_for else approval_of(tx, task)
        if approval is None:
            raise Refused(f"task {name} is {task.status}, and waits for no approval")
        tx.emit(EventType.TASK_DENIED, task=name, approval=approval, commit=task.commit, why=why)
        reason = f"A person denied its {approval}{': ' if why else '.'}{why}"
        move(tx, task, Blocked(Block(reason, Origin.PERSON, counts=False)))
        notices.keep_quiet(tx, tx.get(tasks, id=name))


def _stop_checker(tx: Transaction, task: TaskRow) -> None:
    if task.checker:
        tx.post(Kind.CHECK_UNWANTED, task.checker, attempt=task.attempt)


def _require_no_question(task: TaskRow) -> None:
    """Without an answer of its own, its coder could only ask again, or guess."""
    if task.asks:
        show = to_type("rota", "show", task.id)
        raise Refused(f"task {task.id} stays blocked until you answer its coder; see `{show}`")


def _require_budget(tx: Transaction, task: TaskRow) -> None:
    if task.spent >= (budget := tx.settings.limits.task_budget):
        raise Refused(
            f"task {task.id} has spent {money(to_usd(task.spent))} of its {money(to_usd(budget))}; "
            "raise that first, with `rota set limits.task_budget_usd AMOUNT`"
        )
    if task.coder_time >= (most := tx.settings.limits.max_coder_time):
        raise Refused(
            f"task {task.id} has used up its {duration(most)} of coder time; "
            "raise that first, with `rota set limits.max_coder_time DURATION`"
        )


def _unblock(tx: Transaction, task: TaskRow, hint: str, fresh: bool) -> None:
    editing.require_no_revert(tx, task)
    lands_again = task.landed_at and task.resume_at and not (hint or fresh)  # which costs nothing
    if task.status == TaskStatus.BLOCKED and not lands_again:
        _require_budget(tx, task)
    if hint or fresh:
        tx.delete(checkpoints, task=task.id)  # the saved conversation has not heard it
    if task.status == TaskStatus.BLOCKED:
        refusals.store(tx, task, after_unblock(refusals.of(task)))
    resumes = task.resume_at and not hint  # no coder will read why it was blocked
    # With no findings and no work to go on with, it is about the seal, and may say where that is.
    of_seal = task.origin == Origin.GATE and not task.resume_at
    findings = task.findings or ("" if resumes or of_seal else task.reason)
    columns = {"hint": hint or task.hint, "findings": "" if fresh else findings}
    dropped = dict.fromkeys(["commit", "paths", "unsaved", "concern"] if fresh else [])
    _decide(tx, task, Unblocked(bool(hint), fresh), **columns, **dropped)
    if fresh:
        tx.delete(bundles, task=task.id)


def _decide(tx: Transaction, task: TaskRow, decision: TaskEvent, **also: object) -> None:
    try:
        move(tx, task, decision, **also)
    except Refused as refusal:
        raise Refused(f"task {task.id}: {refusal}") from None
