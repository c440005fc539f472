"""The merger: the only actor that moves the target."""

import time
from functools import partial

from actors.pull_request_sync import PullRequestSync
from actors.worker import Worker
from lifecycle.events import Kind, Message
from lifecycle.merge_queue import Queue, RedTarget
from lifecycle.text import counted, one_line
from lifecycle.work import BaseTry, Landing
from persistence.writes import base_branch, checks, landings
from workshop.errors import Outage, PushRejected, WorkspaceError
from workshop.jobs import following, merging
from workshop.workspace import Workspace

_OBSTACLE_RETRY_SECONDS = 1
_REFUSAL_RETRY_SECONDS = 30


class Merger(Worker):
    rest_seconds: float | None = 60  # git tells nobody when the base moves
    _forge_heard_at = float("-inf")
    _refused_commit = ""
    _red: RedTarget | None = None
    _nudged = False

    def deliver(self, message: Message) -> None:
        if message.kind is Kind.NUDGE:  # `rota up`: a person may have mended the machine
            self._nudged = True
        super().deliver(message)

    def has_loose_ends(self) -> bool:
        return self._red is not None

    def step(self) -> bool:
        if landing := self.persist(landings.unsettled_landing):
            self.persist(base_branch.release_claims, self.me)
            with self.job(
                f"settling {_named(list(landing.commits))}", self._settings()
            ) as workspace:
                self._push(workspace, landing, inherited=True)
            return True
        if not self._hear_forge():
            return True
        tips = self._follow_base()
        queue = self.persist(landings.merge_queue)
        if not queue.changes:
            self._forget_red_target()
            return False
        label = f"merging {_named([change.task.id for change in queue.changes])}"
        attempts = [change.attempt for change in queue.changes]
        with self.job(label, queue.changes[0].settings, *attempts) as workspace:
            sync = PullRequestSync.of(self, workspace)
            try:
                return self._merge(workspace, sync.narrowed(queue) if sync else queue, sync, tips)
            except WorkspaceError as trouble:
                if sync is None:
                    raise
                sync.wait_out(trouble)
                return True

    def _hear_forge(self) -> bool:
        """False if that failed. Nothing lands then: a person may have objected."""
        settings = self._settings()
        if not settings.forge.has_pull_requests:
            return True
        self.rest_seconds = settings.forge.poll_every
        due = time.monotonic() - self._forge_heard_at >= settings.forge.poll_every
        with self.job("reading pull requests", settings) as workspace:
            sync = PullRequestSync.of(self, workspace)
            assert sync
            try:
                sync.hear(thoroughly=due)
            except (WorkspaceError, OSError) as trouble:
                sync.wait_out(trouble)
                return False
        if due:
            self._forge_heard_at = time.monotonic()
        return True

    def _merge(
        self, workspace: Workspace, queue: Queue, sync: PullRequestSync | None, tips: dict[str, str]
    ) -> bool:
        """False if all of the queue must wait for another task's turn."""
        if merging.obstacle(workspace):
            self._await_person(workspace, sync)
            return True
        queue = self._worth_trying(workspace, queue)
        stack = merging.stack(
            workspace, queue, tips if workspace.settings.merge.into in tips else None
        )
        for back in stack.setbacks:
            self.persist(landings.record_setback, self.me, back.change, back.event, back.paths)
        if not stack.batch.changes:
            return bool(stack.setbacks)
        still_wanted = self.persist(landings.take_batch, self.me, stack.batch)
        if still_wanted:
            verdicts, landing = merging.try_stack(
                workspace, stack, partial(self._passed_by, workspace)
            )
            if not landing and self._blames_target(workspace, stack):
                return True
            if sync and landing:
                sync.stage(stack.batch)
            if self.persist(landings.record_trial, self.me, stack.batch, verdicts, landing):
                assert landing
                self._push(workspace, landing, inherited=False)
        return True

    def _blames_target(self, workspace: Workspace, stack: merging.Stack) -> bool:
        """If the target fails by itself, a change stays passed: no correction could help it."""
        [first, *others] = stack.batch.changes
        red = self._red if self._red and self._red.tip == stack.tip else None
        if others:
            return False
        passed_by = partial(self._passed_by, workspace)
        reason = red.reason if red else merging.fault_of_tip(workspace, stack, passed_by)
        if reason:
            tried = {first.attempt, *(red.attempts if red else ())}
            self._red = RedTarget(stack.tip, workspace.settings, reason, frozenset(tried))
        return bool(reason)

    def _worth_trying(self, workspace: Workspace, queue: Queue) -> Queue:
        nudged, self._nudged, red = self._nudged, False, self._red
        if red and (
            nudged or (red.tip, red.settings) != (workspace.target_tip()[0], workspace.settings)
        ):
            self._forget_red_target()
        elif red:
            queue = red.untried(queue)
            self.show_wait(None if queue.changes else red.reason, needs_person=not queue.changes)
        return queue

    def _forget_red_target(self) -> None:
        if self._red:
            self._red = None
            self.show_wait(None)

    def _await_person(self, workspace: Workspace, sync: PullRequestSync | None) -> None:
        def obstacle() -> str | None:
            if sync:
                sync.hear(thoroughly=False)  # they may merge by hand instead
            return merging.obstacle(workspace) if self._still_current(workspace) else None

        every = workspace.settings.forge.poll_every if sync else _OBSTACLE_RETRY_SECONDS
        workspace.wait_for_person(obstacle, every)

    def _still_current(self, workspace: Workspace) -> bool:
        """A person may instead change the settings or cancel the tasks, or restart the fleet."""
        self.persist(base_branch.release_claims, self.me)
        queue = self.persist(landings.merge_queue)
        return bool(queue.changes) and queue.changes[0].settings == workspace.settings

    def _push(self, workspace: Workspace, landing: Landing, *, inherited: bool) -> None:
        try:
            landed = merging.push(workspace, landing)
        except WorkspaceError as error:
            refused = isinstance(error, PushRejected)
            # A predecessor's push may still be under way, so its landing gets a second try.
            if refused and (not inherited or self._refused_commit == landing.work.commit):
                self.persist(landings.settle_landing, self.me, landed=False)
            elif refused:
                self._refused_commit = landing.work.commit
            reason = one_line(f"can't move {landing.target}: {error}", 600)
            workspace.wait(reason, _REFUSAL_RETRY_SECONDS, needs_person=True)
            return
        commits = landed.commits if landed else None
        self.persist(landings.settle_landing, self.me, landed=bool(landed), commits=commits)

    def _follow_base(self) -> dict[str, str]:
        """Returns the tips that it listed, if it found nothing to do."""
        settings, current = self._settings(), {}
        if settings.follows_base:
            with self.job(f"following {settings.project.base}", settings) as workspace:
                try:
                    listed = following.list_tips(workspace)
                    lag = following.lag(workspace, listed)
                    self._catch_up(workspace, lag)
                    current = {} if lag else listed
                except (WorkspaceError, OSError) as error:
                    self.log.warning("the base is left for next time: %s", error)
        self.persist(base_branch.release_claims, self.me)
        return current

    def _catch_up(self, workspace: Workspace, tips: BaseTry | None) -> None:
        failed = self.persist(base_branch.last_failed_try)
        if tips is None:
            if failed:
                self.persist(base_branch.record_try, self.me, None)
        elif self._is_worth_trying(tips, failed) and not merging.obstacle(workspace):
            setup = workspace.settings.workspace.setup
            if tried := following.catch_up(
                workspace,
                tips,
                partial(self._passed_by, workspace),
                lambda verdict: self.persist(base_branch.record_verdict, self.me, setup, verdict),
            ):
                self.persist(base_branch.record_try, self.me, tried)

    def _is_worth_trying(self, tips: BaseTry, failed: BaseTry | None) -> bool:
        """A task that landed may have cured a failure, but tasks that wait come before a retry."""
        if failed is None or failed.base != tips.base:
            return True
        return failed.target != tips.target and not self.persist(landings.merge_queue).changes

    def rest(self) -> None:
        """Delete the branches of merged and cancelled tasks."""
        with self.job("deleting finished branches", self._settings()) as workspace:
            try:
                merging.discard_branches(
                    workspace, lambda found: self.persist(landings.finished_branches, found)
                )
            except (WorkspaceError, Outage, OSError) as error:
                self.log.warning("branches are left for next time: %s", error)

    def _passed_by(self, workspace: Workspace, tree: str) -> set[str]:
        return self.persist(checks.commands_passed, tree, workspace.settings.workspace.setup)


def _named(tasks: list[str]) -> str:
    return (
        f"task {tasks[0]}" if len(tasks) == 1 else f"{counted(len(tasks), 'task')}: {tasks[0]}, …"
    )
