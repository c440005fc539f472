"""Pushing a task's commit to its branch."""

from lifecycle.work import Change, Verdict, Work
from workshop.errors import WorkspaceError
from workshop.git import lfs
from workshop.jobs.gate_run import could_not_run
from workshop.workspace import Bench


def publish(bench: Bench, branch: str, commit: str) -> None:
    bench.patiently(lambda: lfs.upload(bench.clone, commit))
    bench.patiently(lambda: bench.forge.publish(branch, commit, bench.overseer.check_epoch))


def foreign_tip(bench: Bench, branch: str) -> str | None:
    """The branch's tip, if someone other than Rota made it."""
    clone = bench.clone
    tip = bench.patiently(lambda: clone.remote.tips(branch)).get(branch)
    if tip and not clone.has(tip):
        tip = bench.patiently(lambda: clone.fetch(branch, "task"))
    return tip if tip and not clone.made(tip) else None


def bundled_for_approval(bench: Bench, commit: str) -> Work:
    """With all that the base lacks: the target may be squashed and deleted during a long wait."""
    base = bench.patiently(lambda: bench.clone.fetch(bench.settings.project.base, "base"))
    return bench.clone.bundled(commit, base)


def publish_approved(bench: Bench, change: Change) -> Verdict | None:
    """Push a commit that so far exists only as a bundle. Returns the failure, if there is one."""
    try:
        bench.target_tip()  # the bundle builds on the target's history
        bench.clone.obtain(Work(change.commit, change.bundle), change.branch)
        publish(bench, change.branch, change.commit)
    except (WorkspaceError, OSError) as error:
        return could_not_run("publish", change.commit, error)
    return None
