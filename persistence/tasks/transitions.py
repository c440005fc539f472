"""Moving a task. Every change of a task's status goes through `move`."""

from dataclasses import fields

from lifecycle.agents.fleet import MERGER
from lifecycle.agents.state import answer_for
from lifecycle.events import EventType, Kind
from lifecycle.landing.queue import FIRST_AFTER_CONFLICTS
from lifecycle.settings.limits import Limits
from lifecycle.task import state as rules
from lifecycle.task.feedback import REWORDED, FeedbackKind
from lifecycle.task.state import (
    Approval,
    Ask,
    Block,
    Origin,
    Stage,
    TaskEvent,
    TaskState,
    TaskStatus,
)
from persistence.agents import downtimes
from persistence.backlog import claimable, scheduling
from persistence.db.statements import NOW
from persistence.db.tables import (
    TaskRow,
    actors,
    agents,
    attempts,
    checkpoints,
    tasks,
)
from persistence.db.transaction import Transaction
from persistence.gates import examinations
from persistence.gates.gatekeepers import call_gatekeepers
from persistence.others.telling import tell_others
from persistence.tasks import changes, feedback, knock_ons
from persistence.tasks.approvals import approval_of

_PLAIN_FIELDS = [field.name for field in fields(TaskState) if field.name != "block"]


def state_of(task: TaskRow) -> TaskState:
    values = {name: getattr(task, name) for name in _PLAIN_FIELDS}
    values["status"] = TaskStatus(task.status)
    values["resume_at"] = task.resume_at and Stage(task.resume_at)
    values["proof_request"] = task.proof_request and rules.ProofRequest(task.proof_request)
    asks = Ask(task.asks) if task.asks else None
    block = Block(task.reason or "", Origin(task.origin), asks=asks) if task.origin else None
    return TaskState(**values, block=block)


def move(tx: Transaction, task: TaskRow, event: TaskEvent, **also: object) -> None:
    """Apply the rules to a freshly read task, and record and post all that follows."""
    before = state_of(task)
    next_coder = downtimes.after_rejection(tx, task) if isinstance(event, rules.Rejected) else None
    after = rules.step(before, event, _limits_for(tx, task), next_coder)
    if after.block and not before.block:
        after = examinations.as_dispute(tx, task, after)
    was, now = _columns(before), _columns(after)
    columns = {name: value for name, value in now.items() if value != was[name]}
    if freed := 0 if after.holds_budget else task.reserved:
        columns["reserved"] = 0
    changes.update(tx, task, **columns | _follows(tx, task, event, after) | also)
    if before.has_open_request and not after.has_open_request:
        changes.forget_standing(tx, task)
    if after.corrections > before.corrections:
        tx.update(attempts, {"id": task.attempt}, corrections=attempts.c.corrections + 1)
    if before.owner and (answer := answer_for(event, after)):
        tx.update(attempts, {"id": task.attempt}, answer=answer)
    _tell(tx, task, event, after)
    taken_from_owner = after.status is TaskStatus.MERGED and before.owner
    if taken_from_owner or (after.status in rules.RESOLVED and after.status is not before.status):
        _resolve(tx, task, event, after)
    if freed:
        _free_budget(tx, freed)
    _queue(tx, task, event, after)
    if isinstance(event, rules.Conflicted):
        scheduling.note_conflict(tx, task)
    elif isinstance(event, rules.Landed):
        scheduling.note_landing(tx, task)
    if not isinstance(event, rules.Claimed):
        tx.before_commit(claimable.announce_held_back)
    if TaskStatus.MERGED in (before.status, after.status):
        tx.before_commit(tell_others)
    if not _only_changes_hands(task, event):
        tx.end_own_wait()
    for other, its_event, columns in knock_ons.of(tx, task, event, after):
        move(tx, other, its_event, **columns)


