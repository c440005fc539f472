"""The merger's next step: one pure function of the stored state and the batch in hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lifecycle.gates.policy import objection
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing import queue
from lifecycle.landing.eligibility import waits
from lifecycle.landing.replay import Replay
from lifecycle.landing.snapshot import Batch, LandingFailure, Queued, RemoteState, Snapshot
from lifecycle.landing.target import Landing, RedTarget
from lifecycle.task.change import SavedCommit
from lifecycle.task.state import Conflicted
from lifecycle.waiting.wait import Wait, WaitKind

_SPARE = 256
"""How many more than a batch are offered for stacking, since some may not fit together."""


@dataclass(frozen=True)
class Idle:
    """Nothing may land now."""


@dataclass(frozen=True)
class Reopen:
    """Send these tasks to the gates again, each for its cause."""

    causes: Mapping[str, str]


@dataclass(frozen=True)
class Stack:
    """Stack these on the target's tip, in order, until `size` of them fit."""

    tasks: tuple[str, ...]
    size: int


@dataclass(frozen=True)
class SendBack:
    setbacks: tuple[LandingFailure, ...]
    verdict: Verdict | None = None
    """The one that a lone task failed."""


@dataclass(frozen=True)
class StartOver:
    """The batch in hand is no longer the one to land."""


@dataclass(frozen=True)
class RunQa:
    commands: tuple[str, ...]
    checks: tuple[str, ...]
    alone: bool
    sealed: tuple[str, ...] = ()
    """The tasks whose sealed checks it must pass too."""


@dataclass(frozen=True)
class Bisect:
    suspects: tuple[str, ...]


@dataclass(frozen=True)
class AwaitGreen:
    task: str
    red: RedTarget


@dataclass(frozen=True)
class Defer:
    """It does not fit a target that has started again, and waits for the earlier work."""

    task: str
    after: tuple[str, ...]


@dataclass(frozen=True)
class ShowOnForge:
    """Put on each pull request the commit that is to land, and hear the last word on it."""


@dataclass(frozen=True)
class Push:
    landing: Landing


Step = (
    Idle
    | Reopen
    | Stack
    | SendBack
    | StartOver
    | RunQa
    | Bisect
    | AwaitGreen
    | Defer
    | ShowOnForge
    | Push
)


def decide(snapshot: Snapshot, seen: RemoteState, batch: Batch | None = None) -> Step:
    if snapshot.landing:
        return Push(snapshot.landing)
    held = waits(snapshot)
    if causes := _to_reopen(snapshot, seen, held):
        return Reopen(causes)
    if batch is None:
        return _next_batch(snapshot, seen, held)
    if batch.tip and seen.tip and batch.tip != seen.tip:
        return StartOver()  # the records have not been compared with that tip
    if batch.setbacks:
        return after_setbacks(snapshot.replay, batch.setbacks)
    members = _still_wanted(snapshot, held, batch)
    if not members:
        return StartOver()
    if batch.failure:
        return _after_failure(snapshot, batch, batch.failure)
    checks = tuple(dict.fromkeys(queued.check for queued in members if queued.check))
    seals = {queued.task: queued.seal for queued in members if queued.seal}
    if not _has_passed(snapshot, batch.tree, (*snapshot.commands, *checks, *seals.values())):
        return RunQa(snapshot.commands, checks, len(members) == 1, tuple(seals))
    if snapshot.settings.forge.has_pull_requests and not batch.shown_on_forge:
        return ShowOnForge()
    expected = batch.tip if batch.target_exists else None
    top = SavedCommit(batch.top, batch.bundle)
    return Push(Landing(batch.target, expected, top, batch.commits))


def after_setbacks(replay: Replay, setbacks: tuple[LandingFailure, ...]) -> SendBack | Defer:
    """Work that was under way at a restart may conflict only because it edits what is away."""
    for setback in setbacks:
        is_excused = isinstance(setback.event, Conflicted) and replay.is_new(setback.task)
        if is_excused and (missing := replay.away_before(setback.task)):
            return Defer(setback.task, missing)
    return SendBack(setbacks)


def _to_reopen(snapshot: Snapshot, seen: RemoteState, held: Mapping[str, Wait]) -> dict[str, str]:
    causes = {task: f"it {w.cause}" for task, w in held.items() if w.kind is WaitKind.GATES}
    for queued in snapshot.queue:
        tip = seen.branch_tips.get(queued.commit, queued.commit)
        if tip != queued.commit and tip not in queued.restacked:
            causes[queued.task] = f"{tip[:12]} was pushed to its branch"
    return causes


def _next_batch(snapshot: Snapshot, seen: RemoteState, held: Mapping[str, Wait]) -> Stack | Idle:
    if seen.one_at_a_time:
        free, size = queue.one_at_a_time(snapshot, held), 1
    else:
        free = queue.in_order(snapshot, held)
        size = queue.batch_size(snapshot.settings.merge.batch_size, free)
    return Stack(tuple(q.task for q in free[: size + _SPARE]), size) if free else Idle()


def _still_wanted(snapshot: Snapshot, held: Mapping[str, Wait], batch: Batch) -> list[Queued]:
    """The batch's tasks, or none if any of them may no longer land as it was stacked."""
    free = {(q.task, q.commit): q for q in snapshot.queue if q.task not in held}
    found = [free[key] for m in batch.members if (key := (m.task, m.gated)) in free]
    # Acting on a failure takes the tasks out of the merger's hand, so it is acted on only once.
    acted_on = batch.failure is not None and not all(queued.in_hand for queued in found)
    whole = len(found) == len(batch.members) and batch.target == snapshot.target
    return found if whole and not acted_on else []


def _after_failure(snapshot: Snapshot, batch: Batch, failure: Verdict) -> Step:
    if len(batch.members) > 1:
        return Bisect(tuple(batch.commits))
    [member] = batch.members
    if failure.red:
        return AwaitGreen(member.task, failure.red)
    queued = next(queued for queued in snapshot.queue if queued.task == member.task)
    if failure.ruling is Ruling.REJECTED and (queued.landed_at or snapshot.replay.unfinished):
        return _after_clash(snapshot, queued, failure)
    if failure.ruling is Ruling.REJECTED:
        preface = f"It passed alone, and fails on top of what {batch.target} holds now."
        failure = replace(failure, findings=f"{preface}\n{failure.findings}")
    event = objection([failure])
    assert event
    return SendBack((LandingFailure(member.task, member.gated, event),), failure)


def _after_clash(snapshot: Snapshot, queued: Queued, failure: Verdict) -> Step:
    """It had passed, and the target has since been built anew, so this costs no correction."""
    if missing := snapshot.replay.away_before(queued.task):
        return Defer(queued.task, missing)
    base = snapshot.settings.project.base
    preface = f"It had passed, and fails with what {base} and {snapshot.target} hold now."
    event = Conflicted(f"{preface}\n{failure.findings}")
    paths = queued.paths or frozenset()
    return SendBack((LandingFailure(queued.task, queued.commit, event, paths),), failure)


def _has_passed(snapshot: Snapshot, tree: str, commands: tuple[str, ...]) -> bool:
    return snapshot.passed_commands.get(tree, frozenset()).issuperset(commands)
