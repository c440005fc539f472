"""The guard: a gate that asks whether a change has weakened the tests that judge it.

Tests do rightly change, so it rejects nothing. It passes the change with what it found, and the
settings say whether a person must then decide.
"""

from dataclasses import dataclass, replace

from lifecycle.gates.guard import GuardReport
from lifecycle.gates.policy import GUARD
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.task.spec import TaskSpec
from lifecycle.text import plain
from workshop.gates.guard import can_fail, other_judges, own_check, scope, target_tests, vanished
from workshop.gates.guard.case import Case
from workshop.gates.trials import Trials
from workshop.workspace import Workspace


@dataclass(frozen=True)
class GuardGate:
    task: TaskSpec
    trials: Trials
    name: str = GUARD

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        case = Case(self.task, self.trials)
        # `vanished` comes late, as it may have to check out the target.
        parts = (can_fail, target_tests, other_judges, own_check, vanished, scope)
        report = sum((part.check(case) for part in parts), GuardReport())
        report = replace(report, allowed=tuple(sorted(map(plain, case.allowed))[:100]))
        findings = ";\n".join(map(str, report.found))
        return Verdict(
            self.name, Ruling.PASSED, commit, case.tree, findings, guard=report, aside=case.passes
        )
