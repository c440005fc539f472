"""Putting a task's commit through its gates."""

from collections.abc import Callable

from lifecycle.text import plain
from lifecycle.work import Change, Ruling, SavedCommit, Verdict
from workshop.coders.meter import Meter
from workshop.errors import WorkspaceError
from workshop.gates import Gate
from workshop.gates.qa import QaGate
from workshop.gates.review import ReviewGate
from workshop.workspace import Workspace


def review(workspace: Workspace, change: Change, charge: Callable[[int], int]) -> list[Verdict]:
    """Every free gate runs, so that one correction can answer all the findings.

    Reviewers cost money, and read only what those have passed. `charge` stores their total cost,
    and returns what is left of the task's budget.
    """
    settings, task = change.settings, change.task
    gates: list[Gate] = [QaGate(settings.qa_commands(task.module), [task.check])]
    if settings.gates.secops.enabled:
        from workshop.gates.secops import SecOpsGate  # slow to import

        gates.insert(0, SecOpsGate())
    try:
        fetch_change(workspace, change)
    except (WorkspaceError, OSError) as error:
        return [could_not_run(gates[0].name, change.commit, error)]
    commit, branch = change.commit, change.branch
    verdicts = [judge(gate, workspace, commit, branch) for gate in gates]
    if settings.gates.review and all(verdict.ruling is Ruling.PASSED for verdict in verdicts):
        verdicts += [judge(gate, workspace, commit, branch) for gate in _reviewers(change, charge)]
    return verdicts


def _reviewers(change: Change, charge: Callable[[int], int]) -> list[Gate]:
    meter = Meter(change.budget, lambda cost: charge(change.review_cost + (cost.micros or 0)))
    reviews = change.settings.gates.review
    return [ReviewGate(name, settings, change.task, meter) for name, settings in reviews.items()]


def fetch_change(workspace: Workspace, change: Change) -> None:
    if change.gate_errors:
        workspace.wait("a gate could not run, and is tried again", change.gate_errors)
    workspace.retry_outages(lambda: workspace.clone.ensure(change.settings.project.base))
    workspace.retry_outages(
        lambda: workspace.clone.obtain(SavedCommit(change.commit), change.branch)
    )


def judge(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    try:
        return gate.judge(workspace, commit, branch)
    except (WorkspaceError, OSError) as error:
        return could_not_run(gate.name, commit, error)


def could_not_run(gate: str, commit: str, error: Exception) -> Verdict:
    return Verdict(gate, Ruling.ERROR, commit, findings=plain(f"{gate}: {error}"))
