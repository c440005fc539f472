"""What keeps one passed task from landing. A new reason to hold a task belongs here."""

from dataclasses import dataclass
from enum import Enum, auto

from lifecycle.gates import SEALED, missing_gates
from lifecycle.landing.snapshot import Contender, Queued, Snapshot
from lifecycle.task import Approval, TaskStatus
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
    found = {q.task: hold for q in snapshot.queue if (hold := _own_hold(q, snapshot))}
    if snapshot.returning:  # or a change that built on it would conflict, and go to a coder
        wait = Hold(
            Reason.ANOTHER_FIRST, f"waits for {snapshot.returning}, which lands again first"
        )
        return {queued.task: wait for queued in snapshot.queue} | found
    if first := _first(snapshot, found):
        text = f"waits for {first.task}, which keeps conflicting and goes first"
        for queued in snapshot.queue:
            overlaps = queued.paths is None or not first.paths.isdisjoint(queued.paths)
            if overlaps and queued.task != first.task:
                found.setdefault(queued.task, Hold(Reason.ANOTHER_FIRST, text))
    return found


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
    if queued.on_forge:
        return Hold(Reason.FORGE, queued.on_forge.reason, queued.on_forge.needs_person)
    return None


def _first(snapshot: Snapshot, own_holds: dict[str, Hold]) -> Contender | None:
    """Only a task that gets on by itself goes first. One that waits may be waiting for the rest."""
    queued = {q.task for q in snapshot.queue}
    for contender in snapshot.contenders:
        hold = own_holds.get(contender.task)
        is_stuck = hold and (hold.needs_person or hold.reason is Reason.DEPENDENCY)
        if contender.is_moving or (contender.task in queued and not is_stuck):
            return contender
    return None
