"""Bringing what people push to the base into the target."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.shipping import Landed
from lifecycle.landing.target import BaseFault, BaseMergeResult, Landing
from lifecycle.task.change import SavedCommit
from lifecycle.text import one_line, plain
from workshop.errors import AwaitsPullRequest, WorkspaceError
from workshop.gates.failing import gist
from workshop.jobs.landing import merging
from workshop.jobs.landing.reconciling import merged_with_base
from workshop.workspace import Workspace


class _Conflict(WorkspaceError):
    pass


def lag(workspace: Workspace, tips: Mapping[str, str]) -> BaseMergeResult | None:
    """The two tips, if the target exists and lacks some of the base."""
    clone, base, target = (
        workspace.clone,
        workspace.settings.project.base,
        workspace.settings.merge.into,
    )
    if target not in tips or base not in tips:
        return None
    if clone.path.exists() and clone.contains(tips[target], tips[base]):
        return None
    tip, _ = workspace.target_tip()
    base_tip = workspace.retry_outages(lambda: clone.fetch(base, "base"))
    return None if clone.contains(tip, base_tip) else BaseMergeResult(base_tip, tip)


def catch_up(
    workspace: Workspace,
    tips: BaseMergeResult,
    landed: Sequence[Landed],
    has_passed: Callable[[str], bool],
    record: Callable[[Verdict], None],
) -> BaseMergeResult | None:
    """Merge, test and push. None if the target moved meanwhile.

    Doing this twice lands nothing twice, so unlike a task's landing it needs no record beforehand.
    """
    settings = workspace.settings
    base, target = settings.project.base, settings.merge.into
    try:
        commit = _merged(workspace, tips, landed)
        if not has_passed(workspace.clone.tree_of(commit)):
            record(verdict := merging.run_qa(workspace, commit, settings.qa_commands()))
            if verdict.ruling is not Ruling.PASSED:
                what = "fail" if verdict.ruling is Ruling.REJECTED else "could not be tested"
                problem = f"{base} and {target} {what} together: {gist(verdict.findings)}"
                return replace(tips, problem=problem)
        is_pushed = merging.push(workspace, Landing(target, tips.target, SavedCommit(commit), {}))
    except _Conflict as paths:
        problem = f"{base} and {target} conflict: {paths}"
        return replace(tips, problem=problem, fault=BaseFault.CONFLICT)
    except (WorkspaceError, OSError) as error:
        fault = BaseFault.PULL_REQUEST if isinstance(error, AwaitsPullRequest) else BaseFault.RED
        problem = plain(f"{base} can't be brought into {target}: {error}")
        return replace(tips, problem=problem, fault=fault)
    return tips if is_pushed else None


def _merged(workspace: Workspace, tips: BaseMergeResult, landed: Sequence[Landed]) -> str:
    clone, settings = workspace.clone, workspace.settings
    if clone.contains(tips.base, tips.target):
        return tips.base
    merged = merged_with_base(workspace, tips.target, tips.base, landed)
    if merged.conflicts:
        raise _Conflict(one_line(", ".join(merged.conflicts), 2000))
    message = f"Merge {settings.project.base} into {settings.merge.into}\n"
    return clone.signed(clone.commit(merged.tree, tips.target, message, merged=tips.base))
