"""The gate that runs the project's tests, and the tasks' own checks, open or sealed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lifecycle.gates.blame import Blame, Fault, blame
from lifecycle.gates.paths import matching_in
from lifecycle.gates.results import MOST_NAMED, QaNotes
from lifecycle.gates.seal import Seal
from lifecycle.gates.steps import steps_of
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing.target import RedTarget
from lifecycle.text import commits_of, one_line, plain
from workshop.errors import SetupFailed
from workshop.gates import completeness
from workshop.gates.failing import Failure, gist, with_tests
from workshop.gates.running import Run, run_commands
from workshop.gates.sealed import run_sealed
from workshop.gates.suite import Suite
from workshop.gates.trials import Trials
from workshop.workspace import Workspace

_MADE_FLAKY = "This change makes these fail now and then. On the target they passed every time"


@dataclass(frozen=True)
class QaGate:
    commands: Sequence[str]
    checks: Sequence[str] = ()
    name: str = "qa"
    seals: Sequence[Seal] = ()
    before: str | None = None
    """The target's commit that the change builds on. A failure is compared with that."""
    retries: bool = True
    trials: Trials | None = None
    """The commit's, if other gates are to go on in the same place."""

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        """Raises SetupFailed if set-up fails without the change too."""
        trials = self.trials or Trials(workspace, commit, branch, self.commands)
        verdict = Verdict(self.name, Ruling.PASSED, commit, workspace.clone.tree_of(commit))
        if broken := _set_up(trials):
            findings = f"QA: set-up works without this change, and fails with it. {broken}"
            return replace(verdict, ruling=Ruling.REJECTED, findings=findings)
        if self.commands:
            verdict = self._test(trials, verdict)
        if verdict.ruling is Ruling.PASSED or verdict.red:
            verdict = self._check(trials, verdict)
        if verdict.ruling is not Ruling.PASSED:
            return verdict
        for seal in self.seals:
            if failure := run_sealed(trials.place().shell, seal):
                if not self.retries or failure.timed_out or run_sealed(trials.place().shell, seal):
                    return _rejected(verdict, failure)
                verdict = _flaky(verdict, failure)
        every = (*self.commands, *self.checks, *(seal.label for seal in self.seals))
        return replace(verdict, commands=tuple(dict.fromkeys(filter(None, every))))

    def _test(self, trials: Trials, verdict: Verdict) -> Verdict:
        settings = trials.workspace.settings
        glob = settings.gates.guard.report
        place, watched = trials.place(), list(trials.changed) if self.trials else []
        place.watch(watched)
        run = trials.run_qa(place.shell, self.commands)
        unread = set() if run.failure else place.unread(watched)
        wrote = place.written() if self.trials else []
        reports = matching_in(settings.project.folder, wrote, [glob] if glob else [])
        wrote = [plain(path) for path in wrote if path not in reports]
        found = Blame(Fault.NONE, frozenset())
        if run.failure:
            verdict, run, found = self._after_failure(trials, verdict, run)
        trials.note_qa(found.tests | found.flaky.difference(self.commands), unread)
        skipped = run.messages(name for each in run.results for name in each.skipped)
        notes = QaNotes(
            {name: one_line(skipped[name]) for name in list(skipped)[:MOST_NAMED]},
            len(skipped),
            *(tuple(sorted(names)[:MOST_NAMED]) for names in (found.tests, found.flaky, wrote)),
        )
        is_told = verdict.ruling is Ruling.PASSED and notes != QaNotes()
        return replace(verdict, reports=run.results, notes=notes if is_told else None)

    def _after_failure(
        self, trials: Trials, verdict: Verdict, first: Run
    ) -> tuple[Verdict, Run, Blame]:
        """With the run that the verdict rests on."""
        workspace, settings = trials.workspace, trials.workspace.settings
        listed = settings.gates.qa.known_failures
        assert first.failure
        if first.failure.unrunnable and _is_unrunnable_before(trials):
            broken = replace(verdict, ruling=Ruling.ERROR, findings=first.failure.findings)
            return broken, first, Blame(Fault.TARGET, frozenset())
        if not self.retries and first.outcome.failed.difference(listed):
            return _rejected(verdict, _told(first)), first, Blame(Fault.BROKE, first.failed)
        in_steps = bool(first.failed)
        ours = Suite(trials, in_steps, runs=[first])
        if in_steps and any(steps_of(command)[1:] for command in self.commands):
            ours.runs[0] = replace(first, is_whole=False)  # its later steps did not run
        theirs = None
        if self.before:
            target = trials.on(self.before, settings.merge.into)
            # A target whose linter fails may have failing tests behind that.
            theirs = Suite(target, in_steps, to_the_end=in_steps, hints=first.results)
        found = blame(ours.runs[0].outcome, ours, theirs, listed, workspace.hooks.known_flakes())
        if found.fault is Fault.NONE:
            run = next(r for r in ours.runs if r.is_whole and r.outcome.failed == found.tests)
            if run.failure and (doubt := completeness.doubt(ours, theirs, run)):
                failure = replace(_told(run), findings=f"{doubt.text}\n{_told(run).findings}")
                red = self._red(workspace, doubt.text) if doubt.is_the_targets else None
                return replace(_rejected(verdict, failure), red=red), run, found
            return _flaky(verdict, _told(first)) if found.flaky else verdict, run, found
        shown = next(run for run in ours.runs if run.outcome.failed & found.tests)
        failure = _told(shown, found, _MADE_FLAKY if found.fault is Fault.MADE_FLAKY else "")
        verdict = _rejected(verdict, failure)
        if found.fault is Fault.TARGET and theirs:
            there = next((run for run in theirs.runs if run.failure), shown)
            verdict = replace(verdict, red=self._red(workspace, gist(_told(there).findings)))
        return verdict, shown, found

    def _red(self, workspace: Workspace, cause: str) -> RedTarget | None:
        return red_target(workspace, self.before, self.commands, cause) if self.before else None

    def _check(self, trials: Trials, verdict: Verdict) -> Verdict:
        """A task's own check is the task's to pass, whatever else is broken."""
        done = () if verdict.red else self.commands
        checks = [check for check in dict.fromkeys(self.checks) if check and check not in done]
        if not checks:
            return verdict
        suite = Suite(trials, checks=checks)
        first = suite.run()
        if not (failure := suite.runs[0].failure):
            return verdict
        found = blame(first, suite, None) if self.retries else None
        if found and found.fault is Fault.NONE:
            return verdict if verdict.red else _flaky(verdict, failure)
        if verdict.red:
            note = f"QA is already red on the target ({verdict.red.tip[:12]}), without this change."
            failure = replace(failure, findings=f"{failure.findings}\n{note}")
        return replace(_rejected(verdict, failure), red=None)


