"""The merger's first job: making the records agree with git, and restarting the target."""

from collections.abc import Mapping
from dataclasses import replace

from actors.base_follower import red_base
from actors.worker import Worker
from lifecycle.landing.reconciled import Landed, Reconciled, Tips
from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.text import one_line
from persistence.landing import base_branch, shipping
from workshop.errors import PushRejected, WorkspaceError
from workshop.git.trees import adds_nothing
from workshop.jobs.landing import merging, reconciling, restarting
from workshop.jobs.landing.find_landed import by_content, holders
from workshop.workspace import Workspace


def reconcile(worker: Worker, workspace: Workspace, listed: Mapping[str, str]) -> Tips:
    """Returns the tips with which the records now agree. It runs no git if none has moved."""
    settings, known = workspace.settings, worker.persist(shipping.known)
    follows = settings.follows_base
    tips, now = known.tips, (listed.get(settings.merge.into), listed.get(settings.project.base))
    if tips is None or (tips.target, tips.base) != now or tips.follows_base != follows:

        def landed(with_shipped: bool) -> list[Landed]:
            return worker.persist(shipping.landed, with_shipped)

        if now[1] and not (now[0] or landed(True)):  # nothing to compare, so no need to clone
            given_up = tips.given_up if tips else []
            found = Reconciled(Tips(None, now[1], now[1], given_up=given_up, follows_base=follows))
        else:
            undone = worker.persist(shipping.undone_reverts)
            found = reconciling.reconcile(workspace, tips, landed, undone)
        worker.persist(shipping.record, worker.me, settings, tips, found)
        tips = found.tips
        if worker.persist(shipping.known).tips != tips:  # a task has come back meanwhile
            return reconcile(worker, workspace, {})
    if not (known.rebase_wanted or tips.is_shipped):
        return tips
    if known.rebase_wanted and (
        _is_overtaken(worker, tips, known)
        or (known.is_automatic and _has_base_gone_red(worker, workspace, tips))
    ):
        _call_off(worker, workspace, known)
        return reconcile(worker, workspace, {})
    try:
        return _restart(worker, workspace, tips, known)
    except WorkspaceError as error:
        target, base = settings.merge.into, settings.project.base
        if isinstance(error, PushRejected):
            if (listed := merging.list_tips(workspace)).get(target) != tips.target:
                return reconcile(worker, workspace, listed)  # a person has just moved it
            if not (known.rebase_wanted or tips.rewritten):
                # Nobody asked for it, and merging the base in needs no forced push.
                worker.persist(shipping.give_up_restart, worker.me)
                return replace(tips, is_shipped=False)
        problem = one_line(f"{target} can't start again from {base}: {error}", 900)
        if not tips.rewritten:
            problem = f"{problem.rstrip('.')}. You can instead merge {base} into {target} by hand."
        tried = BaseMergeResult(tips.base, tips.target or "", problem, BaseFault.NOT_RESTARTED)
        worker.persist(base_branch.record_try, worker.me, tried)
        return replace(tips, rewritten=True)  # so that the base is not merged into it meanwhile


def _is_overtaken(worker: Worker, tips: Tips, known: shipping.Known) -> bool:
    """Whether a person has seen to the target by hand, so that it need not start again."""
    if tips.rewritten or tips.target in (None, tips.base):
        return False
    failed = worker.persist(base_branch.last_failed_try)
    has_moved = bool(failed and failed.halts and failed.target != tips.target)
    holds_base = tips.followed == tips.base
    # The merger asks again if it has to, as when the base has gone on since their merge.
    return (has_moved or holds_base) if known.is_automatic else (has_moved and holds_base)


def _has_base_gone_red(worker: Worker, workspace: Workspace, tips: Tips) -> bool:
    """It may have gone on since the commit that was tested before the restart was asked for."""
    if tips.rewritten or tips.target is None or tips.target == tips.base:
        return False
    reconciling.current_tips(workspace)  # this node may not have fetched them yet
    return red_base(worker, workspace, BaseMergeResult(tips.base, tips.target)) is not None


def _call_off(worker: Worker, workspace: Workspace, known: shipping.Known) -> None:
    """A try whose push was refused has taken the tasks back already."""
    clone, (target, base) = workspace.clone, reconciling.current_tips(workspace)
    tip = target or base
    returned = [task for task in worker.persist(shipping.landed, False) if task.is_lost]
    held = holders(clone, reconciling.obtained(workspace, returned), tip, [tip])
    reverts = worker.persist(shipping.reverted_without_commit)
    undone = [name for name, commit in reverts.items() if adds_nothing(clone, commit, tip)]
    worker.persist(shipping.call_off_restart, worker.me, known, held, undone)


def _restart(worker: Worker, workspace: Workspace, tips: Tips, known: shipping.Known) -> Tips:
    """Each step can be repeated, and the target moves only once all its work is kept and noted."""
    kept_as, start, settings = None, tips.base, workspace.settings
    if tips.target and tips.target != start:
        if settings.protects(settings.merge.into):
            raise WorkspaceError("it is protected")
        if obstacle := merging.obstacle(workspace):
            raise WorkspaceError(obstacle)
        reconciling.current_tips(workspace)  # this node may not have fetched them yet
        start = restarting.new_start(workspace, start) if known.rebase_wanted else start
    if tips.target and tips.target != start:
        landed = worker.persist(shipping.landed, known.rebase_wanted)
        pieces = restarting.plan(workspace, tips, landed) if known.rebase_wanted else []
        pieces = [piece for piece in pieces if not (piece.obstacle and piece.name in known.leaves)]
        is_asked = known.rebase_wanted and not known.is_automatic
        as_branch = is_asked or any(piece.kept_as for piece in pieces)
        kept_as = restarting.keep(workspace, tips.target, as_branch=as_branch)
        unshipped = [task for task in landed if not (task.is_lost or task.shipped)]
        here = reconciling.obtained(workspace, unshipped)
        in_base = set(by_content(workspace.clone, here, tips.base, ()))
        saved = reconciling.save(workspace, here)
        worker.persist(shipping.return_unshipped, worker.me, saved, in_base, pieces)
        restarting.move(workspace, tips.target, start)
    worker.persist(shipping.record_restart, worker.me, tips, start, kept_as)
    if worker.persist(shipping.known).tips != tips.restarted(start):
        return reconcile(worker, workspace, {})
    return tips.restarted(start)
