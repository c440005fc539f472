"""Keeping tasks and their pull requests on the forge in step, for a gatekeeper or the merger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from actors.worker import Worker
from lifecycle.merge_queue import Queue
from lifecycle.pulls import Pull, PullWait, Watched
from lifecycle.task import FINAL, GateBroke, TaskStatus
from lifecycle.text import one_line
from lifecycle.work import TARGET_GATE, Batch, Change, Ruling, Verdict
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

    def reviewed(self, change: Change, review: Callable[[], list[Verdict]]) -> list[Verdict]:
        """Open the pull request, run the gates, and show their verdicts there."""
        try:
            self._open(change)
            running = dict.fromkeys(change.settings.gate_names)
            self.workspace.retry_outages(partial(self.forge.report, change.commit, running))
            verdicts = review()
            self._announce(change, {v.gate: v.ruling for v in verdicts if v.gate != TARGET_GATE})
        except (WorkspaceError, OSError) as error:
            return [could_not_run(GATE, change.commit, error)]
        return verdicts

    def wait_out(self, trouble: Exception) -> None:
        """Trouble that is no task's fault must not block one task after another."""
        reason = one_line(f"can't work with the forge: {trouble}", 900)
        self.workspace.wait(reason, self.workspace.settings.forge.poll_every, needs_person=True)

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
                merged = item.status is TaskStatus.MERGED
                self.workspace.retry_outages(
                    partial(self.forge.finish, item.change, item.pull, merged=merged)
                )
                self.worker.persist(pulls.record_finished, self.worker.me, item.change.task.id)

    def narrowed(self, queue: Queue) -> Queue:
        """Where each head must be checked on the tip, any other landing would void that check."""
        if not queue.changes or not self.workspace.retry_outages(self.forge.one_at_a_time):
            return queue
        first, ready = self.worker.persist(pulls.front) or (None, True)
        changes = sorted(queue.changes, key=lambda change: change.task.id != first)
        return replace(queue, changes=changes if ready else [], batch_size=1)

    def stage(self, batch: Batch) -> None:
        """Show on each pull request the commit that is to land, and hear the last word on it."""
        self.worker.persist(pulls.record_restack, self.worker.me, batch.commits)
        items = self.worker.persist(pulls.watched, list(batch.commits))
        passed = [item for item in items if item.status is TaskStatus.PASSED]
        moves = [(i.change, i.pull, batch.commits[i.change.task.id]) for i in passed if i.pull]
        if moves:
            self.workspace.retry_outages(partial(self.forge.restack, moves))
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
        self.workspace.retry_outages(partial(self.forge.report, change.commit, rulings))
        self.worker.persist(pulls.record_announced, self.worker.me, change)

    def _examine(self, item: Watched) -> None:
        """Trouble with one pull request is that task's, and holds up no other."""
        change, worker = item.change, self.worker
        try:
            pull = item.pull or self._open(change)
            if not item.announced:  # it passed before the settings named this forge
                self._announce(change, dict.fromkeys(change.settings.gate_names, Ruling.PASSED))
            update = self.workspace.retry_outages(partial(self.forge.examine, change, pull))
        except (WorkspaceError, OSError) as error:
            broke = GateBroke(could_not_run(GATE, change.commit, error).findings)
            worker.persist(landings.record_setback, worker.me, change, broke, ())
            return
        worker.persist(pulls.record_update, worker.me, change, update)
        # GitHub runs no checks on a conflict, so the task would never reach the queue.
        stuck = isinstance(update, PullWait) and update.conflicts and update.waiting
        if stuck and not item.awaits_approval:
            for back in merging.stack(self.workspace, Queue([change], 1, None)).setbacks:
                worker.persist(landings.record_setback, worker.me, change, back.event, back.paths)
