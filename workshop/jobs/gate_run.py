"""Putting a task's commit through its gates."""

from collections.abc import Callable

from lifecycle.text import plain
from lifecycle.work import Change, Ruling, Verdict, Work
from workshop.coders.meter import Meter
from workshop.errors import WorkspaceError
from workshop.gates import Candidate, Gate
from workshop.gates.qa import QaGate
from workshop.gates.review import ReviewGate
from workshop.workspace import Bench


def review(bench: Bench, change: Change, charge: Callable[[int], int]) -> list[Verdict]:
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
        fetch_change(bench, change)
    except (WorkspaceError, OSError) as error:
        return [could_not_run(gates[0].name, change.commit, error)]
    candidate = Candidate(change.commit, change.branch)
    verdicts = [judge(gate, bench, candidate) for gate in gates]
    if settings.gates.review and all(verdict.ruling is Ruling.PASSED for verdict in verdicts):
        verdicts += [judge(gate, bench, candidate) for gate in _reviewers(change, charge)]
    return verdicts


def _reviewers(change: Change, charge: Callable[[int], int]) -> list[Gate]:
    meter = Meter(change.budget, lambda cost: charge(change.review_cost + (cost.micros or 0)))
    reviews = change.settings.gates.review
    return [ReviewGate(name, settings, change.task, meter) for name, settings in reviews.items()]


def fetch_change(bench: Bench, change: Change) -> None:
    if change.gate_errors:
        bench.wait("a gate could not run, and is tried again", change.gate_errors)
    bench.patiently(lambda: bench.clone.ensure(change.settings.project.base))
    bench.patiently(lambda: bench.clone.obtain(Work(change.commit), change.branch))


def judge(gate: Gate, bench: Bench, candidate: Candidate) -> Verdict:
    try:
        return gate.judge(bench, candidate)
    except (WorkspaceError, OSError) as error:
        return could_not_run(gate.name, candidate.commit, error)


def could_not_run(gate: str, commit: str, error: Exception) -> Verdict:
    return Verdict(gate, Ruling.ERROR, commit, findings=plain(f"{gate}: {error}"))
