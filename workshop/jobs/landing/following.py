"""Bringing what people push to the base into the target."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.reconciled import Landed
from lifecycle.landing.target import BaseFault, BaseMergeResult, Landing
from lifecycle.settings.schema import Settings
from lifecycle.task.change import SavedCommit
from lifecycle.text import one_line, plain
from workshop.errors import AwaitsPullRequest, WorkspaceError
from workshop.gates.failing import gist
from workshop.git import trees
from workshop.jobs.landing import merging
from workshop.jobs.landing.reconciling import merged_with_base
from workshop.workspace import Workspace


def lag(workspace: Workspace, tips: Mapping[str, str]) -> BaseMergeResult | None:
    """The two tips, if the target exists and lacks some of the base."""
    clone, settings = workspace.clone, workspace.settings
    base, target = settings.project.base, settings.merge.into
    if target not in tips or base not in tips:
        return None
    if clone.path.exists() and clone.contains(tips[target], tips[base]):
        return None
    tip, _ = workspace.target_tip()
    base_tip = workspace.retry_outages(lambda: clone.fetch(base, "base"))
    return None if clone.contains(tip, base_tip) else BaseMergeResult(base_tip, tip)


def merge(
    workspace: Workspace, tips: BaseMergeResult, landed: Sequence[Landed]
) -> str | BaseMergeResult:
    """The commit that holds both, or why there is none."""
    clone, commit = workspace.clone, tips.base
    base, target = workspace.settings.project.base, workspace.settings.merge.into
    try:
        if not clone.contains(tips.base, tips.target):
            merged = merged_with_base(workspace, tips.target, tips.base, landed)
            if paths := one_line(", ".join(merged.conflicts), 2000):
                problem = f"{base} and {target} conflict: {paths}."
                return replace(tips, problem=problem, fault=BaseFault.CONFLICT)
            message = f"Merge {base} into {target}\n"
            commit = clone.signed(clone.commit(merged.tree, tips.target, message, merged=tips.base))
        return commit
    except (WorkspaceError, OSError) as error:
        return _failed(workspace.settings, tips, error)


def clean_part(workspace: Workspace, tips: BaseMergeResult) -> str:
    """A commit of the base with as much of the target as does not conflict."""
    clone = workspace.clone
    tree = trees.merge(clone, tips.base, tips.target).tree
    return clone.commit(tree, tips.base, "A trial\n", merged=tips.target)


def red(tips: BaseMergeResult, what: str, verdict: Verdict, how: str) -> BaseMergeResult:
    return replace(tips, problem=described(what, verdict, how), fault=BaseFault.RED)


def described(what: str, verdict: Verdict, how: str) -> str:
    outcome = "fails" if verdict.ruling is Ruling.REJECTED else "could not run"
    return f"QA {outcome} on {what} {how}: {gist(verdict.findings)}"


def push(workspace: Workspace, tips: BaseMergeResult, commit: str) -> BaseMergeResult | None:
    """None if the target moved meanwhile.

    Doing this twice lands nothing twice, so unlike a task's landing it needs no record beforehand.
    """
    landing = Landing(workspace.settings.merge.into, tips.target, SavedCommit(commit), {})
    try:
        return tips if merging.push(workspace, landing) else None
    except (WorkspaceError, OSError) as error:
        return _failed(workspace.settings, tips, error)


def _failed(settings: Settings, tips: BaseMergeResult, error: Exception) -> BaseMergeResult:
    fault = BaseFault.PULL_REQUEST if isinstance(error, AwaitsPullRequest) else BaseFault.RED
    problem = f"{settings.project.base} can't be brought into {settings.merge.into}: {error}"
    return replace(tips, problem=plain(problem), fault=fault)
