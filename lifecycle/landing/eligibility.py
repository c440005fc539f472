"""What keeps one passed task from landing. A new reason to hold a task belongs here."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf

from lifecycle.backlog.foreign import ForeignTask
from lifecycle.gates.policy import SEALED, missing_gates
from lifecycle.landing.replay import Piece
from lifecycle.landing.snapshot import Contender, Queued, Snapshot
from lifecycle.task.state import Approval, TaskStatus
from lifecycle.text import first_ten
from lifecycle.waiting import advice
from lifecycle.waiting.wait import Steps, Wait, WaitKind


def approval_wait(task: str, approval: Approval, *, by_guard: bool = False) -> Wait:
    why = "a gate holds it for approval; `rota show` has the evidence" if by_guard else ""
    cause = why or f"waits for approval to {approval}"
    return Wait(WaitKind.APPROVAL, cause, advice.approve(task, approval), True, why)


def waits(snapshot: Snapshot) -> dict[str, Wait]:
    """For each passed task that may not land now, why not."""
    own = _own_waits(snapshot)
    found = {q.task: q.on_forge for q in snapshot.queue if q.on_forge} | own
    if snapshot.returning:  # or a change that built on it would conflict, and go to a coder
        return {queued.task: _behind(snapshot.returning) for queued in snapshot.queue} | found
    if snapshot.settings.forge.has_pull_requests:  # the same, while its pull request is checked
        for task, earlier in _built_on_returned(snapshot).items():
            if task not in own and (ahead := next((e for e in earlier if e in found), None)):
                found[task] = _behind(ahead)
    if first := _first(snapshot, found):
        text = f"waits for {first.task}, which keeps conflicting and goes first"
        for queued in snapshot.queue:
            overlaps = queued.paths is None or not first.paths.isdisjoint(queued.paths)
            if overlaps and queued.task != first.task and not queued.landed_at:
                found.setdefault(queued.task, Wait(WaitKind.ANOTHER_FIRST, text))
    return found


def held_apart_from_forge(snapshot: Snapshot) -> set[str]:
    """A conflict of one of these with the target may pass, once what it waits for has landed."""
    own = {q.task for q in snapshot.queue} if snapshot.returning else {*_own_waits(snapshot)}
    return own.union(_built_on_returned(snapshot))


def dependency_wait(unmet: Sequence[str]) -> Wait:
    steps = advice.show(unmet[0], "see how far it is")
    return Wait(WaitKind.DEPENDENCY, f"waits for {first_ten(unmet)} to merge", steps)


def foreign_wait(task: str, unmet: Sequence[ForeignTask]) -> Wait:
    if not (dead := [each for each in unmet if each.is_dead_end]):
        steps = advice.show_there(unmet[0], "see how far it is")
        return replace(dependency_wait([each.name for each in unmet]), steps=steps)
    return dead_end_wait(task, dead[0].name, dead[0].state, advice.show_there(dead[0], "see why"))


def dead_end_wait(task: str, culprit: str, state: str, look: Steps) -> Wait:
    steps = advice.give_up(task, culprit) if state == TaskStatus.CANCELLED else look
    return Wait(WaitKind.DEAD_END, f"waits for {culprit}, which is {state}", steps, True)


def red_target_wait(red_on: str | None, snapshot: Snapshot) -> Wait | None:
    """Also for a task in review. Once the tip has moved, the task is about to be tried again."""
    if red_on is None or red_on != snapshot.tip:
        return None
    known = snapshot.red and snapshot.red.tip == red_on
    text = snapshot.red.reason if known and snapshot.red else f"QA is red on {snapshot.target}"
    return Wait(WaitKind.RED_TARGET, text, advice.MEND_TARGET, needs_person=True)


def _own_waits(snapshot: Snapshot) -> dict[str, Wait]:
    ahead = snapshot.replay.held()
    waits = ((q.task, _own_wait(q, snapshot, ahead.get(q.task))) for q in snapshot.queue)
    return {task: wait for task, wait in waits if wait}


def _own_wait(queued: Queued, snapshot: Snapshot, built_on: Piece | None) -> Wait | None:
    required = [*snapshot.required_gates, *([SEALED] if queued.seal else [])]
    if missing := missing_gates(required, queued.passed_gates):
        return Wait(WaitKind.GATES, f"has yet to pass {', '.join(missing)}")
    if queued.approval:
        return approval_wait(queued.task, Approval.MERGE, by_guard=queued.is_doubted)
    if wait := red_target_wait(queued.red_on, snapshot):
        return wait
    if snapshot.halt:
        return snapshot.halt
    if queued.foreign:
        return foreign_wait(queued.task, queued.foreign)
    if queued.unmet:
        return dependency_wait(queued.unmet)
    if built_on and built_on.kept_as:
        return Wait(WaitKind.DEPENDENCY, f"waits for {built_on.name[:12]} to be carried over")
    if built_on:
        return dependency_wait([built_on.name])
    return None


def _behind(task: str) -> Wait:
    return Wait(WaitKind.ANOTHER_FIRST, f"waits for {task}, which lands again first")


def _built_on_returned(snapshot: Snapshot) -> dict[str, list[str]]:
    """In landing order: each task, with the earlier ones that share its files and land again."""
    found: dict[str, list[str]] = {}
    returned: dict[str, frozenset[str] | None] = {}
    held = snapshot.replay.held()
    for queued in sorted(snapshot.queue, key=lambda q: q.landed_at or inf):
        own = queued.paths
        if earlier := [t for t, p in returned.items() if p is None or own is None or p & own]:
            found[queued.task] = earlier
        # One that waits for new work, or for a green target, may be waiting for those behind it.
        is_free = not (queued.red_on or queued.foreign or queued.task in held)
        if queued.landed_at and is_free and returned.keys() >= {*queued.unmet}:
            returned[queued.task] = own
    return found


def _first(snapshot: Snapshot, found: dict[str, Wait]) -> Contender | None:
    """Only a task that gets on by itself goes first. One that waits may be waiting for the rest."""
    queued = {q.task for q in snapshot.queue}
    for contender in snapshot.contenders:
        is_stuck = (wait := found.get(contender.task)) and wait.is_stuck
        if contender.is_moving or (contender.task in queued and not is_stuck):
            return contender
    return None
