"""Putting a task's commit through the gates that it has yet to pass."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lifecycle.gates import policy
from lifecycle.gates.qa_probe import ProbeResult, QaProbe
from lifecycle.gates.verdict import GateRun, Ruling, Verdict
from lifecycle.landing.target import RedTarget
from lifecycle.task.change import Change, SavedCommit
from lifecycle.text import one_line
from workshop.coders.meter import Meter
from workshop.errors import WorkspaceError
from workshop.gates import Gate
from workshop.gates.failing import gist
from workshop.gates.guard import GuardGate
from workshop.gates.judging import could_not_run, judge, judge_twice
from workshop.gates.qa import QaGate
from workshop.gates.review import ReviewGate
from workshop.jobs.checking.qa_probe import prove_qa_can_fail
from workshop.workspace import Workspace


def run_gates(
    workspace: Workspace,
    change: Change,
    charge: Callable[[int], int],
    recall: Callable[[str], Verdict | None],
) -> GateRun:
    """`charge` stores the reviewers' total cost, and returns what is left of the task's budget.

    `recall` gives a tree's stored pass of QA. Both are needed while a gate runs.
    """
    if not change.gates:
        return GateRun(())
    try:
        fetch_change(workspace, change)
    except (WorkspaceError, OSError) as error:
        return GateRun((could_not_run(change.gates[0], change.commit, error),))
    meter = Meter(change.budget, lambda cost: charge(change.review_cost + (cost.micros or 0)))
    verdicts: list[Verdict] = []
    for name in change.gates:
        if not policy.is_worth_running(name, verdicts):
            break
        run = judge_twice if name in (policy.QA, policy.SEALED) else judge
        just_run = verdicts[-1] if verdicts and verdicts[-1].gate == policy.QA else None
        guard = GuardGate(change.task, just_run, recall)
        gate = guard if name == policy.GUARD else _gate(name, change, meter)
        verdicts.append(run(gate, workspace, change.commit, change.branch))
    return GateRun(tuple(verdicts))


def _gate(name: str, change: Change, meter: Meter) -> Gate:
    settings, task = change.settings, change.task
    if name == policy.QA:
        return QaGate(settings.qa_commands(task.module), [task.check])
    if name == policy.SEALED:
        return QaGate([], name=name, seals=[change.seal] if change.seal else [])
    if name == policy.SECOPS:
        from workshop.gates.secops import SecOpsGate  # slow to import

        return SecOpsGate()
    subject = name.removeprefix(policy.REVIEW)
    return ReviewGate(subject, settings.gates.review[subject], task, meter, change.feedback)


def parent_of(workspace: Workspace, change: Change) -> tuple[str, str]:
    """The commit that the change builds on, and its tree."""
    parent = workspace.clone.parent_of(change.commit)
    return parent, workspace.clone.tree_of(parent)


def with_target_tried(
    workspace: Workspace, change: Change, run: GateRun, parent: str, ruling: Ruling | None
) -> GateRun:
    """QA has failed. Find out whether it does so on the parent too, unless its ruling is known."""
    commands, verdicts = change.settings.qa_commands(change.task.module), list(run.verdicts)
    findings = next(verdict.findings for verdict in verdicts if verdict.gate == policy.QA)
    if ruling is None:
        before = judge_target(workspace, parent, commands)
        verdicts.append(before)
        ruling, findings = before.ruling, before.findings or findings
    if ruling is Ruling.PASSED:
        return GateRun(tuple(verdicts))
    red = red_target(workspace, parent, commands, findings)
    if change.task.check:  # that one is the task's to pass, whatever else is broken
        own = judge(QaGate([], [change.task.check]), workspace, change.commit, change.branch)
        if own.ruling is Ruling.REJECTED:
            note = f"QA is already red on the target ({parent[:12]}), without this change."
            noted = replace(own, findings=f"{own.findings}\n{note}")
            return GateRun(tuple(noted if v.gate == policy.QA else v for v in verdicts))
    return GateRun(tuple(verdicts), red)


def judge_target(workspace: Workspace, tip: str, commands: Sequence[str]) -> Verdict:
    gate = QaGate(commands, name=policy.TARGET)
    return judge_twice(gate, workspace, tip, workspace.settings.merge.into)


def red_target(workspace: Workspace, tip: str, commands: Sequence[str], findings: str) -> RedTarget:
    where = f"{workspace.settings.merge.into} ({tip[:12]})"
    reason = f"QA is already red on {where}: {one_line(gist(findings), 700)}"
    return RedTarget(tip, list(commands), reason)


def prove_on_target(workspace: Workspace) -> QaProbe:
    try:
        tip, branch = workspace.starting_tip()
    except (WorkspaceError, OSError) as error:
        return QaProbe(ProbeResult.UNKNOWN, one_line(str(error), 900))
    return prove_qa_can_fail(workspace, tip, branch)


def fetch_change(workspace: Workspace, change: Change) -> None:
    if change.gate_errors:
        workspace.wait("a gate could not run, and is tried again", change.gate_errors)
    clone = workspace.clone
    workspace.retry_outages(lambda: clone.ensure(change.settings.project.base))
    workspace.retry_outages(lambda: clone.obtain(SavedCommit(change.commit), change.branch))
