"""Stacking passed changes on the target's tip, testing the result, and pushing it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from lifecycle.backlog.graph import TASK_BRANCHES
from lifecycle.gates.policy import MERGE, TARGET
from lifecycle.gates.seal import Seal
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.pulls import Footing
from lifecycle.landing.snapshot import Batch, LandingFailure, Stacked
from lifecycle.landing.target import Landing
from lifecycle.task.change import Change, SavedCommit
from lifecycle.task.state import GateBroke, MergedByPerson
from lifecycle.text import one_line, plain
from workshop.errors import PushRejected, WorkspaceError
from workshop.gates.failing import gist
from workshop.gates.judging import could_not_run, judge
from workshop.gates.qa import QaGate, red_target
from workshop.git import history, survey, trees
from workshop.jobs.checking.gate_run import fetch_change
from workshop.jobs.publishing import changes_nothing, clash, is_foreign, message_of
from workshop.workspace import Workspace


def list_tips(workspace: Workspace) -> dict[str, str]:
    """Of the target, the base and the tasks' branches."""
    settings, remote = workspace.settings, workspace.clone.remote
    branches = (settings.merge.into, settings.project.base, f"{TASK_BRANCHES}*")
    return workspace.retry_outages(lambda: remote.tips(*branches))


def on_branches(
    workspace: Workspace, commits: Mapping[str, str], tips: Mapping[str, str]
) -> dict[str, str]:
    """Given each branch's commit that passed: by that commit, the one that the branch holds."""

    def held(branch: str) -> str:
        if (tip := tips[branch]) == commits[branch]:
            return tip
        return workspace.retry_outages(lambda: workspace.forge.published(branch, tip))

    return {commit: held(branch) for branch, commit in commits.items() if branch in tips}


def stack(
    workspace: Workspace,
    changes: Sequence[Change],
    size: int,
    just_listed: Mapping[str, str] | None = None,
) -> Batch:
    """One commit for each change that fits. One that is neither stacked nor set back waits."""
    batch, clone = Batch(workspace.settings.merge.into), workspace.clone
    for change in changes:
        if len(batch.members) == size:
            break
        try:
            fetch_change(workspace, change)
            clone.parent_of(change.commit)  # it is often the tip, which is then known to be here
            if not batch.tip:
                tip, exists = workspace.target_tip(just_listed)
                batch = replace(batch, tip=tip, target_exists=exists)
            batch = _put_on(batch, workspace, change)
        except (WorkspaceError, OSError) as error:
            batch = _set_back(batch, _broke(change.task.id, change.commit, error))
        if change.has_landed_before and change.task.id not in batch.commits:
            break  # those behind it may build on it
    if not batch.members:
        return batch
    try:
        bundle = clone.bundled(batch.top, batch.tip, is_uploaded=True).bundle
        return replace(batch, tree=clone.tree_of(batch.top), bundle=bundle)
    except (WorkspaceError, OSError) as error:
        if len(batch.members) > 1:
            return stack(workspace, changes, 1)
        [member] = batch.members
        return _set_back(replace(batch, members=()), _broke(member.task, member.gated, error))


def _put_on(batch: Batch, workspace: Workspace, change: Change) -> Batch:
    clone, name, commit = workspace.clone, change.task.id, change.commit
    parent = clone.parent_of(commit)
    if parent != batch.top:
        replayed = trees.replay(clone, commit, batch.top)
        if replayed.conflicts or changes_nothing(workspace, change, replayed.tree, batch.top):
            if clone.contains(batch.tip, commit):
                return _set_back(batch, LandingFailure(name, commit, MergedByPerson(commit)))
            is_in = not (batch.members or replayed.conflicts or change.reverted_paths)
            if change.has_landed_before and is_in:
                return _set_back(batch, LandingFailure(name, commit, MergedByPerson(batch.tip)))
            if batch.members:  # a clash with one of them means nothing until that one has landed
                return batch
            paths = frozenset(map(plain, trees.differences(clone, parent, commit)))
            return _set_back(
                batch, LandingFailure(name, commit, clash(batch.target, replayed), paths)
            )
        commit = clone.restacked(commit, replayed.tree, batch.top, message_of(workspace, change))
    return replace(batch, members=(*batch.members, Stacked(name, change.commit, commit)))


