"""Moving a task. Every change of a task's status goes through `move`."""

from dataclasses import fields

from lifecycle.agents.fleet import MERGER
from lifecycle.agents.state import answer_for
from lifecycle.events import EventType, Kind
from lifecycle.landing.queue import FIRST_AFTER_CONFLICTS
from lifecycle.settings.limits import Limits
from lifecycle.task import state as rules
from lifecycle.task.spec import TaskSpec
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
from persistence.db.rows import TaskRow
from persistence.db.statements import NOW
from persistence.db.tables import (
    actors,
    agents,
    attempts,
    bundles,
    checkpoints,
    pull_requests,
    tasks,
)
from persistence.db.transaction import Transaction
from persistence.gates.gatekeepers import call_gatekeepers
from persistence.tasks.approvals import approval_of

_PLAIN_FIELDS = [field.name for field in fields(TaskState) if field.name != "block"]


def state_of(task: TaskRow) -> TaskState:
    values = {name: getattr(task, name) for name in _PLAIN_FIELDS}
    values["status"] = TaskStatus(task.status)
    values["resume_at"] = task.resume_at and Stage(task.resume_at)
    asks = Ask(task.asks) if task.asks else None
    block = Block(task.reason or "", Origin(task.origin), asks=asks) if task.origin else None
    return TaskState(**values, block=block)


def spec_of(task: TaskRow, depends_on: tuple[str, ...] = ()) -> TaskSpec:
    return TaskSpec(
        id=task.id,
        title=task.title,
        module=task.module,
        description=task.description,
        acceptance=tuple(task.acceptance),
        check=task.check,
        command=task.command,
        priority=task.priority,
        story=task.story,
        depends_on=depends_on,
        touches=tuple(task.touches),
        may_change=tuple(task.may_change),
    )


def move(tx: Transaction, task: TaskRow, event: TaskEvent, **also: object) -> TaskState:
    """Apply the rules to a freshly read task, and record and post all that follows."""
    before = state_of(task)
    next_coder = downtimes.after_rejection(tx, task) if isinstance(event, rules.Rejected) else None
    after = rules.step(before, event, _limits_for(tx, task), next_coder)
    was, now = _columns(before), _columns(after)
    changes = {name: value for name, value in now.items() if value != was[name]} | also
    if after.status is not before.status:
        changes |= {"status_since": NOW, "suspect": False}
    if not isinstance(event, rules.OwnerLeft | rules.Amended):
        changes["checker"] = None
    if isinstance(event, rules.Rejected | rules.Conflicted | rules.Revised):
        changes["findings"] = event.findings
    if after.corrections > before.corrections:
        changes["corrections_made"] = task.corrections_made + 1
    if task.landed_at and after.status in (TaskStatus.TODO, *rules.FINAL):
        changes |= {"gated": None, "landed_at": None}
    freed = 0 if after.holds_budget else task.reserved
    if freed:
        changes["reserved"] = 0
    tx.update(tasks, {"id": task.id}, **changes)

    if before.owner and (answer := answer_for(before, after)):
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
    if not _only_changes_hands(task, event):
        tx.end_own_wait()
    if task.reverts and after.status is TaskStatus.MERGED:
        _end_reverted(tx, task)
    return after


def _only_changes_hands(task: TaskRow, event: TaskEvent) -> bool:
    """Coders that are all down pass a task round, and that is one long wait."""
    return isinstance(event, rules.HandedBack) or (isinstance(event, rules.Claimed) and task.rework)


def _end_reverted(tx: Transaction, revert: TaskRow) -> None:
    original = tx.get(tasks, id=revert.reverts)
    if original.status == TaskStatus.MERGED:
        move(tx, original, rules.Reverted(revert.id), shipped=False)
    elif original.status == TaskStatus.BLOCKED:  # the target lost it meanwhile
        move(tx, original, rules.Cancelled())


def _resolve(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> None:
    """The funnel: every task that passes, is blocked or is cancelled comes through here."""
    about = {"task": task.id, "agent": task.owner}
    why = {"reason": after.block.reason, "origin": after.block.origin} if after.block else {}
    if after.status is TaskStatus.BLOCKED:
        tx.emit(EventType.TASK_BLOCKED, **about, **why)
    elif after.status is TaskStatus.CANCELLED:
        by = {"reverted_by": event.by} if isinstance(event, rules.Reverted) else {}
        tx.emit(EventType.TASK_CANCELLED, **about, **by)
        tx.update(pull_requests, {"task": task.id, "state": "open"}, state="closed")
        tx.delete(bundles, task=task.id)
        tx.delete(checkpoints, task=task.id)
    if task.checker and task.checker != tx.actor and after.status is not TaskStatus.PASSED:
        tx.post(Kind.CHECK_UNWANTED, task.checker, attempt=task.attempt)
    tx.emit(EventType.TASK_GATE_RESOLVED, **about, outcome=after.status, **why)
    if after.status is TaskStatus.PASSED and approval_of(tx, tx.get(tasks, id=task.id)):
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
        case rules.Revised(findings):
            tx.emit(EventType.TASK_REVISED, **about, findings=findings)
            if task.owner:
                tx.post(Kind.NUDGE, task.owner)
        case rules.MarkedDone(why):
            tx.emit(EventType.TASK_DONE, **about, why=why)
            tx.update(pull_requests, {"task": task.id}, state="closed")
            tx.delete(bundles, task=task.id)
            tx.delete(checkpoints, task=task.id)
        case rules.Landed(commit) | rules.MergedByPerson(commit):
            approval = {"approved_for": task.approved_for} if task.approved_for else {}
            tx.emit(EventType.TASK_MERGED, **about, commit=commit, **approval)
            tx.update(pull_requests, {"task": task.id}, state="merged")
            if isinstance(event, rules.MergedByPerson) and (stored := tx.project_row.reconciled):
                tx.update_project(reconciled={**stored, "target": ""})  # so it is looked for
            tx.delete(bundles, task=task.id)
        case _:
            pass


def _queue(tx: Transaction, task: TaskRow, event: TaskEvent, after: TaskState) -> None:
    """Wake whoever works on tasks in this one's new status."""
    in_queue = TaskStatus.PASSED in (task.status, after.status)
    if tx.actor != MERGER and (in_queue or task.landed_at or after.status in rules.FINAL):
        # This task may be what the merger waits for, and until it has looked, things move.
        tx.update(actors, {"name": MERGER, "needs_person": True}, needs_person=False)
        tx.post(Kind.MERGE_QUEUE_CHANGED)
    elif tx.actor != MERGER and task.conflicts >= FIRST_AFTER_CONFLICTS:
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
