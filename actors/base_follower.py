"""The merger's other job: bringing what people push to the base into the target."""

from collections.abc import Mapping

from actors.worker import Worker
from lifecycle.landing.queue import is_worth_following
from persistence.gates import verdicts
from persistence.landing import base_branch, shipping
from workshop.errors import WorkspaceError
from workshop.jobs.landing import following, merging
from workshop.workspace import Workspace


def follow(worker: Worker, workspace: Workspace, tips: Mapping[str, str], is_idle: bool) -> bool:
    """True if the tips may have moved since they were listed."""
    settings = workspace.settings
    try:
        lag = following.lag(workspace, tips)
        failed = worker.persist(base_branch.last_failed_try)
        if lag is None:
            if failed:
                worker.persist(base_branch.record_try, worker.me, None)
            return False
        if is_worth_following(lag, failed, is_idle=is_idle) and not merging.obstacle(workspace):
            commands = settings.qa_commands()
            if tried := following.catch_up(
                workspace,
                lag,
                worker.persist(shipping.landed, False),
                lambda tree: worker.persist(verdicts.has_passed, tree, commands),
                lambda given: worker.persist(
                    base_branch.record_verdict, worker.me, settings, given
                ),
            ):
                worker.persist(base_branch.record_try, worker.me, tried)
    except (WorkspaceError, OSError) as error:
        worker.log.warning("the base is left for next time: %s", error)
    return True


def forget(worker: Worker) -> None:
    """The base is not followed, so what went wrong with that is no longer a problem."""
    failed = worker.persist(base_branch.last_failed_try)
    if failed and not worker.persist(shipping.known).rebase_wanted:
        worker.persist(base_branch.record_try, worker.me, None)
