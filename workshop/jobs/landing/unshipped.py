"""What the target holds and the base lacks, by git's account. Nothing is pushed."""

from collections.abc import Sequence
from dataclasses import dataclass

from lifecycle.landing.reconciled import Landed, Tips
from workshop.git import history, trees
from workshop.jobs.landing import reconciling
from workshop.jobs.landing.find_landed import holders
from workshop.workspace import Workspace


@dataclass(frozen=True)
class Unshipped:
    tips: Tips
    tasks: list[str]
    others: list[history.Entry]
    """People's own commits."""
    conflicts: tuple[str, ...]
    brought_back: list[str]
    """The files in which a merge into the base would undo a revert."""
    merge: str | None
    """A commit that holds what a merge into the base would, if they fit together."""


def unshipped(
    workspace: Workspace, before: Tips | None, landed: Sequence[Landed]
) -> Unshipped | None:
    """The records may be older than git: a person may have shipped since the fleet last ran."""
    clone, (target, base) = workspace.clone, reconciling.current_tips(workspace)
    if target is None or clone.contains(base, target):
        return None
    tips = reconciling.with_followed(workspace, before, target, base)
    own = reconciling.own_commits(workspace, target, [base])
    if not (left := reconciling.not_in_base(workspace, own, base, target, landed)):
        return None
    landed = [task for task in landed if task.is_own]
    in_base = holders(clone, landed, base, [target])
    rest = [task for task in landed if task.task not in in_base]
    in_target = holders(clone, rest, target, [target])
    conflicts, brought_back = tuple[str, ...](), list[str]()
    merge = None
    if not tips.rewritten:
        plain = trees.merge(clone, base, target)
        squashed = [entry for entry in own if entry not in left]
        if not (conflicts := plain.conflicts) and squashed:
            right = reconciling.merged_over(workspace, target, base, squashed, landed)
            brought_back = [*{*right.conflicts, *trees.differences(clone, plain.tree, right.tree)}]
        if not conflicts:
            merge = clone.commit(plain.tree, base, "A trial\n", merged=target)
    others = reconciling.of_no_task(left, in_target, landed)
    tasks = [task.task for task in rest if task.task in in_target]
    return Unshipped(tips, tasks, others, conflicts, sorted(brought_back), merge)
