"""The merger's other job: bringing what people push to the base into the target."""

from collections.abc import Mapping
from dataclasses import replace

from actors.worker import Worker
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.queue import is_worth_following
from lifecycle.landing.reconciled import Tips
from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.text import first_ten, one_line
from persistence.gates import verdicts
from persistence.landing import base_branch, shipping
from workshop.errors import WorkspaceError
from workshop.jobs.landing import following, merging, restarting
from workshop.workspace import Workspace


def follow(worker: Worker, workspace: Workspace, tips: Mapping[str, str], is_idle: bool) -> bool:
    """True if the tips may have moved since they were listed."""
    try:
        lag = following.lag(workspace, tips)
        failed = worker.persist(base_branch.last_failed_try)
        if lag is None:
            if failed:
                worker.persist(base_branch.record_try, worker.me, None)
            return False
        is_due = is_worth_following(lag, failed, is_idle=is_idle)
        if is_due and not merging.obstacle(workspace) and (tried := _try(worker, workspace, lag)):
            worker.persist(base_branch.record_try, worker.me, tried)
    except (WorkspaceError, OSError) as error:
        worker.log.warning("the base is left for next time: %s", error)
    return True


def failure_of(worker: Worker, workspace: Workspace, commit: str) -> Verdict | None:
    """Test a commit that is no task's, unless its tree has passed."""
    settings, commands = workspace.settings, workspace.settings.qa_commands()
    if worker.persist(verdicts.has_passed, settings, workspace.clone.tree_of(commit)):
        return None
    verdict = merging.run_qa(workspace, commit, commands)
    worker.persist(base_branch.record_verdict, worker.me, settings, verdict)
    return None if verdict.ruling is Ruling.PASSED else verdict


def red_base(worker: Worker, workspace: Workspace, lag: BaseMergeResult) -> Verdict | None:
    """The base's failure, unless the target's tasks mend it, as they would after a restart."""
    alone = failure_of(worker, workspace, lag.base)
    is_red = alone and failure_of(worker, workspace, following.clean_part(workspace, lag))
    return alone if is_red else None


def _try(worker: Worker, workspace: Workspace, lag: BaseMergeResult) -> BaseMergeResult | None:
    """Merge, test and push; or else have the target start again, where that would help."""
    base, target = workspace.settings.project.base, workspace.settings.merge.into
    merged = following.merge(workspace, lag, worker.persist(shipping.landed, False))
    if isinstance(merged, BaseMergeResult):
        if merged.fault != BaseFault.CONFLICT:
            return merged
        if alone := red_base(worker, workspace, lag):
            return following.red(lag, f"{base}, which conflicts with {target},", alone, "by itself")
        return _ask_for_restart(worker, workspace, merged)
    if not (failure := failure_of(worker, workspace, merged)):
        return following.push(workspace, lag, merged)
    together = following.red(lag, f"{base} and {target}", failure, "together")
    if failure.ruling is not Ruling.REJECTED:
        return together
    for branch, tip in ((base, lag.base), (target, lag.target)):
        if alone := failure if tip == merged else failure_of(worker, workspace, tip):
            return following.red(lag, branch, alone, "by itself")
    return _ask_for_restart(worker, workspace, together)


def _ask_for_restart(
    worker: Worker, workspace: Workspace, tried: BaseMergeResult
) -> BaseMergeResult | None:
    """The target will then hold the base, so no commit of the base causes two restarts."""
    if not restarting.may_be_forced(workspace):
        problem = f"{tried.problem}\n{workspace.settings.merge.into} takes no forced push."
        return replace(tried, problem=problem, fault=BaseFault.RED)
    known = worker.persist(shipping.known).tips
    tips = Tips(tried.target, tried.base, "", given_up=known.given_up if known else [])
    pieces = restarting.plan(workspace, tips, worker.persist(shipping.landed, True))
    if theirs := [f"{piece.title} ({piece.obstacle})" for piece in pieces if piece.obstacle]:
        why = one_line(f"A rebase would leave out {first_ten(theirs)}.", 2000)
        return replace(tried, problem=f"{tried.problem}\n{why}", fault=BaseFault.CONFLICT)
    worker.persist(shipping.want_restart, worker.me, tried)
    return None


def forget(worker: Worker) -> None:
    """The base is not followed, so what went wrong with that is no longer a problem."""
    failed = worker.persist(base_branch.last_failed_try)
    if failed and not worker.persist(shipping.known).rebase_wanted:
        worker.persist(base_branch.record_try, worker.me, None)
