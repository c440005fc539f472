"""One attempt at a task: prepare the worktree, run the coder, commit, scan, push."""

import os
import re
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from lifecycle.limits import to_usd
from lifecycle.refusals import Refusal, standing
from lifecycle.task import Block, Origin
from lifecycle.text import clip
from lifecycle.work import (
    Assignment,
    Blocked,
    Cost,
    Footprint,
    Interrupted,
    Outcome,
    Published,
    SavedCommit,
    SentBack,
    Unable,
    Unsaved,
    Withheld,
)
from workshop.coders import Conversation, Ending, logins
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.errors import BranchTaken, CredentialsRejected, Stopped, WorkspaceError
from workshop.folders import remove
from workshop.git import trees
from workshop.git.clone import commit_message
from workshop.jobs import seal_trial
from workshop.jobs.preparation import agents_md, prepare
from workshop.jobs.publishing import (
    bundled_for_approval,
    footprint_of,
    foreign_tip,
    publish,
    with_their_commits,
)
from workshop.jobs.screening import screen
from workshop.processes.environment import secret_values
from workshop.processes.log import Log
from workshop.processes.shell import Shell
from workshop.prompts import BadTemplate, task_prompt
from workshop.workspace import Workspace

_TAIL_SECONDS = 5
_DISK_FULL = re.compile("No space left|quota exceeded|Out of diskspace")


