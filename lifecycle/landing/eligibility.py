"""What keeps one passed task from landing. A new reason to hold a task belongs here."""

from dataclasses import dataclass
from enum import Enum, auto
from math import inf

from lifecycle.gates.policy import SEALED, missing_gates
from lifecycle.landing.snapshot import Contender, Queued, Snapshot
from lifecycle.task.state import Approval, TaskStatus
from lifecycle.text import first_ten


class Reason(Enum):
    GATES = auto()
    APPROVAL = auto()
    FORGE = auto()
    RED_TARGET = auto()
    ANOTHER_FIRST = auto()
    DEPENDENCY = auto()
    BASE = auto()


@dataclass(frozen=True)
class Hold:
    reason: Reason
    text: str
    needs_person: bool = False


def owed_approval(
    status: str, withheld: bool, approved_for: str | None, *, guarded_target: str | None
) -> Approval | None:
    """`guarded_target` is the target, if the settings in force keep this task out until asked."""
    if withheld:
        return Approval.PUBLISH
    unapproved = guarded_target is not None and approved_for != guarded_target
    return Approval.MERGE if status == TaskStatus.PASSED and unapproved else None


def holds(snapshot: Snapshot) -> dict[str, Hold]:
    """For each passed task that may not land now, why not."""
    own = {q.task: hold for q in snapshot.queue if (hold := _own_hold(q, snapshot))}
    found = {q.task: hold for q in snapshot.queue if (hold := _forge_hold(q))} | own
    if snapshot.returning:  # or a change that built on it would conflict, and go to a coder
        return {queued.task: _behind(snapshot.returning) for queued in snapshot.queue} | found
    if snapshot.has_pull_requests:  # the same, while that one's new pull request is checked
        for task, earlier in _built_on_returned(snapshot).items():
            if task not in own and (ahead := next((e for e in earlier if e in found), None)):
                found[task] = _behind(ahead)
    if first := _first(snapshot, found):
        text = f"waits for {first.task}, which keeps conflicting and goes first"
        for queued in snapshot.queue:
            overlaps = queued.paths is None or not first.paths.isdisjoint(queued.paths)
            if overlaps and queued.task != first.task:
                found.setdefault(queued.task, Hold(Reason.ANOTHER_FIRST, text))
    return found


def held_apart_from_forge(snapshot: Snapshot) -> set[str]:
    """A conflict of one of these with the target may pass, once what it waits for has landed."""
    own = {q.task for q in snapshot.queue if snapshot.returning or _own_hold(q, snapshot)}
    return own.union(_built_on_returned(snapshot))


def red_target_hold(red_on: str | None, snapshot: Snapshot) -> Hold | None:
    """Also for a task in review. Once the tip has moved, the task is about to be tried again."""
    if red_on is None or red_on != snapshot.tip:
        return None
    known = snapshot.red and snapshot.red.tip == red_on
    text = snapshot.red.reason if known and snapshot.red else f"QA is red on {snapshot.target}"
    return Hold(Reason.RED_TARGET, text, needs_person=True)


def _own_hold(queued: Queued, snapshot: Snapshot) -> Hold | None:
    required = [*snapshot.required_gates, *([SEALED] if queued.seal else [])]
    if missing := missing_gates(required, queued.passed_gates):
        return Hold(Reason.GATES, f"has yet to pass {', '.join(missing)}")
    doubted = queued.concern in snapshot.held_concerns
    guarded = snapshot.target if snapshot.needs_approval or doubted else None
    if owed_approval(TaskStatus.PASSED, False, queued.approved_for, guarded_target=guarded):
        text = "the guard holds it for approval; `rota show` has the evidence"
        return Hold(Reason.APPROVAL, text if doubted else "waits for approval to merge", True)
    if hold := red_target_hold(queued.red_on, snapshot):
        return hold
    if snapshot.base_problem:
        return Hold(Reason.BASE, snapshot.base_problem, needs_person=True)
    if queued.unmet:
        return Hold(Reason.DEPENDENCY, f"waits for {first_ten(queued.unmet)} to merge")
    return None


def _forge_hold(queued: Queued) -> Hold | None:
    if (wait := queued.on_forge) and wait.is_behind_another:
        return Hold(Reason.ANOTHER_FIRST, wait.reason)
    return Hold(Reason.FORGE, wait.reason, wait.needs_person) if wait else None


def _behind(task: str) -> Hold:
    return Hold(Reason.ANOTHER_FIRST, f"waits for {task}, which lands again first")


def _built_on_returned(snapshot: Snapshot) -> dict[str, list[str]]:
    """In landing order: each task, with the earlier ones that share its files and land again."""
    found: dict[str, list[str]] = {}
    returned: dict[str, frozenset[str] | None] = {}
    for queued in sorted(snapshot.queue, key=lambda q: q.landed_at or inf):
        own = queued.paths
        if earlier := [t for t, p in returned.items() if p is None or own is None or p & own]:
            found[queued.task] = earlier
        # One that waits for a new task, or for a green target, may be waiting for those behind it.
        if queued.landed_at and not queued.red_on and returned.keys() >= {*queued.unmet}:
            returned[queued.task] = own
    return found


def _first(snapshot: Snapshot, own_holds: dict[str, Hold]) -> Contender | None:
    """Only a task that gets on by itself goes first. One that waits may be waiting for the rest."""
    queued = {q.task for q in snapshot.queue}
    for contender in snapshot.contenders:
        hold = own_holds.get(contender.task)
        behind = (Reason.DEPENDENCY, Reason.ANOTHER_FIRST)
        is_stuck = hold and (hold.needs_person or hold.reason in behind)
        if contender.is_moving or (contender.task in queued and not is_stuck):
            return contender
    return None
