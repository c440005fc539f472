"""The merger's job after a restart of the target: putting people's own commits back on it."""

from collections.abc import Sequence
from dataclasses import replace

from actors.base_follower import failure_of
from actors.worker import Worker
from lifecycle.landing.reconciled import Tips
from lifecycle.landing.replay import Piece, Replay
from lifecycle.landing.target import Landing
from lifecycle.task.change import SavedCommit
from persistence.landing import replays
from workshop.errors import WorkspaceError
from workshop.jobs.landing import following, merging, reconciling, restarting
from workshop.workspace import Workspace


def carry_over(worker: Worker, workspace: Workspace, tips: Tips, is_idle: bool) -> bool:
    """True if there is news, so that the merger should look again.

    A commit is on record until git shows its copy, so a merger may die at any point of this.
    """
    replay, tip = worker.persist(replays.load), tips.target or tips.base
    if not replay.commits:
        if replay.pieces and not replay.unfinished:
            worker.persist(replays.record_tries, worker.me, ())
        return False
    if reconciling.current_tips(workspace) != (tips.target, tips.base):
        return True
    if settled := restarting.settled(workspace, replay.commits, tip, tips.base):
        worker.persist(replays.record_tries, worker.me, settled)
        return True
    if not replay.is_due(tip, is_idle=is_idle):
        return False
    ready = replay.ready()
    top, problems = _passing(worker, workspace, replay, ready, tip)
    if top != tip and not _push(workspace, tips.target, top):
        return True
    failed = [
        replace(p, tried_on=tip, problem=problem, is_stuck=p.is_stuck or replay.is_last_try(p))
        for p in ready
        if (problem := problems.get(p.name))
    ]
    worker.persist(replays.record_tries, worker.me, {p.name for p in ready} - {*problems}, failed)
    return top != tip


def _passing(
    worker: Worker, workspace: Workspace, replay: Replay, ready: Sequence[Piece], tip: str
) -> tuple[str, dict[str, str]]:
    """The tip with as many of them as pass QA, and by name, why the others were left off."""
    if workspace.settings.protects(target := workspace.settings.merge.into):
        return tip, {piece.name: f"{target} is protected" for piece in ready}
    tops, problems = restarting.carried(workspace, ready, tip)
    failure = None
    for piece in reversed([piece for piece in ready if piece.name in tops]):
        if (top := tops[piece.name]) == tip:
            break
        # While tasks are on their way that may end the failure, one run of QA is enough.
        if not failure or replay.is_last_try(piece):
            failure = failure_of(worker, workspace, top)
        if not failure:
            return top, problems
        problems[piece.name] = following.described(target, failure, "with it")
    return tip, problems


def _push(workspace: Workspace, expected: str | None, top: str) -> bool:
    """False if the target has moved."""
    target = workspace.settings.merge.into
    try:
        if obstacle := merging.obstacle(workspace):
            raise WorkspaceError(obstacle)
        return bool(merging.push(workspace, Landing(target, expected, SavedCommit(top), {})))
    except WorkspaceError as error:
        raise WorkspaceError(f"people's commits can't be put back on {target}: {error}") from None
