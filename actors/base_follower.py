"""The merger's other job: bringing what people push to the base into the target."""

from collections.abc import Mapping

from actors.worker import Worker
from lifecycle.gates.verdict import Ruling
from lifecycle.landing.queue import is_worth_following
from lifecycle.landing.target import BaseMergeResult
from persistence.gates import verdicts
from persistence.landing import base_branch, shipping
from workshop.errors import WorkspaceError
from workshop.jobs.landing import following, merging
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


def _try(worker: Worker, workspace: Workspace, lag: BaseMergeResult) -> BaseMergeResult | None:
    """Merge, test and push."""
    settings, commands = workspace.settings, workspace.settings.qa_commands()
    merged = following.merge(workspace, lag, worker.persist(shipping.landed, False))
    if isinstance(merged, BaseMergeResult):
        return merged
    commit, tree = merged
    if not worker.persist(verdicts.has_passed, tree, commands):
        verdict = merging.run_qa(workspace, commit, commands)
        worker.persist(base_branch.record_verdict, worker.me, settings, verdict)
        if verdict.ruling is not Ruling.PASSED:
            return following.red(settings, lag, verdict)
    return following.push(workspace, lag, commit)


def forget(worker: Worker) -> None:
    """The base is not followed, so what went wrong with that is no longer a problem."""
    failed = worker.persist(base_branch.last_failed_try)
    if failed and not worker.persist(shipping.known).rebase_wanted:
        worker.persist(base_branch.record_try, worker.me, None)
