"""Printing a task's history: what was asked, what was submitted, and what was said in reply."""

from lifecycle.gates.policy import GUARD, PROOF
from lifecycle.gates.verdict import Ruling
from lifecycle.task.evidence import size_of
from lifecycle.views.tasks import AttemptView, Entry, TaskDetail
from lifecycle.wording import money
from rota.cli.output import clock, say, say_indented

_TITLES = {
    "change": "Submitted",
    "request": "Changes requested",
    "hint": "Unblocked",
    "denial": "Denied",
    "approval": "Approved",
    "done": "Marked as done",
    "comment": "Comment, not yet sent,",
    "finding": "Findings to fix,",
}


def say_history(task: TaskDetail) -> None:
    """Words that `rota show` has printed already, or that an entry has, are left out."""
    first, *later = (entry for entry in task.history if entry.kind == "asked")
    steps: list[Entry | AttemptView] = [e for e in task.history if not _is_a_coders(e)]
    steps += task.attempts
    say("\nHistory:")
    for step in sorted(steps, key=lambda s: s.at if isinstance(s, Entry) else s.started_at):
        if isinstance(step, AttemptView):
            _say_attempt(task, step)
            continue
        title = "Reworded" if step in later else _TITLES.get(step.kind, step.kind.capitalize())
        follow_up = f"; {step.task} is to make them" if step.task else ""
        say(f"  {title} by {step.author} at {clock(step.at)}{follow_up}")
        if step.text and step.text not in (task.reason or "") and (later or step is not first):
            say_indented(step.text, 6)


def _is_a_coders(entry: Entry) -> bool:
    return entry.kind == "change" and entry.attempt is not None


def _say_attempt(task: TaskDetail, attempt: AttemptView) -> None:
    cost = money(attempt.cost_usd or 0, incomplete=attempt.cost_usd is None or attempt.cost_partial)
    if attempt.review_cost_usd:
        cost += f", and {money(attempt.review_cost_usd)} for reviews"
    coder = f" with {attempt.coder}" if attempt.coder else ""
    who = f"{attempt.agent}{coder} at {clock(attempt.started_at)}"
    say(f"  Attempt {attempt.number}, by {who}: {attempt.outcome or 'running'}; cost {cost}")
    said = "\n".join(
        [task.reason or "", *(e.text for e in task.history if e.attempt == attempt.number)]
    )
    if attempt.summary not in said:
        say_indented(attempt.summary, 6)
    for change in task.history:
        if _is_a_coders(change) and change.attempt == attempt.number:
            say(f"    Submitted {(change.commit or '')[:12]}: {size_of(change.files)}")
            if change.text:
                say_indented(change.text, 6)
            if change.asked and task.evidence and change.commit == task.evidence.commit:
                say("    It was coded from earlier words:")
                say_indented(change.asked, 6)
    is_in_evidence = task.evidence and task.evidence.commit == attempt.commit
    for call in () if is_in_evidence else attempt.denied:
        say(f"    denied: {call}")
    for verdict in task.verdicts:
        if verdict.attempt == attempt.number:
            is_pass = verdict.ruling is Ruling.PASSED
            flagged = verdict.gate in (GUARD, PROOF) and is_pass and verdict.findings
            ruling = "has findings" if flagged else verdict.ruling
            say(f"    {verdict.gate}: {ruling} ({verdict.commit[:12]})")
            if verdict.findings not in said and not (flagged and is_in_evidence):
                say_indented(verdict.findings, 6)
