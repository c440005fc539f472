"""Keeping tasks and their pull requests on the forge in step, for a gatekeeper or the merger."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from actors.worker import Worker
from lifecycle.gates.policy import required_gates
from lifecycle.gates.verdict import GateRun, Ruling
from lifecycle.landing.pulls import (
    NOT_ITS_TURN,
    Dropped,
    Footing,
    Open,
    Passed,
    PullUpdate,
    Restack,
    Watched,
)
from lifecycle.landing.snapshot import LandingFailure
from lifecycle.task.change import Change
from lifecycle.task.state import FINAL, GateBroke, TaskStatus
from persistence.forges import pulls
from persistence.landing import landings, shipping
from workshop.errors import WorkspaceError
from workshop.forges.kinds import KINDS
from workshop.forges.rules import Rules
from workshop.gates.judging import could_not_run
from workshop.jobs.landing import merging, purging
from workshop.workspace import Workspace

if TYPE_CHECKING:
    from workshop.forges.pulls import PullRequests

GATE = "pull request"


@dataclass(frozen=True)
class PullRequestSync:
    worker: Worker
    workspace: Workspace
    forge: "PullRequests"

    @classmethod
    def of(cls, worker: Worker, workspace: Workspace) -> "PullRequestSync | None":
        forge = workspace.forge.pulls
        return cls(worker, workspace, forge) if forge else None

    def reviewed(self, change: Change, run_gates: Callable[[], GateRun]) -> GateRun:
        """Open the pull request, run the gates, and show their verdicts there.

        A change on history that the target lacks gets its pull request from the merger.
        """
        try:
            if self.worker.persist(pulls.pull_of, change.task.id) is None:
                tip, _ = self.workspace.target_tip()
                if self._footing(change, change.commit, tip) is not Footing.ELSEWHERE:
                    self._open(change)
            running = dict.fromkeys(change.gates)
            self.workspace.retry_outages(partial(self.forge.report, change, running))
            run = run_gates()
            self._announce(change, {v.gate: v.ruling for v in run.verdicts})
        except (WorkspaceError, OSError) as error:
            return GateRun((could_not_run(GATE, change.commit, error),))
        return run

    def hear_endings(self) -> None:
        """Learn what people have merged or closed."""
        watched = [i for i in self.worker.persist(pulls.watched) if i.status not in FINAL]
        still_open = self.workspace.retry_outages(self.forge.open_numbers) if watched else set()
        for item in watched:
            if item.pull.number not in still_open:
                with self._for_itself(item):
                    ask = partial(self.forge.ending, item.change, item.pull)
                    if ending := self.workspace.retry_outages(ask):
                        self._record(item, ending)
                    else:
                        self.worker.persist(pulls.record_unheard, self.worker.me, item.change)

    def examine(self, *, thoroughly: bool) -> None:
        """Ask about passed tasks: all, or those with news. Leave nothing open of an ended one."""
        passed = self.worker.persist(pulls.passed)
        in_turn = bool(passed) and self._rules().dismisses_approvals
        due = [item for item in passed if thoroughly or in_turn or not item.heard]
        tips = merging.list_tips(self.workspace) if due else {}
        is_taken = False
        for item in sorted(due, key=lambda item: not (item.pull and item.pull.restacked)):
            with self._for_itself(item):
                is_taken |= self._examine(item, tips, in_turn=in_turn, is_taken=is_taken)
        self._withdraw_purged()
        self._update_issues()
        self._finish()

    def stage(self, commits: Mapping[str, str]) -> None:
        """Show on each pull request the commit that is to land, and hear the last word on it."""
        for item in self._restack(commits, is_needed=self._rules().one_at_a_time):
            with self._for_itself(item):
                self._record(item, self._ask(item))

    def _examine(
        self, item: Passed, tips: Mapping[str, str], *, in_turn: bool, is_taken: bool
    ) -> bool:
        """Where each landing dismisses the others' approvals, only one is up for approval.

        Returns whether this one is.
        """
        change, tip = item.change, self.workspace.target_tip(tips)[0]
        head = merging.on_branches(self.workspace, {change.branch: change.commit}, tips)
        commit = head.get(change.commit, change.commit)
        is_ours = commit in (change.commit, *(item.pull.restacked if item.pull else ()))
        footing = self._footing(change, commit, tip) if is_ours else None
        if item.pull is None:
            started = self._start(item, tips, footing)
            if started is None:
                return False
            item, footing = started, Footing.ON_THE_TIP if footing is Footing.ELSEWHERE else footing
        update = self._ask(item)
        if not isinstance(update, Open):
            self._record(item, update)
            return False
        contends = in_turn and not (item.is_held or update.is_stalled)
        if contends and is_taken and (update.wait or footing is Footing.BEHIND):
            update = Open(NOT_ITS_TURN)
        self._record(item, update)
        has_turn = contends and not is_taken
        must_move = footing is Footing.ELSEWHERE or (has_turn and footing is Footing.BEHIND)
        # GitHub runs no checks on a conflict, so the task would never reach the queue.
        is_stuck = update.conflicts and update.wait and not item.is_held
        # One that only the forge sees, as in a file that merges by union, ends with a restack.
        if is_stuck and footing is Footing.BEHIND and update.for_ci_to_start:
            must_move = True
        if (must_move or is_stuck) and (moved := self._on_the_tip(item, tips)) and must_move:
            for again in self._restack({change.task.id: moved}, is_needed=True):
                self._record(again, self._ask(again))
        return has_turn

    def _start(
        self, item: Passed, tips: Mapping[str, str], footing: Footing | None
    ) -> Passed | None:
        """Open a passed task's pull request, on the target's history. None if it has to wait."""
        change = item.change
        commit = self._on_the_tip(item, tips) if footing is Footing.ELSEWHERE else change.commit
        if footing is None or commit is None:
            return None
        if commit != change.commit:
            self._push([Restack(change, None, commit, _of_gates(change, item.rulings))], True)
        self._open(change)
        self._announce(change, item.rulings)
        self.worker.persist(pulls.record_restack, self.worker.me, {change.task.id: commit})
        return next(iter(self._passed([change.task.id])), None)

    def _on_the_tip(self, item: Passed, tips: Mapping[str, str]) -> str | None:
        """Its change as a commit on the target's tip. If there is none, it goes back or waits."""
        batch = merging.stack(self.workspace, [item.change], 1, tips)
        for back in () if item.is_held else batch.setbacks:
            self.worker.persist(landings.record_setback, self.worker.me, back)
        return batch.commits.get(item.change.task.id)

    def _restack(self, commits: Mapping[str, str], *, is_needed: bool) -> list[Passed]:
        self.worker.persist(pulls.record_restack, self.worker.me, commits)
        items = self._passed(list(commits))
        restacks = [
            Restack(i.change, i.pull, commits[i.change.task.id], _of_gates(i.change, i.rulings))
            for i in items
        ]
        self._push(restacks, is_needed)
        return items

    def _push(self, restacks: list[Restack], is_needed: bool) -> None:
        if restacks:
            self.worker.check_epoch()
            self.workspace.retry_outages(partial(self.forge.restack, restacks, is_needed=is_needed))

    def _passed(self, names: list[str]) -> list[Passed]:
        return [item for item in self.worker.persist(pulls.passed, names) if item.pull]

    def _rules(self) -> Rules:
        return self.workspace.retry_outages(lambda: self.forge.rules)

    def _footing(self, change: Change, commit: str, tip: str) -> Footing:
        return merging.footing(self.workspace, change.branch, commit, tip)

    def _ask(self, item: Passed) -> PullUpdate:
        assert item.pull
        if not item.announced:  # it passed before the settings named this forge
            self._announce(item.change, item.rulings)
        ask = partial(self.forge.examine, item.change, item.pull, item.evidence)
        return self.workspace.retry_outages(ask)

    def _record(self, item: Passed | Watched, update: PullUpdate) -> None:
        self.worker.persist(pulls.record_update, self.worker.me, item.change, update)

    def _withdraw_purged(self) -> None:
        """Merging a pull request that is left on purged history would bring that back."""
        known = self.worker.persist(shipping.known).tips
        if not (known and known.given_up):
            return
        watched = [i for i in self.worker.persist(pulls.watched) if i.status not in FINAL]
        tips = merging.list_tips(self.workspace) if watched else {}
        heads = {
            i.change.branch: self.workspace.retry_outages(
                partial(self.workspace.forge.published, i.change.branch, tips[i.change.branch])
            )
            for i in watched
            if i.change.branch in tips
        }
        stale = purging.bringing_back(self.workspace, known, set(heads.values()))
        for item in watched:
            if (head := heads.get(item.change.branch)) in stale:
                with self._for_itself(item):
                    # The record of its restacks goes with the pull request.
                    if item.status is TaskStatus.PASSED and head in item.pull.restacked:
                        self._push([Restack(item.change, item.pull, item.change.commit, {})], True)
                    self.worker.check_epoch()
                    if self.workspace.retry_outages(partial(self.forge.withdraw, item.pull)):
                        self._record(item, Dropped())

    def _update_issues(self) -> None:
        pattern = KINDS[self.workspace.settings.forge.kind].issue_tasks
        for task, state in self.worker.persist(pulls.issues_out_of_step, pattern).items():
            self.worker.check_epoch()
            refusal = self.workspace.retry_outages(partial(self.forge.set_issue_state, task, state))
            self.worker.persist(pulls.record_issue, self.worker.me, task, state, refusal)

    def _finish(self) -> None:
        for item in self.worker.persist(pulls.watched):
            if item.status in FINAL:
                # One that was marked done has no commit.
                merged = item.status is TaskStatus.MERGED and bool(item.change.commit)
                self.workspace.retry_outages(
                    partial(self.forge.finish, item.change, item.pull, merged=merged)
                )
                self.worker.persist(pulls.record_finished, self.worker.me, item.change.task.id)

    def _open(self, change: Change) -> None:
        """A task keeps its pull request for life, even one that a person has closed."""
        self.worker.check_epoch()
        pull = self.workspace.retry_outages(partial(self.forge.open, change))
        self.worker.persist(pulls.record_opened, self.worker.me, change, pull)

    def _announce(self, change: Change, rulings: Mapping[str, Ruling]) -> None:
        self.worker.check_epoch()
        self.workspace.retry_outages(partial(self.forge.report, change, _of_gates(change, rulings)))
        self.worker.persist(pulls.record_announced, self.worker.me, change)

    @contextmanager
    def _for_itself(self, item: Passed | Watched) -> Iterator[None]:
        """Trouble with one pull request is that task's, and holds up no other."""
        try:
            yield
        except (WorkspaceError, OSError) as error:
            change = item.change
            self.worker.log.warning("the pull request of %s: %s", change.task.id, error)
            broke = GateBroke(could_not_run(GATE, change.commit, error).findings)
            back = LandingFailure(change.task.id, change.commit, broke)
            self.worker.persist(landings.record_setback, self.worker.me, back)


def _of_gates(change: Change, rulings: Mapping[str, Ruling]) -> dict[str, Ruling]:
    required = required_gates(change.settings, sealed=change.seal is not None)
    return {gate: rulings[gate] for gate in required if gate in rulings}
