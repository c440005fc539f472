"""One attempt at a task: prepare the worktree, run the coder, commit, scan, push."""

import re
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from lifecycle.settings import hosts
from lifecycle.settings.limits import to_usd
from lifecycle.task.attempt import (
    MOST_FOLLOW_UPS,
    Assignment,
    Blocked,
    CoderUnavailable,
    HandedOver,
    Interrupted,
    Outcome,
    Remarks,
    Trace,
    Unsaved,
)
from lifecycle.task.change import SavedCommit
from lifecycle.task.state import Block, Origin
from lifecycle.text import clip, one_line
from lifecycle.wording import duration, money
from workshop.coders import Conversation, Ending, Report
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.errors import CredentialsRejected, Stopped, WorkspaceError
from workshop.folders import remove
from workshop.jobs.attempt import already_done, reverting, screening, seal_trial
from workshop.jobs.attempt.autosave import Autosave
from workshop.jobs.attempt.briefing import briefed
from workshop.jobs.attempt.coding import earlier_keys, runner_for
from workshop.jobs.attempt.journal import Journal
from workshop.jobs.attempt.preparation import agents_md, prepare
from workshop.jobs.attempt.starting_point import starting_point, with_examiners_tests
from workshop.jobs.attempt.submission import submit
from workshop.jobs.publishing import message_of
from workshop.processes.log import Log
from workshop.processes.shell import Shell
from workshop.prompts import BadTemplate, task_prompt
from workshop.workspace import Workspace

_TAIL_SECONDS = 5
_DISK_FULL = re.compile("No space left|quota exceeded|Out of diskspace")