def _follows(
    tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState
) -> dict[str, object]:
    """The columns that change with a move, and that the rules do not read."""
    columns: dict[str, object] = {"moved_at": NOW}
    if after.status != task.status:
        columns["status_since"] = NOW
        if task.suspect:
            columns["suspect"] = False
    if not isinstance(event, rules.OwnerLeft | rules.Amended):
        columns["checker"] = None
    if task.landed_at and after.status in (TaskStatus.TODO, TaskStatus.MERGED):
        columns["landed_at"] = None
    if after.status in rules.FINAL:
        columns["bundle"] = None
    match event:
        case rules.Rejected(findings) | rules.Conflicted(findings) | rules.AskedForProof(findings):
            columns["open_findings"] = feedback.add(tx, task, FeedbackKind.FINDING, findings)
        case rules.Submitted() | rules.StoodUnproven():
            columns["open_findings"] = None
        case rules.Landed(commit) | rules.MergedByPerson(commit):
            columns["held_in"] = commit
        case rules.Lost() | rules.Returned():
            columns |= {"held_in": None, "shipped": False, "was_shipped": False}
        case rules.MarkedDone():
            columns |= {"change": None, "open_findings": None}
        case rules.Unblocked(fresh=True):
            columns |= {"change": None, "open_findings": None, "bundle": None}
        case _:
            pass
    return columns


def _only_changes_hands(task: TaskRow, event: TaskEvent) -> bool:
    """Coders that are all down pass a task round, and that is one long wait."""
    return isinstance(event, rules.HandedBack) or (isinstance(event, rules.Claimed) and task.rework)


