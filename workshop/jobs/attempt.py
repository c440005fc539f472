"""One attempt at a task: prepare the worktree, run the coder, commit, scan, push."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from lifecycle.limits import to_usd
from lifecycle.task import Block, Origin
from lifecycle.text import clip
from lifecycle.work import (
    Assignment,
    Blocked,
    Cost,
    Interrupted,
    Outcome,
    Published,
    SavedCommit,
    Unable,
    Withheld,
)
from workshop.coders import Conversation, Ending
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.errors import CredentialsRejected, Stopped, WorkspaceError
from workshop.git import trees
from workshop.git.clone import commit_message
from workshop.jobs.preparation import agents_md, prepare
from workshop.jobs.publishing import bundled_for_approval, foreign_tip, publish
from workshop.jobs.screening import screen
from workshop.processes.log import Log
from workshop.prompts import BadTemplate, task_prompt
from workshop.workspace import Workspace

_TAIL_SECONDS = 5


class Journal(Protocol):
    """Where an attempt records what must survive its agent."""

    def record_summary(self, summary: str) -> None: ...

    def record_cost(self, cost: Cost) -> int:
        """Returns what is left of the task's budget."""

    def record_checkpoint(
        self, conversation: bytes, work: SavedCommit | None, cost: Cost
    ) -> None: ...

    def record_findings(self, findings: str) -> None: ...

    def record_log_tail(self, tail: str) -> None: ...


