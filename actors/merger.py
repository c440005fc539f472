"""The merger: the only actor that moves the target. It carries out the landing decision."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import assert_never

from actors import base_follower, reconciler, replayer, used_follower
from actors.pull_request_sync import PullRequestSync
from actors.worker import Worker
from lifecycle.gates.verdict import Ruling
from lifecycle.landing import decide as steps
from lifecycle.landing.reconciled import Tips
from lifecycle.landing.snapshot import Batch, RemoteState
from lifecycle.landing.target import Landing
from lifecycle.settings.schema import Settings
from lifecycle.task.change import Change
from lifecycle.text import counted, one_line
from persistence.landing import base_branch, landings, shipping
from persistence.landing import snapshot as queue
from persistence.landing.snapshot import Agenda
from workshop.errors import AwaitsPullRequest, Outage, PushRejected, WorkspaceError
from workshop.jobs.landing import merging, purging
from workshop.workspace import Workspace

_OBSTACLE_RETRY_SECONDS = 1
_REFUSAL_RETRY_SECONDS = 30


class Merger(Worker):
    rest_seconds: float | None = 60  # git tells nobody when a branch moves
    _forge_heard_at = float("-inf")
    _purged_with: tuple[Tips, dict[str, str]] | None = None

    def step(self) -> bool:
        agenda = self.persist(queue.agenda)
        settings, seen, tips = agenda.settings, RemoteState(), dict[str, str]()
        if agenda.has_others and not agenda.unsettled:
            settings = used_follower.follow(self)
        if not agenda.unsettled:
            with self.job("looking at the repository", settings) as workspace:
                try:
                    seen, tips = self._look_and_hear(workspace, agenda)
                except (WorkspaceError, OSError) as trouble:
                    self.persist(base_branch.release_claims, self.me)
                    return self._wait_out(workspace, trouble)
        self.persist(base_branch.release_claims, self.me)
        order = self.persist(landings.next_step, self.me, settings, seen)
        if isinstance(order.step, steps.Push):
            landing = order.step.landing
            with self.job(f"settling {_named(list(landing.commits))}", settings) as workspace:
                self._push(workspace, landing)
        elif isinstance(order.step, steps.Stack):
            return self._merge(settings, seen, order.changes, order.step.size, tips)
        return not isinstance(order.step, steps.Idle)

    def rest(self) -> None:
        """Delete the branches of merged and cancelled tasks, and what keeps purged history."""
        with self.job("deleting finished branches", self._settings()) as workspace:
            try:
                if branches := merging.task_branches(workspace):
                    finished = self.persist(landings.finished_branches, list(branches))
                    merging.discard_branches(workspace, branches, finished)
                if (tips := self.persist(shipping.known).tips) and tips.given_up:
                    left = purging.left_refs(workspace)
                    kept = purging.task_branches_in(left)
                    unused = purging.unused_refs(
                        left, self.persist(landings.finished_branches, kept)
                    )
                    if self._purged_with != (tips, unused):
                        purging.let_go(workspace, tips, unused)
                        self._purged_with = (tips, unused)
            except (WorkspaceError, Outage, OSError) as error:
                self.log.warning("branches are left for next time: %s", error)

    def _look_and_hear(
        self, workspace: Workspace, agenda: Agenda
    ) -> tuple[RemoteState, dict[str, str]]:
        """A person's merge explains what git then shows, and pull requests follow the target."""
        sync = PullRequestSync.of(self, workspace)
        if sync is None:
            return self._look(workspace, agenda)
        self.rest_seconds = every = workspace.settings.forge.poll_every
        sync.hear_endings()
        looked = self._look(workspace, agenda)
        due = time.monotonic() - self._forge_heard_at >= every
        sync.examine(thoroughly=due)
        if due:
            self._forge_heard_at = time.monotonic()
        return looked

    def _look(self, workspace: Workspace, agenda: Agenda) -> tuple[RemoteState, dict[str, str]]:
        """Also reconciles with git, and follows the base. The tips are those that stacking uses."""
        settings = workspace.settings
        agreed, tips = self._reconcile(workspace)
        if not settings.follows_base:
            base_follower.forget(self)
        elif not agreed.rewritten and base_follower.follow(self, workspace, tips, agenda.is_idle):
            agreed, tips = self._reconcile(workspace)
        while not agreed.rewritten and replayer.carry_over(self, workspace, agreed, agenda.is_idle):
            agreed, tips = self._reconcile(workspace)
        forge = workspace.forge.pulls if agenda.branches else None
        alone = workspace.retry_outages(lambda: forge.rules).one_at_a_time if forge else False
        tip = tips.get(settings.merge.into) or tips.get(settings.project.base)
        on_branches = merging.on_branches(workspace, agenda.branches, tips)
        return RemoteState(tip, on_branches, alone), tips if settings.merge.into in tips else {}

    def _reconcile(self, workspace: Workspace) -> tuple[Tips, dict[str, str]]:
        listed = merging.list_tips(workspace)
        agreed = reconciler.reconcile(self, workspace, listed)
        return agreed, _as_agreed(workspace.settings, listed, agreed)

    def _wait_out(self, workspace: Workspace, trouble: Exception) -> bool:
        """Nothing lands meanwhile: a person may have objected. No task is blamed, either."""
        agenda = self.persist(queue.agenda)  # anew: the look may have asked for a restart
        if workspace.forge.pulls or agenda.branches or agenda.is_awaited:
            place = "the forge" if workspace.forge.pulls else "the repository"
            reason = one_line(f"can't work with {place}: {trouble}", 900)
            workspace.wait(reason, workspace.settings.forge.poll_every, needs_person=True)
            return True
        self.log.warning("the repository is left for next time: %s", trouble)
        return False

    def _merge(
        self,
        settings: Settings,
        seen: RemoteState,
        changes: Sequence[Change],
        size: int,
        tips: dict[str, str],
    ) -> bool:
        label = f"merging {_named([change.task.id for change in changes])}"
        with self.job(label, settings, *(change.attempt for change in changes)) as workspace:
            try:
                if merging.obstacle(workspace):
                    self._await_person(workspace, seen)
                    return True
                batch: Batch | None = merging.stack(workspace, changes, size, tips)
                while batch:
                    step = self.persist(landings.next_step, self.me, settings, seen, batch).step
                    batch = self._carry_out(workspace, step, batch, changes)
                    if batch and isinstance(step, steps.RunQa):  # a person may have pushed since
                        seen = self._look_again(workspace, seen, changes)
            except (WorkspaceError, OSError) as trouble:
                return self._wait_out(workspace, trouble)
        return True

    def _look_again(
        self, workspace: Workspace, seen: RemoteState, changes: Sequence[Change]
    ) -> RemoteState:
        tips, commits = merging.list_tips(workspace), {c.branch: c.commit for c in changes}
        return replace(seen, branch_tips=merging.on_branches(workspace, commits, tips))

    def _carry_out(
        self, workspace: Workspace, step: steps.Step, batch: Batch, changes: Sequence[Change]
    ) -> Batch | None:
        """Returns the batch, unless the merger is done with it."""
        settings = workspace.settings
        match step:
            case steps.RunQa(commands, checks, alone, sealed):
                seals = [c.seal for c in changes if c.seal and c.task.id in sealed]
                retries = alone or settings.merge.rerun_failures
                verdict = merging.run_qa(
                    workspace, batch.top, commands, checks, seals, before=batch.tip, retries=retries
                )
                if verdict.ruling is not Ruling.PASSED:
                    return replace(batch, failure=verdict)
                members = [change for change in changes if change.task.id in batch.commits]
                self.persist(landings.record_pass, self.me, settings, members, verdict)
            case steps.ShowOnForge():
                sync = PullRequestSync.of(self, workspace)
                assert sync
                sync.stage(batch.commits)
                return replace(batch, shown_on_forge=True)
            case steps.SendBack():
                return replace(batch, setbacks=())
            case steps.Push(landing):
                self._push(workspace, landing)
                return None
            case (
                steps.Idle()
                | steps.Reopen()
                | steps.Stack()
                | steps.StartOver()
                | steps.Bisect()
                | steps.AwaitGreen()
                | steps.Defer()
            ):
                return None
            case _:
                assert_never(step)
        return batch

    def _await_person(self, workspace: Workspace, seen: RemoteState) -> None:
        settings, sync = workspace.settings, PullRequestSync.of(self, workspace)

        def obstacle() -> str | None:
            """A person may instead merge by hand, change the settings or cancel the tasks."""
            if sync:
                sync.hear_endings()
                sync.examine(thoroughly=False)
            self.persist(base_branch.release_claims, self.me)
            order = self.persist(
                landings.next_step, self.me, settings, replace(seen, tip=None, branch_tips={})
            )
            return merging.obstacle(workspace) if order.changes else None

        workspace.wait_for_person(
            obstacle, settings.forge.poll_every if sync else _OBSTACLE_RETRY_SECONDS
        )

    def _push(self, workspace: Workspace, landing: Landing) -> None:
        try:
            made = merging.push(workspace, landing)
        except WorkspaceError as error:
            if isinstance(error, PushRejected):
                self.persist(landings.record_refused_push, self.me, landing)
            reason = one_line(f"can't move {landing.target}: {error}", 600)
            # The next poll finds such a pull request waiting, and the others go on.
            is_polled = isinstance(error, AwaitsPullRequest)
            seconds = workspace.settings.forge.poll_every if is_polled else _REFUSAL_RETRY_SECONDS
            workspace.wait(reason, seconds, needs_person=True)
        else:
            self.persist(landings.settle_landing, self.me, made)


def _as_agreed(settings: Settings, listed: Mapping[str, str], agreed: Tips) -> dict[str, str]:
    tips = {**listed, settings.project.base: agreed.base, settings.merge.into: agreed.target}
    return {branch: tip for branch, tip in tips.items() if tip}


def _named(tasks: list[str]) -> str:
    return (
        f"task {tasks[0]}" if len(tasks) == 1 else f"{counted(len(tasks), 'task')}: {tasks[0]}, …"
    )
