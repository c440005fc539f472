"""Bringing what people push to the base into the target."""

from collections.abc import Callable, Mapping

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.target import BaseFault, BaseMergeResult, Landing
from lifecycle.task.change import SavedCommit
from lifecycle.text import one_line, plain
from workshop.errors import AwaitsPullRequest, WorkspaceError
from workshop.git import trees
from workshop.jobs.landing import merging
from workshop.workspace import Workspace


class _Conflict(WorkspaceError):
    pass


_FAULTS: dict[type[Exception], BaseFault] = {
    _Conflict: BaseFault.CONFLICT,
    AwaitsPullRequest: BaseFault.PULL_REQUEST,
}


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
    has_passed: Callable[[str], bool],
    record: Callable[[Verdict], None],
) -> BaseMergeResult | None:
    """Merge, test and push. None if the target moved meanwhile.

    Doing this twice lands nothing twice, so unlike a task's landing it needs no record beforehand.
    """
    settings = workspace.settings
    try:
        commit = _merged(workspace, tips)
        if not has_passed(workspace.clone.tree_of(commit)):
            record(verdict := merging.run_qa(workspace, commit, settings.qa_commands()))
            if verdict.ruling is not Ruling.PASSED:
                raise WorkspaceError(f"together they fail. {verdict.findings}")
        landed = merging.push(
            workspace, Landing(settings.merge.into, tips.target, SavedCommit(commit), {})
        )
    except (WorkspaceError, OSError) as error:
        what = f"{settings.project.base} ({tips.base[:12]}) is not in {settings.merge.into}"
        fault = _FAULTS.get(type(error), BaseFault.RED)
        return BaseMergeResult(tips.base, tips.target, plain(f"{what}: {error}"), fault)
    return tips if landed else None


def _merged(workspace: Workspace, tips: BaseMergeResult) -> str:
    clone, settings = workspace.clone, workspace.settings
    if clone.contains(tips.base, tips.target):
        return tips.base
    merged = trees.merge(clone, tips.target, tips.base)
    if merged.conflicts:
        raise _Conflict(one_line(f"they conflict in {', '.join(merged.conflicts)}", 2000))
    message = f"Merge {settings.project.base} into {settings.merge.into}\n"
    return clone.signed(clone.commit(merged.tree, tips.target, message, merged=tips.base))
