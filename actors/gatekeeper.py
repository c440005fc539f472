"""The gatekeeper: takes the change that has waited longest, and runs its gates."""

from dataclasses import replace
from functools import partial

from actors.pull_request_sync import PullRequestSync
from actors.worker import Worker
from lifecycle.gates.verdict import GateRun
from lifecycle.task.change import Change
from lifecycle.task.state import Conflicted
from persistence.agents import standby
from persistence.gates import checks, qa_probes
from persistence.gates.gatekeepers import needs_gatekeepers
from persistence.tasks import spending
from workshop.errors import BranchTaken, WorkspaceError
from workshop.gates.judging import could_not_run
from workshop.jobs import publishing
from workshop.jobs.checking import gate_run
from workshop.workspace import Workspace


class Gatekeeper(Worker):
    slow_imports = ("git", "workshop.gates.secops")

    def step(self) -> bool:
        self._prove_qa_can_fail()
        change = self.persist(checks.take_change, self.me)
        if change is None:
            return False
        label = f"gates for task {change.task.id}"
        with self.job(label, change.settings, change.attempt) as workspace:
            try:
                published = self._publish(workspace, change)
            except (WorkspaceError, OSError) as error:
                run = GateRun((could_not_run("publish", change.commit, error),))
            else:
                if published is None:
                    return True
                change, run = published, self._review(workspace, published)
        run = replace(run, refused_hosts=tuple(workspace.refused))
        self.persist(checks.record_review, self.me, change, run)
        return True

    def rest(self) -> None:
        self.rest_seconds = self._settings().supervision.standby_after

    def stands_by(self) -> bool:
        return self.persist(standby.stand_by, self.me, needs_gatekeepers)

    def _prove_qa_can_fail(self) -> None:
        """While the first coders work. It is asked for once for each setting of QA."""
        if settings := self.persist(qa_probes.take, self.me):
            with self.job("proving that QA can fail", settings) as workspace:
                found = gate_run.prove_on_target(workspace)
            self.persist(qa_probes.record, self.me, settings, found)

    def _publish(self, workspace: Workspace, change: Change) -> Change | None:
        """Make the branch hold the commit to be judged. None if there is nothing left to judge."""
        remade = publishing.remake(workspace, change) if change.stale else None
        if isinstance(remade, Conflicted):
            self.persist(checks.record_conflict, self.me, change, remade)
            return None
        current = self.persist(checks.record_remade, self.me, change, remade) if remade else change
        if current and current.settings != change.settings:
            return None  # it is still in hand, and is taken up again with the new ones
        if current and (current.bundle or current.stale):
            try:
                publishing.publish_stored(workspace, current, remade)
            except BranchTaken:
                return None  # it is taken up again, with their commit
            self.persist(checks.record_published, self.me, current)
        return current

    def _review(self, workspace: Workspace, change: Change) -> GateRun:
        run = partial(self._run_gates, workspace, change)
        sync = PullRequestSync.of(self, workspace)
        return sync.reviewed(change, run) if sync else run()

    def _run_gates(self, workspace: Workspace, change: Change) -> GateRun:
        def charge(total: int) -> int:
            return self.persist(spending.record_review_cost, self.me, change.attempt, total)

        return gate_run.run_gates(workspace, change, charge)
