"""The gate that runs the project's tests and the task's own check."""

from collections.abc import Sequence
from dataclasses import dataclass

from lifecycle.work import Ruling, Verdict
from workshop.errors import Stopped
from workshop.gates.failing import Failures
from workshop.processes.log import Log
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_FINDINGS_LIMIT = 8000


@dataclass(frozen=True)
class QaGate:
    commands: Sequence[str]
    checks: Sequence[str] = ()
    name: str = "qa"

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        tree = workspace.clone.tree_of(commit)
        workspace.check_out(commit, branch, workspace.settings.workspace.keep)
        shell = workspace.shell(Log())
        workspace.set_up(shell)
        every = tuple(dict.fromkeys(filter(None, [*self.commands, *self.checks])))
        for command in every:
            failures = Failures()
            shell.log.reader = failures.read
            result = shell.granted(Access.to_run(command)).run(command)
            if result.stopped:
                raise Stopped
            if not result.ok:
                # A check may name a script that the task was to write; QA's program must exist.
                broken = result.unrunnable and command in self.commands
                output = failures.digest(result.output, _FINDINGS_LIMIT)
                findings = shell.log.mask(f"QA: `{command}` {result.described}.\n{output}".strip())
                ruling = Ruling.ERROR if broken else Ruling.REJECTED
                return Verdict(self.name, ruling, commit, tree, findings)
        return Verdict(self.name, Ruling.PASSED, commit, tree, commands=every)
