"""The gate that runs the project's tests, and the tasks' own checks, open or sealed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lifecycle.gates.results import Results
from lifecycle.gates.seal import Seal
from lifecycle.gates.verdict import Ruling, Verdict
from workshop.errors import SetupFailed
from workshop.gates import reports as test_reports
from workshop.gates.failing import Failure, Failures
from workshop.gates.sealed import run_sealed
from workshop.processes.shell import Shell
from workshop.workspace import Workspace

_FINDINGS_LIMIT = 8000


def run_commands(
    shell: Shell, commands: Sequence[str], variables: Mapping[str, str] | None = None
) -> Failure | None:
    """Run each in turn, up to the first that fails. None if all pass.

    The shell comes from `Workspace.check_out_for_gate`, and may be used again.
    """
    for command in commands:
        failures = Failures()
        shell.log.reader = failures.read
        result = shell.run_to_end(command, variables)
        if not result.ok:
            output = shell.log.mask(failures.digest(result.output, _FINDINGS_LIMIT))
            findings = shell.log.mask(f"QA: `{command}` {result.described}.\n{output}".strip())
            return Failure(findings, result.unrunnable, result.timed_out, output)
    return None


@dataclass(frozen=True)
class QaGate:
    commands: Sequence[str]
    checks: Sequence[str] = ()
    name: str = "qa"
    seals: Sequence[Seal] = ()

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        """Raises SetupFailed if set-up fails without the change too."""
        tree = workspace.clone.tree_of(commit)
        shell = _set_up(workspace, commit, branch)
        if isinstance(shell, SetupFailed):
            findings = f"QA: set-up works without this change, and fails with it. {shell}"
            return Verdict(self.name, Ruling.REJECTED, commit, tree, findings)
        every = tuple(dict.fromkeys(filter(None, [*self.commands, *self.checks])))
        glob, reports = workspace.settings.gates.guard.report, list[Results]()
        if self.commands:
            workspace.hooks.count_qa_run()
        for command in every:
            if reported := glob and command in self.commands:
                test_reports.clear(shell.folder, glob)
            failure = run_commands(shell, [command])
            if reported:
                reports.append(test_reports.read(shell.folder, glob, command))
            if failure:
                # A check may name a script that the task was to write; QA's program must exist.
                missing = failure.unrunnable and command in self.commands
                broken = missing and _is_unrunnable_before(workspace, commit, self.commands)
                ruling = Ruling.ERROR if broken else Ruling.REJECTED
                verdict = Verdict(self.name, ruling, commit, tree, failure.findings)
                return replace(verdict, timed_out=failure.timed_out, reports=(*reports,))
        for number, seal in enumerate(self.seals):
            if every or number:  # so that it meets neither QA's leavings nor another seal's
                shell = workspace.check_out_for_gate(commit, branch)
            if failure := run_sealed(shell, seal):
                verdict = Verdict(self.name, Ruling.REJECTED, commit, tree, failure.findings)
                return replace(verdict, timed_out=failure.timed_out)
        passed = (*every, *(seal.label for seal in self.seals))
        return Verdict(self.name, Ruling.PASSED, commit, tree, commands=passed, reports=(*reports,))


def _is_unrunnable_before(workspace: Workspace, commit: str, commands: Sequence[str]) -> bool:
    """If not, the change took the program away, as by dropping it from package.json."""
    if (before := workspace.fork_point(commit)) == commit:
        return True
    shell = workspace.check_out_for_gate(before, workspace.settings.merge.into)
    failure = run_commands(shell, commands)
    return bool(failure and failure.unrunnable)


def _set_up(workspace: Workspace, commit: str, branch: str) -> Shell | SetupFailed:
    """A failure is returned if it is the change's, and raised if it is the target's."""
    try:
        return workspace.check_out_for_gate(commit, branch)
    except SetupFailed:
        if (before := workspace.fork_point(commit)) == commit:
            raise
    workspace.check_out_for_gate(before, workspace.settings.merge.into)
    try:
        return workspace.check_out_for_gate(commit, branch)  # a download may have failed just once
    except SetupFailed as failure:
        return failure