def footing(workspace: Workspace, branch: str, commit: str, tip: str) -> Footing:
    clone = workspace.clone
    workspace.retry_outages(lambda: clone.obtain(SavedCommit(commit), branch))
    if (parent := clone.parent_of(commit)) == tip:
        return Footing.ON_THE_TIP
    return Footing.BEHIND if clone.contains(tip, parent) else Footing.ELSEWHERE


def _set_back(batch: Batch, setback: LandingFailure) -> Batch:
    return replace(batch, setbacks=(*batch.setbacks, setback))


def _broke(task: str, commit: str, error: Exception) -> LandingFailure:
    return LandingFailure(task, commit, GateBroke(could_not_run(MERGE, commit, error).findings))


def run_qa(
    workspace: Workspace,
    commit: str,
    commands: Sequence[str],
    checks: Sequence[str] = (),
    seals: Sequence[Seal] = (),
    *,
    before: str | None = None,
    retries: bool = True,
) -> Verdict:
    """`before` is the target's tip, with which a failure is compared."""
    target = workspace.settings.merge.into
    gate = QaGate(commands, checks, MERGE, seals, before, retries)
    workspace.hooks.show_step("qa on the merged result")
    verdict = judge(gate, workspace, commit, target)
    if verdict.ruling is Ruling.ERROR and before and retries:
        there = judge(QaGate(commands, name=TARGET), workspace, before, target)
        if there.ruling is not Ruling.PASSED:
            return replace(
                verdict, red=red_target(workspace, before, commands, gist(there.findings))
            )
    return verdict


def push(workspace: Workspace, landing: Landing) -> Landing | None:
    """Make a recorded landing, or find out that it was made. None if it never can be.

    Raises PushRejected if the remote refuses although the target has not moved.
    """
    clone, base = workspace.clone, workspace.settings.project.base

    def land() -> Landing:
        workspace.hooks.check_epoch()
        return workspace.forge.land(landing)

    try:
        if not clone.path.exists() or not clone.has(landing.work.commit):
            workspace.retry_outages(lambda: clone.target_tip(landing.target, base))
            workspace.retry_outages(lambda: clone.obtain(landing.work, landing.target))
        return workspace.retry_outages(land)
    except WorkspaceError as refusal:
        tip, exists = workspace.retry_outages(lambda: clone.target_tip(landing.target, base))
        if exists and clone.contains(tip, landing.work.commit):
            return landing
        if (tip if exists else None) == landing.expected:
            if isinstance(refusal, PushRejected):
                raise
            raise PushRejected(str(refusal)) from None
        # It may have been made, and a person has since reset the target to one of its tasks.
        kept = {task: c for task, c in landing.commits.items() if clone.contains(tip, c)}
        top = history.fork(clone, tip, landing.work.commit) if kept else None
        return replace(landing, work=SavedCommit(top), commits=kept) if top else None


def obstacle(workspace: Workspace) -> str | None:
    target = workspace.settings.merge.into
    try:
        if (real := survey.real_branch(workspace.settings.project.repo, target)) != target:
            return f"{target} has become an alias of {real}; `rota up` takes that into account"
        return workspace.retry_outages(lambda: workspace.forge.obstacle(target))
    except WorkspaceError as error:
        return one_line(f"the repository can't be read: {error}", 600)


def task_branches(workspace: Workspace) -> dict[str, str]:
    workspace.clone.ensure(workspace.settings.project.base)
    return workspace.forge.task_branches()


def discard_branches(
    workspace: Workspace, tips: Mapping[str, str], finished: Mapping[str, Collection[str]]
) -> None:
    """One that a person has pushed to stays, unless the target holds their commit."""

    def may_go(branch: str, own: Collection[str]) -> bool:
        tip = tips[branch]
        if not tip or tip in own or not is_foreign(workspace, branch, tip):
            return True
        return workspace.clone.contains(workspace.target_tip()[0], tip)

    workspace.forge.discard({b: tips[b] for b, own in finished.items() if may_go(b, own)})
