"""Pushing a task's commit to its branch."""

from lifecycle.work import Change, SavedCommit, Verdict
from workshop.errors import WorkspaceError
from workshop.git import lfs
from workshop.jobs.gate_run import could_not_run
from workshop.workspace import Workspace


def publish(workspace: Workspace, branch: str, commit: str) -> None:
    workspace.retry_outages(lambda: lfs.upload(workspace.clone, commit))
    workspace.retry_outages(
        lambda: workspace.forge.publish(branch, commit, workspace.hooks.check_epoch)
    )


def foreign_tip(workspace: Workspace, branch: str) -> str | None:
    """The branch's tip, if someone other than Rota made it."""
    clone = workspace.clone
    tip = workspace.retry_outages(lambda: clone.remote.tips(branch)).get(branch)
    if tip and not clone.has(tip):
        tip = workspace.retry_outages(lambda: clone.fetch(branch, "task"))
    return tip if tip and not clone.made(tip) else None


def bundled_for_approval(workspace: Workspace, commit: str) -> SavedCommit:
    """With all that the base lacks: the target may be squashed and deleted during a long wait."""
    base = workspace.retry_outages(
        lambda: workspace.clone.fetch(workspace.settings.project.base, "base")
    )
    return workspace.clone.bundled(commit, base)


def publish_approved(workspace: Workspace, change: Change) -> Verdict | None:
    """Push a commit that so far exists only as a bundle. Returns the failure, if there is one."""
    try:
        workspace.target_tip()  # the bundle builds on the target's history
        workspace.clone.obtain(SavedCommit(change.commit, change.bundle), change.branch)
        publish(workspace, change.branch, change.commit)
    except (WorkspaceError, OSError) as error:
        return could_not_run("publish", change.commit, error)
    return None