class Attempt:
    def __init__(self, assignment: Assignment, workspace: Workspace, journal: Journal) -> None:
        self._assignment = assignment
        self._workspace = workspace
        self._journal = journal
        self._findings = assignment.findings
        self._meter = Meter(assignment.budget, journal.record_cost)
        self._edits: SavedCommit | None = None
        self._tail_saved = (time.monotonic(), 0)
        self._log = Log()

    def run(self) -> tuple[Outcome, str]:
        """How it ended, and the end of its log. A failure is an outcome, never an exception."""
        outcome: Outcome
        try:
            with Log(Path(self._assignment.log_path)) as self._log:
                outcome = self._work()
        except Stopped:
            outcome = Interrupted(*self._save())
        except CredentialsRejected as error:
            outcome = Unable(f"the repository rejected our credentials: {error}", self._save()[0])
        except (WorkspaceError, OSError) as error:
            outcome = self._blocked(f"The workspace failed: {error}", Origin.INFRASTRUCTURE)
        return outcome, self._log.tail()

    def _work(self) -> Outcome:
        if self._meter.spent:
            self._meter.read(0)
            return self._over_budget()
        parent, start = self._starting_point()
        assignment, workspace = self._assignment, self._workspace
        self._log.note(f"{assignment.agent}, attempt {assignment.number}, from {parent[:12]}")
        shell = workspace.shell(self._log, self._save_tail)
        self._add_findings(prepare(workspace, assignment, parent, start, shell))
        runner = self._runner()
        try:
            prompt = task_prompt(assignment, self._findings, agents_md(workspace, parent))
        except BadTemplate as error:
            return self._blocked(f"The prompt's template failed: {error}", Origin.INFRASTRUCTURE)
        report = runner.run(prompt)
        summary = clip(report.summary, 4000)
        if summary:
            self._journal.record_summary(summary)
        if report.ending is Ending.DONE:
            return self._submit(parent, summary, runner.secrets)
        if report.ending is Ending.OVER_BUDGET:
            return self._over_budget()
        if report.ending is Ending.UNABLE:
            return Unable(report.cause, self._save()[0])
        return self._blocked(clip(report.cause, 5000), Origin.WORK)

    def _starting_point(self) -> tuple[str, str]:
        """The commit that the change is measured against, and the one to check out."""
        assignment, clone = self._assignment, self._workspace.clone
        tip, _ = self._workspace.target_tip()
        earlier = assignment.earlier
        if earlier is None or not self._recover(earlier):
            return tip, tip
        if assignment.is_correction:
            return clone.parent_of(earlier.commit), earlier.commit
        replayed = trees.replay(clone, earlier.commit, tip)
        if replayed.conflicts:
            self._add_findings(trees.left_over(clone, earlier.commit, replayed))
        return tip, clone.commit(replayed.tree, tip, commit_message(assignment.task))

    def _recover(self, earlier: SavedCommit) -> bool:
        """False only if the commit is gone for good; any doubt is a workspace failure."""
        workspace, branch = self._workspace, self._assignment.branch
        try:
            workspace.retry_outages(lambda: workspace.clone.obtain(earlier, branch))
        except WorkspaceError as error:
            if earlier.bundle and "lacks these prerequisite commits" not in str(error):
                raise
            tips = workspace.retry_outages(lambda: workspace.clone.remote.tips(branch))
            if not earlier.bundle and tips.get(branch) == earlier.commit:
                raise
            self._add_findings(f"The earlier work, {earlier.commit[:12]}, is gone. Start afresh.")
            return False
        return True

    def _add_findings(self, more: str) -> None:
        if more not in self._findings:
            self._findings = clip(f"{self._findings}\n\n{self._log.mask(more)}".strip(), 60_000)
            self._journal.record_findings(self._findings)

    def _runner(self) -> Runner:
        assignment, task = self._assignment, self._assignment.task
        variables = {
            "ROTA_TASK_ID": task.id,
            "ROTA_TASK_TITLE": task.title,
            "ROTA_AGENT": assignment.agent,
            "ROTA_ATTEMPT": str(assignment.number),
        }
        # New findings mean that the files are no longer as the conversation has them.
        saved = assignment.conversation if self._findings == assignment.findings else None
        return Runner(
            self._workspace,
            assignment.settings.coder_of(task.module),
            self._workspace.shell(self._log, self._save_tail),
            self._meter,
            variables,
            task.command,
            Conversation(saved, self._save_checkpoint),
        )

    def _save_checkpoint(self, conversation: bytes, edited: bool) -> None:
        if edited:
            # The turn is paid for even if its edits can't be committed just now.
            with suppress(WorkspaceError, OSError, Stopped):
                self._edits = self._workspace.worktree.save(self._assignment.attempt)
        self._journal.record_checkpoint(conversation, self._edits, self._meter.total)

    def _submit(self, parent: str, summary: str, secrets: Collection[str]) -> Outcome:
        assignment, workspace = self._assignment, self._workspace
        baseline = workspace.worktree.baseline(assignment.attempt)
        if baseline is None:
            raise WorkspaceError(f"{workspace.worktree.path} was removed while the coder ran")
        tree = workspace.worktree.final_tree(baseline)
        if tree == workspace.clone.tree_of(parent):
            reason = f"No change: the coder finished, and the files are as they were.\n{summary}"
            return Blocked(Block(reason.strip(), Origin.WORK))
        commit = workspace.clone.commit(tree, parent, baseline.message)
        if objection := screen(workspace, commit, secrets, self._log):
            return objection
        if assignment.was_sent_back and (theirs := foreign_tip(workspace, assignment.branch)):
            reason = (
                f"A person pushed {theirs[:12]} to {assignment.branch}; an unblock replaces it."
            )
            return Blocked(
                Block(reason, Origin.PERSON, counts=False), workspace.clone.bundled(commit)
            )
        if assignment.settings.approvals.publish == "manual":
            self._log.note(f"{commit[:12]} waits for approval before it is pushed")
            return Withheld(bundled_for_approval(workspace, commit))
        publish(workspace, assignment.branch, commit)
        self._log.note(f"pushed {commit[:12]} to {assignment.branch}")
        return Published(SavedCommit(commit))

    def _over_budget(self) -> Blocked:
        budget = to_usd(self._assignment.settings.limits.task_budget)
        return self._blocked(f"The task's budget of ${budget:.2f} is spent.", Origin.BUDGET)

    def _blocked(self, reason: str, origin: Origin) -> Blocked:
        work, stranded = self._save()
        return Blocked(Block(self._log.mask(f"{reason}\n{stranded}".strip()), origin), work)

    def _save(self) -> tuple[SavedCommit | None, str]:
        """The edits so far as a commit, or else a sentence on where they are."""
        worktree = self._workspace.worktree
        try:
            return worktree.save(self._assignment.attempt), ""
        except (WorkspaceError, OSError) as error:
            try:
                place = worktree.set_aside(self._workspace.folder.unsaved)
            except OSError:
                return None, f"Its edits could not be saved: {error}"
            return None, f"Its edits could not be committed, and are in {place}: {error}"

    def _save_tail(self) -> None:
        """Now and then, so that something can be shown if this node is lost."""
        when, size = self._tail_saved
        if self._log.size > size and time.monotonic() - when > _TAIL_SECONDS:
            self._journal.record_log_tail(self._log.tail())
            self._tail_saved = (time.monotonic(), self._log.size)