def _resolve(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> None:
    """The funnel: every task that passes, is blocked or is cancelled comes through here."""
    about = {"task": task.id, "agent": task.owner}
    why = {"reason": after.block.reason, "origin": after.block.origin} if after.block else {}
    if after.status is TaskStatus.BLOCKED:
        tx.emit(EventType.TASK_BLOCKED, **about, **why)
    elif after.status is TaskStatus.CANCELLED:
        by = {"reverted_by": event.by} if isinstance(event, rules.Reverted) else {}
        tx.emit(EventType.TASK_CANCELLED, **about, **by)
        tx.delete(checkpoints, task=task.id)
    if task.checker and task.checker != tx.actor and after.status is not TaskStatus.PASSED:
        tx.post(Kind.CHECK_UNWANTED, task.checker, attempt=task.attempt)
    tx.emit(EventType.TASK_GATE_RESOLVED, **about, outcome=after.status, **why)
    if after.status is TaskStatus.PASSED and approval_of(tx, task.id):
        tx.emit(
            EventType.TASK_APPROVAL_WANTED, **about, approval=Approval.MERGE, commit=task.commit
        )
    if task.owner:
        tx.post(Kind.GATE_RESOLVED, task.owner, attempt=task.attempt)


def _tell(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> None:
    about = {"task": task.id, "agent": task.owner}
    if after.status is TaskStatus.BLOCKED:
        return
    match event:
        case rules.Claimed(agent):
            tx.emit(EventType.TASK_CLAIMED, task=task.id, agent=agent)
        case rules.Rejected(findings):
            tx.emit(
                EventType.TASK_CHANGES_REQUESTED,
                **about,
                corrections=after.corrections,
                findings=findings,
            )
            if after.first_coder != task.first_coder:
                cause = "it used up its corrections"
                coder = downtimes.chain_of(tx, task).name(task.first_coder)
                tx.emit(EventType.TASK_HANDED_OVER, **about, coder=coder, cause=cause)
            if task.owner:
                tx.post(Kind.CHANGES_REQUESTED, task.owner, attempt=task.attempt)
        case rules.AskedForProof(findings):
            tx.emit(EventType.TASK_PROOF_REQUESTED, **about, findings=findings)
            if task.owner:
                tx.post(Kind.CHANGES_REQUESTED, task.owner, attempt=task.attempt)
        case rules.StoodUnproven(cause):
            tx.emit(EventType.TASK_STANDS_UNPROVEN, **about, cause=cause)
            if task.owner:
                tx.post(Kind.CHANGES_REQUESTED, task.owner, attempt=task.attempt)
        case rules.Conflicted(findings):
            tx.emit(EventType.TASK_CONFLICTED, **about, findings=findings)
        case rules.Reopened(cause):
            tx.emit(EventType.TASK_REOPENED, **about, cause=cause)
        case rules.TargetRetried():
            tx.emit(EventType.TASK_REOPENED, **about, cause="the target may be green again")
        case rules.Amended(theirs):
            tx.emit(EventType.TASK_AMENDED, **about, commit=theirs)
        case rules.TargetRed(tip):
            tx.emit(EventType.TASK_AWAITS_GREEN, **about, tip=tip)
            if task.owner:
                tx.post(Kind.NUDGE, task.owner)
        case rules.Interrupted(diagnosis):
            tx.emit(EventType.TASK_RESUMED, **about, resumes=after.resumes, diagnosis=diagnosis)
        case rules.HandedBack() | rules.OwnerLeft():
            tx.emit(EventType.TASK_RELEASED, **about, status=after.status)
        case rules.Unblocked(_, fresh):
            tx.emit(EventType.TASK_UNBLOCKED, **about, fresh=fresh)
        case rules.Returned(target):
            tx.emit(EventType.TASK_REOPENED, **about, cause=f"{target} starts again from the base")
        case rules.Revised(request):
            tx.emit(EventType.TASK_REVISED, **about, findings=request)
            _call_off(tx, task)
        case rules.Reworded() if task.status in rules.CHECKED:
            tx.emit(EventType.TASK_REVISED, **about, findings=REWORDED)
            _call_off(tx, task)
        case rules.MarkedDone(why):
            tx.emit(EventType.TASK_DONE, **about, why=why)
            _call_off(tx, task)
            tx.delete(checkpoints, task=task.id)
        case rules.Landed(commit) | rules.MergedByPerson(commit):
            approval = {"approved_for": task.approved_for} if task.approved_for else {}
            tx.emit(EventType.TASK_MERGED, **about, commit=commit, **approval)
            if isinstance(event, rules.MergedByPerson):
                knock_ons.look_again(tx)
        case rules.Restored(revert):
            tx.emit(EventType.TASK_RESTORED, **about, revert=revert)
        case _:
            pass


def _call_off(tx: Transaction, task: TaskRow) -> None:
    if task.owner:
        tx.post(Kind.NUDGE, task.owner)
    if task.checker:
        tx.post(Kind.CHECK_UNWANTED, task.checker, attempt=task.attempt)


def _queue(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> None:
    """Wake whoever works on tasks in this one's new status."""
    in_queue = TaskStatus.PASSED in (task.status, after.status)
    if tx.actor != MERGER and (in_queue or task.landed_at or after.status in rules.FINAL):
        # This task may be what the merger waits for, and until it has looked, things move.
        tx.update(actors, {"name": MERGER, "needs_person": True}, needs_person=False)
        tx.post(Kind.MERGE_QUEUE_CHANGED)
    elif tx.actor != MERGER and (task.conflicts >= FIRST_AFTER_CONFLICTS or tx.project_row.replay):
        tx.post(Kind.MERGE_QUEUE_CHANGED)  # others may have been waiting for it to go first
    match after.status:
        case TaskStatus.TODO:
            claimable.announce(tx, type(event).__name__.lower(), tasks.c.id == task.id)
        case TaskStatus.IN_REVIEW if after.red_on:
            tx.post(Kind.MERGE_QUEUE_CHANGED)  # it watches the tip, which may have moved already
        case TaskStatus.IN_REVIEW if not after.withheld:
            call_gatekeepers(tx)
        case TaskStatus.MERGED:
            claimable.announce_dependants(tx, task.id)
        case _:
            pass


def _free_budget(tx: Transaction, amount: int) -> None:
    was_short = not claimable.budget(tx).affords(0)
    tx.update_project(reserved=tx.project_row.reserved - amount)
    if was_short:
        claimable.announce_budget(tx)


def _limits_for(tx: Transaction, task: TaskRow) -> Limits:
    if task.owner is None:
        return tx.settings.limits
    return Limits.model_validate(tx.get(agents, name=task.owner).limits)


def _columns(state: TaskState) -> dict[str, object]:
    return {
        **{name: getattr(state, name) for name in _PLAIN_FIELDS},
        "reason": state.block and state.block.reason,
        "origin": state.block and state.block.origin,
        "asks": state.block and state.block.asks,
    }
