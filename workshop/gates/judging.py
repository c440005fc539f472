"""Asking a gate for its verdict, which it gives even if it could not run."""

from dataclasses import replace

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.text import plain
from workshop.errors import WorkspaceError
from workshop.gates import Gate
from workshop.workspace import Workspace


def judge(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    try:
        return gate.judge(workspace, commit, branch)
    except (WorkspaceError, OSError) as error:
        return could_not_run(gate.name, commit, error)


def judge_twice(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    """A failure may be a flaky test's, and a second run costs less than a coder's."""
    first = judge(gate, workspace, commit, branch)
    if first.ruling is not Ruling.REJECTED or first.timed_out:
        return first
    second = judge(gate, workspace, commit, branch)
    if second.ruling is not Ruling.PASSED:
        return first
    findings = f"Flaky: this failed, and then passed on the same tree.\n{first.findings}"
    return replace(second, findings=findings, flaky=True)


def could_not_run(gate: str, commit: str, error: Exception) -> Verdict:
    return Verdict(gate, Ruling.ERROR, commit, findings=plain(f"{gate}: {error}"))