class Attempt:
    def __init__(self, assignment: Assignment, workspace: Workspace, journal: Journal) -> None:
        self._assignment = assignment
        self._workspace = workspace
        self._journal = journal
        self._findings = assignment.findings
        self._meter = Meter(assignment.budget, journal.record_cost)
        self._autosave = Autosave(
            workspace.worktree,
            assignment.attempt,
            journal.record_edits,
            lambda line: self._log.note(line),  # the log is not open yet
        )
        self._tail_saved = (time.monotonic(), 0)
        self._log = Log()
        self._coded = assignment.is_coded and not assignment.unsaved
        """Whether the coder has finished, so that a failure from here on must not run it again."""
        self._unsaved: Unsaved | None = None
        self._theirs: str | None = None
        self._running: Runner | None = None

    def run(self) -> tuple[Outcome, Trace]:
        """A failure is an outcome, never an exception."""
        outcome: Outcome
        try:
            with Log(Path(self._assignment.log_path)) as self._log:
                outcome = self._work()
        except Stopped:
            work, stranded = self._save()
            outcome = Interrupted(work, stranded, self._is_finished(work))
        except CredentialsRejected as error:
            work, cause = self._save()[0], f"the repository rejected our credentials: {error}"
            outcome = CoderUnavailable(cause, work, self._is_finished(work))
        except (WorkspaceError, OSError) as error:
            outcome = self._blocked(f"The workspace failed: {error}", Origin.INFRASTRUCTURE)
        seconds = self._running.seconds if self._running else None
        return outcome, Trace(self._log.tail(), seconds, tuple(self._workspace.refused))

    def _work(self) -> Outcome:
        assignment, workspace = self._assignment, self._workspace
        if assignment.undoes:
            self._meter.read(0)
            made = reverting.inverse(workspace, assignment, assignment.undoes)
            return made if isinstance(made, Blocked) else self._submit(made, ())
        is_spent = self._meter.spent or self._is_out_of_time
        if is_spent or assignment.is_coded:
            self._meter.read(0)
        if is_spent and not assignment.is_coded:
            return self._over_budget()
        if (
            (unsaved := assignment.unsaved)
            and assignment.is_coded
            and Path(unsaved.folder).is_dir()
        ):
            return self._submit_unsaved(unsaved)
        parent, start = self._start()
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
            told = briefed(workspace, assignment, parent)
            prompt = task_prompt(told, self._findings, agents_md(workspace, parent))
        except BadTemplate as error:
            return self._blocked(f"The prompt's template failed: {error}", Origin.INFRASTRUCTURE)
        self._running = runner
        with self._autosave.running():
            report = runner.run(prompt)
        if report.ending is Ending.OUTAGE:
            return self._hand_over(report, runner.worked)
        secrets = {*runner.secrets, *(self._own_keys() if assignment.chain.table.fallback else ())}
        return self._conclude(report, secrets, "" if start == parent else start)

    def _hand_over(self, outage: Report, worked: float) -> HandedOver:
        self._log.note(f"another coder takes over: {one_line(outage.cause)}")
        edits = self._workspace.worktree.save(self._assignment.attempt)
        return HandedOver(one_line(outage.cause, 500), edits, worked - self._assignment.worked)

    def _conclude(self, report: Report, secrets: Collection[str], earlier: str) -> Outcome:
        workspace, remarks = self._workspace, screening.remarks_of(self._workspace, report)
        if remarks != Remarks():
            is_done = report.ending in (Ending.DONE, Ending.ALREADY_DONE)
            self._journal.record_remarks(remarks, is_done=is_done)
        if len(report.follow_ups) > MOST_FOLLOW_UPS:
            self._log.note(f"of its follow-ups, only the first {MOST_FOLLOW_UPS} are kept")
        match report.ending:
            case Ending.DONE:
                self._coded = True
                return self._commit_and_submit(remarks.summary, secrets)
            case Ending.ASKED | Ending.NO_RESULT if not report.cause.strip():
                return self._blocked("The coder ended without a result, or a word.", Origin.WORK)
            case Ending.ASKED | Ending.NO_RESULT:
                asked = screening.without_secrets(workspace, clip(report.cause, 4000), "question")
                work, stranded = self._save()
                question = f"{asked}\n{stranded}".strip()
                return Blocked(Block.asking(question, stated=report.ending is Ending.ASKED), work)
            case Ending.ALREADY_DONE:
                edits = workspace.worktree.save(self._assignment.attempt)
                return already_done.judge(
                    workspace, self._assignment, remarks.summary, edits, earlier
                )
            case Ending.OVER_BUDGET:
                return self._over_budget()
            case Ending.UNABLE:
                return CoderUnavailable(report.cause, self._save()[0])
            case _:
                reason = screening.without_secrets(workspace, clip(report.cause, 5000), "reason")
                return self._blocked(reason, Origin.WORK)

    def _start(self) -> tuple[str, str]:
        """The commit that the change is measured against, and the one to check out."""
        assignment = self._assignment
        start = starting_point(self._workspace, assignment, self._log)
        self._theirs = start.theirs
        for findings in start.findings:
            self._add_findings(findings)
        if start.refusal:
            self._assignment = replace(assignment, refusals=(*assignment.refusals, start.refusal))
            self._journal.record_refusal(start.refusal)
        return start.parent, with_examiners_tests(self._workspace, assignment, start)

    def _add_findings(self, more: str) -> None:
        if more:
            self._coded = False
        if more not in self._findings:
            more = clip(self._log.mask(more), 60_000)
            self._findings = f"{self._findings}\n\n{more}".strip()
            self._journal.record_findings(more)

    def _own_keys(self) -> list[str]:
        return earlier_keys(self._assignment, self._shell())

    def _shell(self) -> Shell:
        return self._workspace.shell(self._log, self._save_tail)

    def _runner(self) -> Runner:
        assignment, workspace = self._assignment, self._workspace
        # New findings mean that the files are no longer as the conversation has them.
        saved = assignment.conversation if self._findings == assignment.findings else None
        talk = Conversation(saved, self._save_checkpoint)
        return runner_for(assignment, workspace, self._shell(), self._meter, talk, self._journal)

    def _save_checkpoint(self, conversation: bytes, edited: bool) -> None:
        if edited:  # first, so that a stored conversation is never ahead of the stored files
            self._autosave.save()
        self._journal.record_checkpoint(conversation, self._meter.total)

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
        told = replace(self._assignment, summary=summary or self._assignment.summary)
        commit = clone.commit(
            worktree.final_tree(baseline), baseline.parent, message_of(self._workspace, told)
        )
        with self._autosave.running():  # the push may have to wait out an outage
            return self._submit(commit, secrets, summary)

    def _submit(self, commit: str, secrets: Collection[str], summary: str = "") -> Outcome:
        return submit(
            self._workspace,
            self._assignment,
            commit,
            self._log,
            secrets=secrets,
            summary=summary,
            may_replace=self._theirs,
        )

    def _over_budget(self) -> Blocked:
        limits = self._assignment.settings.limits
        reason = f"The task's budget of {money(to_usd(limits.task_budget))} is spent."
        if self._is_out_of_time:
            reason = f"The task's {duration(limits.max_coder_time)} of coder time are used up."
        return self._blocked(reason, Origin.BUDGET)

    @property
    def _is_out_of_time(self) -> bool:
        if self._running:
            return self._running.is_out_of_time
        return self._assignment.coder_time >= self._assignment.settings.limits.max_coder_time

    def _blocked(self, reason: str, origin: Origin) -> Blocked:
        work, stranded = self._save()
        coded = self._is_finished(work) or self._unsaved is not None
        again = "Its coder had finished, and runs again only if you give a hint." if coded else ""
        refused = self._workspace.refused
        line = hosts.refusal(refused) if refused else ""
        text = self._log.mask(
            "\n".join(filter(None, [reason.replace(line, "").rstrip(), line, stranded, again]))
        )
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
