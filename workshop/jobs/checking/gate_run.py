"""Putting a task's commit through the gates that it has yet to pass."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from lifecycle.gates import policy
from lifecycle.gates.qa_probe import ProbeResult, QaProbe
from lifecycle.gates.verdict import GateRun, Ruling, Verdict
from lifecycle.landing.target import RedTarget
from lifecycle.task.change import Change, SavedCommit
from lifecycle.text import one_line, plain
from workshop.coders.meter import Meter
from workshop.errors import WorkspaceError
from workshop.gates import Gate
from workshop.gates.failing import gist
from workshop.gates.guard import GuardGate
from workshop.gates.qa import QaGate
from workshop.gates.review import ReviewGate
from workshop.jobs.checking.qa_probe import prove_qa_can_fail
from workshop.workspace import Workspace

KnownRuling = Callable[[str, str, Sequence[str]], Ruling | None]
"""From a tip of the target, its tree and some commands, to how it fared with them before."""
KnownPass = Callable[[str, Sequence[str]], Verdict | None]
"""From a tree and some commands, to the verdict with which it passed them before."""


def run_gates(
    workspace: Workspace,
    change: Change,
    charge: Callable[[int], int],
    known: KnownRuling,
    passed: KnownPass,
) -> GateRun:
    """`charge` stores the reviewers' total cost, and returns what is left of the task's budget."""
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
        gate = (
            _guard(change, verdicts, passed) if name == policy.GUARD else _gate(name, change, meter)
        )
        verdicts.append(run(gate, workspace, change.commit, change.branch))
    if any(v.gate == policy.QA and v.ruling is Ruling.REJECTED for v in verdicts):
        with suppress(WorkspaceError, OSError):
            return _with_target_tried(workspace, change, verdicts, known)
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
    return ReviewGate(subject, settings.gates.review[subject], task, meter, change.instructions)


def _guard(change: Change, so_far: Sequence[Verdict], passed: KnownPass) -> Gate:
    commands = change.settings.qa_commands(change.task.module)
    return GuardGate(
        change.task,
        just_run=so_far[-1] if so_far and so_far[-1].gate == policy.QA else None,
        recall=lambda tree: passed(tree, commands),
        run_qa=lambda workspace, commit: judge_twice(
            QaGate(commands, name=policy.TARGET), workspace, commit, change.branch
        ),
    )


def _with_target_tried(
    workspace: Workspace, change: Change, verdicts: list[Verdict], known: KnownRuling
) -> GateRun:
    """QA has failed. Find out whether it does so without the change too."""
    clone, commands = workspace.clone, change.settings.qa_commands(change.task.module)
    parent = clone.parent_of(change.commit)
    ruling, findings = known(parent, clone.tree_of(parent), commands), ""
    if ruling is None:
        before = judge_target(workspace, parent, commands)
        verdicts.append(before)
        ruling, findings = before.ruling, before.findings
    if ruling is Ruling.PASSED:
        return GateRun(tuple(verdicts))
    red = red_target(workspace, parent, commands, findings or _of_qa(verdicts).findings)
    if change.task.check:  # that one is the task's to pass, whatever else is broken
        own = judge(QaGate([], [change.task.check]), workspace, change.commit, change.branch)
        if own.ruling is Ruling.REJECTED:
            note = f"QA is already red on the target ({parent[:12]}), without this change."
            noted = replace(own, findings=f"{own.findings}\n{note}")
            return GateRun(tuple(noted if v.gate == policy.QA else v for v in verdicts))
    return GateRun(tuple(verdicts), red)


def _of_qa(verdicts: Sequence[Verdict]) -> Verdict:
    return next(verdict for verdict in verdicts if verdict.gate == policy.QA)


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


def judge(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    try:
        return gate.judge(workspace, commit, branch)
    except (WorkspaceError, OSError) as error:
        return could_not_run(gate.name, commit, error)


def judge_twice(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    """A failure may be a flaky test's, and a second run costs less than a coder's."""
    first = judge(gate, workspace, commit, branch)
    if first.ruling is not Ruling.REJECTED or first.findings.partition("\n")[0].endswith(
        "timed out."
    ):
        return first
    second = judge(gate, workspace, commit, branch)
    if second.ruling is not Ruling.PASSED:
        return first
    findings = f"Flaky: this failed, and then passed on the same tree.\n{first.findings}"
    return replace(second, findings=findings, flaky=True)


def could_not_run(gate: str, commit: str, error: Exception) -> Verdict:
    return Verdict(gate, Ruling.ERROR, commit, findings=plain(f"{gate}: {error}"))
