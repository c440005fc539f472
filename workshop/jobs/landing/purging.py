"""Letting go of history that the base has given up, as when a secret was purged from it."""

from collections.abc import Collection, Mapping

from lifecycle.backlog.graph import TASK_BRANCHES
from lifecycle.landing.reconciled import Tips
from workshop.git import history, refs
from workshop.git.remote import KEPT
from workshop.jobs.landing import reconciling, restarting
from workshop.workspace import Workspace


def left_refs(workspace: Workspace) -> dict[str, str]:
    """Those that Rota has left in the repository."""
    return workspace.clone.remote.refs(f"{KEPT}*", f"refs/heads/{restarting.OLD_TARGETS}*")


def task_branches_in(left: Collection[str]) -> list[str]:
    return [ref.removeprefix(KEPT) for ref in left if ref.startswith(KEPT + TASK_BRANCHES)]


def unused_refs(left: Mapping[str, str], finished: Collection[str]) -> dict[str, str]:
    """Less those that are kept for unfinished tasks."""
    needed = set(task_branches_in(left)).difference(finished)
    return {ref: tip for ref, tip in left.items() if ref.removeprefix(KEPT) not in needed}


def let_go(workspace: Workspace, tips: Tips, unused: Mapping[str, str]) -> None:
    """Delete those that lead to such history, and then their like in this node's clone."""
    clone = workspace.clone
    reconciling.current_tips(workspace)
    here = {ref: tip for ref, tip in unused.items() if reconciling.obtain(workspace, tip)}
    if not (starts := history.first_beyond(clone, tips.given_up, tips.base)):
        return
    spent = {
        ref: tip
        for ref, tip in here.items()
        if history.within(clone, tip, starts) and not _holds_a_persons_work(workspace, tips, tip)
    }
    workspace.hooks.check_epoch()
    clone.remote.delete_refs(spent)
    refs.current(clone)
    clone.forget_leading_to(starts)


def bringing_back(workspace: Workspace, tips: Tips, commits: Collection[str]) -> set[str]:
    """Those that lead to such history, which the target is rid of."""
    if not commits:
        return set()
    clone, (target, base) = workspace.clone, reconciling.current_tips(workspace)
    here = [commit for commit in commits if reconciling.obtain(workspace, commit)]
    starts = set(history.first_beyond(clone, tips.given_up, base))
    starts.intersection_update(history.first_beyond(clone, here, target or base))
    return {commit for commit in here if history.within(clone, commit, starts)}


def given_up_by_people(
    workspace: Workspace, target: str, base: str, known: Tips
) -> list[history.Entry]:
    """Their commits that the target has and the base has dropped, latest first."""
    clone = workspace.clone
    earlier = history.present(clone, [*known.given_up, known.base, known.followed])
    dropped = {entry.commit for tip in earlier for entry in history.since(clone, tip, [base])}
    log = history.since(clone, target, [base]) if dropped else []
    return [entry for entry in reversed(log) if entry.commit in dropped and not entry.is_ours]


def _holds_a_persons_work(workspace: Workspace, tips: Tips, tip: str) -> bool:
    """That the base neither has nor gave up."""
    clone = workspace.clone
    own = history.since(clone, tip, [tips.base, *tips.given_up])
    theirs = (entry for entry in own if not entry.is_ours and history.has_own_changes(clone, entry))
    return bool(reconciling.not_in_base(workspace, theirs, tips.base, tip))