class Journal(Protocol):
    """Where an attempt records what must survive its agent."""

    def record_summary(self, summary: str) -> None: ...

    def record_cost(self, cost: Cost) -> int:
        """Returns what is left of the task's budget."""

    def record_checkpoint(
        self, conversation: bytes, work: SavedCommit | None, cost: Cost
    ) -> None: ...

    def record_findings(self, findings: str) -> None: ...

    def record_refusal(self, refusal: Refusal) -> None: ...

    def record_seal_tried(self) -> None: ...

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
        self._refusals = assignment.refusals
        self._coded = assignment.is_coded and not assignment.unsaved
        """Whether the coder has finished, so that a failure from here on must not run it again."""
        self._unsaved: Unsaved | None = None
        self._theirs: str | None = None
        """A person's commit on the branch that is part of the work, or that they let it replace."""

    def run(self) -> tuple[Outcome, str]:
        """How it ended, and the end of its log. A failure is an outcome, never an exception."""
        outcome: Outcome
        try:
            with Log(Path(self._assignment.log_path)) as self._log:
                outcome = self._work()
        except Stopped:
            work, stranded = self._save()
            outcome = Interrupted(work, stranded, self._is_finished(work))
        except CredentialsRejected as error:
            work, cause = self._save()[0], f"the repository rejected our credentials: {error}"
            outcome = Unable(cause, work, self._is_finished(work))
        except (WorkspaceError, OSError) as error:
            outcome = self._blocked(f"The workspace failed: {error}", Origin.INFRASTRUCTURE)
        return outcome, self._log.tail()

    def _work(self) -> Outcome:
        assignment, workspace = self._assignment, self._workspace
        if self._meter.spent or assignment.is_coded:
            self._meter.read(0)
        if self._meter.spent and not assignment.is_coded:
            return self._over_budget()
        if (
            (unsaved := assignment.unsaved)
            and assignment.is_coded
            and Path(unsaved.folder).is_dir()
        ):
            return self._submit_unsaved(unsaved)
        parent, start = self._starting_point()
        self._log.note(f"{assignment.agent}, attempt {assignment.number}, from {parent[:12]}")
        if self._coded:
            self._log.note("the coder had finished, and is not run again")
            return self._submit(start, self._own_keys())
        if seal := assignment.untried_seal:
            fault = seal_trial.fault_of(seal, workspace, parent, assignment.branch)
            self._journal.record_seal_tried()
            if fault:
                self._meter.read(0)
                return Blocked(Block(fault, Origin.GATE, counts=False))
        self._add_findings(prepare(workspace, assignment, parent, start, self._shell()))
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
            self._coded = True
            return self._commit_and_submit(summary, runner.secrets)
        if report.ending is Ending.OVER_BUDGET:
            return self._over_budget()
        if report.ending is Ending.UNABLE:
            return Unable(report.cause, self._save()[0])
        return self._blocked(clip(report.cause, 5000), Origin.WORK)

    def _starting_point(self) -> tuple[str, str]:
        """The commit that the change is measured against, and the one to check out."""
        assignment, workspace = self._assignment, self._workspace
        clone, (tip, _) = workspace.clone, workspace.target_tip()
        if assignment.earlier is None:
            return tip, tip
        earlier, theirs = assignment.earlier.commit, foreign_tip(workspace, assignment.branch)
        if theirs and not assignment.earlier.bundle:
            earlier, self._theirs = with_their_commits(workspace, assignment.task, theirs), theirs
            self._add_findings(f"A person pushed {theirs[:12]} to this task. It is in the files.")
        elif not self._recover(assignment.earlier):
            return tip, tip
        elif assignment.was_unblocked:
            self._theirs = theirs
        if assignment.is_correction:
            return clone.parent_of(earlier), earlier
        replayed = trees.replay(clone, earlier, tip)
        start = clone.commit(replayed.tree, tip, commit_message(assignment.task))
        if replayed.conflicts:
            self._add_findings(left_over := trees.left_over(clone, earlier, replayed))
            self._refuse(start, Refusal("", self._log.mask(clip(left_over, 8000)), lasting=True))
        elif self._refusals and (refusal := self._refusal_of(earlier)) and refusal.lasting:
            self._refuse(start, refusal)
        return tip, start

    def _refuse(self, commit: str, refusal: Refusal) -> None:
        """The work is not done while it is as this commit has it."""
        self._refusals += (replace(refusal, of=footprint_of(self._workspace, commit).digest),)
        self._journal.record_refusal(self._refusals[-1])

    def _refusal_of(self, commit: str, footprint: Footprint | None = None) -> Refusal | None:
        digest = (footprint or footprint_of(self._workspace, commit)).digest
        return standing(self._refusals, (digest, self._workspace.clone.tree_of(commit)))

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
        if more:
            self._coded = False
        if more not in self._findings:
            self._findings = clip(f"{self._findings}\n\n{self._log.mask(more)}".strip(), 60_000)
            self._journal.record_findings(self._findings)

    def _own_keys(self) -> list[str]:
        """Those that the coder could read in an earlier attempt."""
        coder = self._assignment.settings.coder_of(self._assignment.task.module)
        variables = {name: os.path.expandvars(value) for name, value in coder.env.items()}
        access = logins.of(coder, self._assignment.task.command, variables)
        given = self._shell().granted(access).environment() | variables
        return [*secret_values(given), *logins.tokens(access)]

    def _shell(self) -> Shell:
        return self._workspace.shell(self._log, self._save_tail)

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
            self._shell(),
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

    def _submit_unsaved(self, unsaved: Unsaved) -> Outcome:
        """Put the files back where the coder left them, and commit them now."""
        workspace = self._workspace
        self._log.note(f"the coder had finished, and its files are taken from {unsaved.folder}")
        workspace.target_tip()
        prepare(workspace, self._assignment, unsaved.parent, unsaved.parent, self._shell())
        remove(workspace.worktree.files)
        Path(unsaved.folder).rename(workspace.worktree.files)
        self._coded = True
        return self._commit_and_submit("", self._own_keys())

    def _commit_and_submit(self, summary: str, secrets: Collection[str]) -> Outcome:
        worktree, clone = self._workspace.worktree, self._workspace.clone
        baseline = worktree.baseline(self._assignment.attempt)
        if baseline is None:
            raise WorkspaceError(f"{worktree.path} was removed while the coder ran")
        commit = clone.commit(worktree.final_tree(baseline), baseline.parent, baseline.message)
        return self._submit(commit, secrets, summary)

    def _submit(self, commit: str, secrets: Collection[str], summary: str = "") -> Outcome:
        assignment, workspace, clone = self._assignment, self._workspace, self._workspace.clone
        footprint = footprint_of(workspace, commit)
        if footprint.paths == ():
            reason = f"No change: the coder finished, and the files are as they were.\n{summary}"
            return Blocked(Block(reason.strip(), Origin.WORK))
        if objection := screen(workspace, commit, secrets, self._log):
            return objection
        if refusal := self._refusal_of(commit, footprint):
            findings = f"The change was sent again as it was, so this stands.\n{refusal.findings}"
            return SentBack(findings, clone.bundled(commit), "unchanged")
        try:
            return self._publish(commit, footprint)
        except BranchTaken as taken:
            reason = (
                f"A person pushed {taken.theirs[:12]} to {assignment.branch} while the coder "
                "worked; an unblock replaces it."
            )
            return Blocked(
                Block(reason, Origin.PERSON, counts=False), clone.bundled(commit), coded=True
            )

    def _publish(self, commit: str, footprint: Footprint) -> Published | Withheld:
        assignment, workspace = self._assignment, self._workspace
        if assignment.settings.approvals.publish == "manual":
            theirs = foreign_tip(workspace, assignment.branch) if assignment.earlier else None
            if theirs and theirs != self._theirs:
                raise BranchTaken(theirs)
            self._log.note(f"{commit[:12]} waits for approval before it is pushed")
            return Withheld(bundled_for_approval(workspace, commit), footprint)
        publish(workspace, assignment.branch, commit, self._theirs)
        self._log.note(f"pushed {commit[:12]} to {assignment.branch}")
        return Published(SavedCommit(commit), footprint)

    def _over_budget(self) -> Blocked:
        budget = to_usd(self._assignment.settings.limits.task_budget)
        return self._blocked(f"The task's budget of ${budget:.2f} is spent.", Origin.BUDGET)

    def _blocked(self, reason: str, origin: Origin) -> Blocked:
        work, stranded = self._save()
        coded = self._is_finished(work) or self._unsaved is not None
        again = "Its coder had finished, and runs again only if you give a hint." if coded else ""
        text = self._log.mask("\n".join(filter(None, [reason, stranded, again])))
        return Blocked(Block(text, origin), work, coded, self._unsaved)

    def _is_finished(self, saved: SavedCommit | None) -> bool:
        """Whether what is stored of the task is all that its coder had to do."""
        resumed = self._assignment.is_coded and not self._assignment.unsaved
        return self._coded and (saved is not None or resumed)

    def _save(self) -> tuple[SavedCommit | None, str]:
        """The edits so far as a commit, or else a sentence on where they are."""
        worktree, attempt = self._workspace.worktree, self._assignment.attempt
        try:
            return worktree.save(attempt), ""
        except (WorkspaceError, OSError) as error:
            try:
                baseline = worktree.baseline(attempt)
                place = worktree.set_aside(self._workspace.folder.unsaved)
            except OSError:
                return None, f"Its edits could not be saved: {error}"
            if self._coded and baseline and _DISK_FULL.search(str(error)):
                self._unsaved = Unsaved(str(place), baseline.parent)
            return None, f"Its edits could not be committed, and are in {place}: {error}"

    def _save_tail(self) -> None:
        """Now and then, so that something can be shown if this node is lost."""
        when, size = self._tail_saved
        if self._log.size > size and time.monotonic() - when > _TAIL_SECONDS:
            self._journal.record_log_tail(self._log.tail())
            self._tail_saved = (time.monotonic(), self._log.size)