def red_target(workspace: Workspace, tip: str, commands: Sequence[str], cause: str) -> RedTarget:
    where = f"{workspace.settings.merge.into} ({tip[:12]})"
    if used := workspace.settings.used_tips:
        where += f", with {commits_of(used)}"
    return RedTarget(tip, list(commands), f"QA is already red on {where}: {one_line(cause, 700)}")


def _rejected(verdict: Verdict, failure: Failure) -> Verdict:
    return replace(verdict, ruling=Ruling.REJECTED, findings=failure.findings)


def _flaky(verdict: Verdict, failure: Failure) -> Verdict:
    findings = f"Flaky: this failed, and then passed on the same tree.\n{failure.findings}"
    return replace(verdict, findings=findings, flaky=True)


def _told(run: Run, found: Blame | None = None, heading: str = "") -> Failure:
    """The run's failure, with each test at fault named from its report."""
    assert run.failure
    tests = sorted(run.failed & found.tests if found else run.failed)
    findings = with_tests(run.failure.findings, run.messages(tests))
    if heading and found:
        findings = f"{heading}: {one_line(', '.join(sorted(found.tests)), 1000)}\n{findings}"
    return replace(run.failure, findings=findings)


def _is_unrunnable_before(trials: Trials) -> bool:
    """If not, the change took the program away, as by dropping it from package.json."""
    if (before := trials.workspace.fork_point(trials.commit)) == trials.commit:
        return True
    failure = run_commands(trials.place(before).shell, trials.commands)
    return bool(failure and failure.unrunnable)


def _set_up(trials: Trials) -> SetupFailed | None:
    """A failure is returned if it is the change's, and raised if it is the target's."""
    try:
        trials.prepare()
    except SetupFailed:
        if (before := trials.workspace.fork_point(trials.commit)) == trials.commit:
            raise
        trials.prepare(before)
        try:
            trials.prepare()  # a download may have failed just once
        except SetupFailed as failure:
            return failure
    return None
