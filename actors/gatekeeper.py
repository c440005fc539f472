"""The gatekeeper: takes the change that has waited longest, and runs its gates."""

from actors.pull_request_sync import PullRequestSync
from actors.worker import Worker
from lifecycle.work import Change, Verdict
from persistence.writes import checks, spending
from workshop.jobs.gate_run import review
from workshop.jobs.publishing import publish_approved
from workshop.jobs.red_target import with_target_checked
from workshop.workspace import Workspace


class Gatekeeper(Worker):
    slow_imports = ("git", "workshop.gates.secops")

    def step(self) -> bool:
        change = self.persist(checks.take_change, self.me)
        if change is None:
            return False
        with self.job(
            f"gates for task {change.task.id}", change.settings, change.attempt
        ) as workspace:
            verdicts = self._publish(workspace, change) or self._review(workspace, change)
        self.persist(checks.record_review, self.me, change, verdicts)
        return True

    def _review(self, workspace: Workspace, change: Change) -> list[Verdict]:
        sync = PullRequestSync.of(self, workspace)
        if sync is None:
            return self._judge(workspace, change)
        return sync.reviewed(change, lambda: self._judge(workspace, change))

    def _publish(self, workspace: Workspace, change: Change) -> list[Verdict]:
        """A change that awaited approval is pushed here: its agent may be long gone."""
        if change.bundle:
            if failure := publish_approved(workspace, change):
                return [failure]
            self.persist(checks.record_published, self.me, change)
        return []

    def _judge(self, workspace: Workspace, change: Change) -> list[Verdict]:
        setup = change.settings.workspace.setup

        def charge(total: int) -> int:
            return self.persist(spending.record_review_cost, self.me, change.attempt, total)

        return with_target_checked(
            workspace,
            change,
            review(workspace, change, charge),
            lambda tree, commands: self.persist(checks.known_ruling, tree, setup, commands),
        )
