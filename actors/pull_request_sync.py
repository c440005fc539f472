"""Keeping tasks and their pull requests on the forge in step, for a gatekeeper or the merger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from actors.worker import Worker
from lifecycle.gates import required_gates
from lifecycle.landing.snapshot import Setback
from lifecycle.pulls import Pull, PullWait, Watched
from lifecycle.task import FINAL, GateBroke, TaskStatus
from lifecycle.work import Change, GateRun, Ruling
from persistence.writes import landings, pulls
from workshop.errors import WorkspaceError
from workshop.forges import PullRequests
from workshop.jobs import merging
from workshop.jobs.gate_run import could_not_run
from workshop.workspace import Workspace

GATE = "pull request"


@dataclass(frozen=True)
class PullRequestSync:
    worker: Worker
    workspace: Workspace
    forge: PullRequests

    @classmethod
    def of(cls, worker: Worker, workspace: Workspace) -> "PullRequestSync | None":
        forge = workspace.forge.pulls
        return cls(worker, workspace, forge) if forge else None

    def reviewed(self, change: Change, run_gates: Callable[[], GateRun]) -> GateRun:
        """Open the pull request, run the gates, and show their verdicts there."""
        try:
            self._open(change)
            running = dict.fromkeys(change.gates)
            self.workspace.retry_outages(partial(self.forge.report, change.commit, running))
            run = run_gates()
            self._announce(change, {v.gate: v.ruling for v in run.verdicts})
        except (WorkspaceError, OSError) as error:
            return GateRun((could_not_run(GATE, change.commit, error),))
        return run

    def hear(self, *, thoroughly: bool) -> None:
        """Learn what has ended, and ask about passed tasks: all, or only the new ones."""
        watched = self.worker.persist(pulls.watched)
        still_open = self.workspace.retry_outages(self.forge.open_numbers) if watched else set()
        for item in watched:
            gone = item.pull is not None and item.pull.number not in still_open
            if item.status is TaskStatus.PASSED:
                if thoroughly or gone or not item.heard:
                    self._examine(item)
            elif gone and item.pull and item.status not in FINAL:
                ending = self.workspace.retry_outages(
                    partial(self.forge.ending, item.change, item.pull)
                )
                if ending:
                    self.worker.persist(pulls.record_update, self.worker.me, item.change, ending)
        self.finish()

    def finish(self) -> None:
        for item in self.worker.persist(pulls.watched):
            if item.pull and item.status in FINAL:
                merged = item.status is TaskStatus.MERGED and bool(
                    item.change.commit
                )  # not `rota done`
                self.workspace.retry_outages(
                    partial(self.forge.finish, item.change, item.pull, merged=merged)
                )
                self.worker.persist(pulls.record_finished, self.worker.me, item.change.task.id)

    def stage(self, commits: Mapping[str, str]) -> None:
        """Show on each pull request the commit that is to land, and hear the last word on it."""
        self.worker.persist(pulls.record_restack, self.worker.me, commits)
        items = self.worker.persist(pulls.watched, list(commits))
        passed = [item for item in items if item.status is TaskStatus.PASSED]
        moves = [(i.change, i.pull, commits[i.change.task.id]) for i in passed if i.pull]
        rulings = {item.change.task.id: _of_gates(item.change, item.rulings) for item in passed}
        if moves:
            self.workspace.retry_outages(partial(self.forge.restack, moves, rulings))
        for item in passed:
            self._examine(item)

    def _open(self, change: Change) -> Pull:
        """A task keeps its pull request for life, even one that a person has closed."""
        pull = self.worker.persist(pulls.pull_of, change.task.id)
        if pull is None:
            self.worker.check_epoch()
            pull = self.workspace.retry_outages(partial(self.forge.open, change))
            self.worker.persist(pulls.record_opened, self.worker.me, change, pull)
        return pull

    def _announce(self, change: Change, rulings: Mapping[str, Ruling]) -> None:
        self.worker.check_epoch()
        self.workspace.retry_outages(
            partial(self.forge.report, change.commit, _of_gates(change, rulings))
        )
        self.worker.persist(pulls.record_announced, self.worker.me, change)

    def _examine(self, item: Watched) -> None:
        """Trouble with one pull request is that task's, and holds up no other."""
        change, worker = item.change, self.worker
        try:
            pull = item.pull or self._open(change)
            if not item.announced:  # it passed before the settings named this forge
                self._announce(change, item.rulings)
            update = self.workspace.retry_outages(
                partial(self.forge.examine, change, pull, item.evidence)
            )
        except (WorkspaceError, OSError) as error:
            broke = GateBroke(could_not_run(GATE, change.commit, error).findings)
            worker.persist(
                landings.record_setback, worker.me, Setback(change.task.id, change.commit, broke)
            )
            return
        worker.persist(pulls.record_update, worker.me, change, update)
        # GitHub runs no checks on a conflict, so the task would never reach the queue.
        stuck = isinstance(update, PullWait) and update.conflicts and update.waiting
        if stuck and not item.awaits_approval:
            for back in merging.stack(self.workspace, [change], 1).setbacks:
                worker.persist(landings.record_setback, worker.me, back)


def _of_gates(change: Change, rulings: Mapping[str, Ruling]) -> dict[str, Ruling]:
    required = required_gates(change.settings, sealed=change.seal is not None)
    return {gate: rulings[gate] for gate in required if gate in rulings}
