"""Commands that look. They need only the database."""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated

from typer import Option

from lifecycle.text import counted, first_ten, one_line
from lifecycle.views.tasks import RunningStep
from lifecycle.waiting.advice import to_type
from lifecycle.wording import duration, money, tally
from rota import (
    AgentView,
    Event,
    NextStep,
    Overview,
    Rota,
    RotaError,
    TaskDetail,
    TaskStatus,
    TaskView,
)
from rota.cli.advice import say_needs, say_steps
from rota.cli.history import say_history
from rota.cli.names import Task
from rota.cli.output import clock, complain, say, say_indented, say_json, say_table

AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Follow = Annotated[bool, Option("--follow", "-f", help="Keep printing as more comes.")]

_MOST_TASKS = 50
_URGENCY = (
    TaskStatus.BLOCKED,
    TaskStatus.IN_PROGRESS,
    TaskStatus.IN_REVIEW,
    TaskStatus.PASSED,
    TaskStatus.TODO,
    TaskStatus.MERGED,
    TaskStatus.CANCELLED,
)


def status(
    as_json: AsJson = False,
    every: Annotated[bool, Option("--all", help=f"List more than {_MOST_TASKS} tasks.")] = False,
) -> None:
    """Show the agents, the tasks, and what each waits for.

    Example: rota status --json
    """
    with Rota() as project:
        found = project.status() if as_json or every else project.overview(_MOST_TASKS, fresh=True)
    if as_json:
        say_json(found)
    else:
        _say_status(found, every)


def show(task: Task, as_json: AsJson = False) -> None:
    """Show one task: its evidence, its history and its diff.

    Example: rota show login
    """
    with Rota() as project:
        detail = project.show(task)
        try:
            diff = project.diff(task, marked=sys.stdout.isatty() and not as_json)
        except RotaError as error:
            complain(f"warning: {error}")
            diff = ""
    if as_json:
        say_json({**vars(detail), "diff": diff})
    else:
        _say_task(detail)
        if diff:
            say(f"\n{diff.rstrip()}")


def logs(task: Task, follow: Follow = False) -> None:
    """Print what the coder printed in each attempt at a task.

    Example: rota logs login -f
    """
    with Rota() as project:
        for piece in project.logs(task, follow=follow):
            print(piece, end="", flush=True)


def events(as_json: AsJson = False, follow: Follow = False) -> None:
    """Print the event log, oldest first.

    Example: rota events -f
    """
    with Rota() as project:
        for event in project.events(follow=follow):
            if as_json:
                say_json(event, indent=None)
            else:
                say(_event_line(event))


def activity(agent: AgentView) -> str:
    until = f" (next try at {clock(agent.waiting_until)})" if agent.waiting_until else ""
    return f"{agent.waiting}{until}" if agent.waiting else ""


def doing(step: RunningStep | None) -> str:
    if step is None:
        return ""
    seconds = max((datetime.now(UTC) - step.since).total_seconds(), 0)
    return f"{step.name}, for {duration(seconds)}"


def _say_status(found: Overview, every: bool) -> None:
    fleet = "lost" if found.lost else found.fleet
    say(f"{found.project}: the fleet is {fleet}. {tally(found)}")
    if to_ship := (found.unshipped or found.unshipped_commits) and found.target != found.base:
        amounts = {"task": found.unshipped, "other commit": found.unshipped_commits}
        landed = " and ".join(counted(n, what) for what, n in amounts.items() if n)
        say(f"{landed} landed, and not yet shipped to {found.base}.")
    if found.reading.headline:
        names = first_ten([each.task for each in found.reading.items])
        say(found.reading.headline + (f": {names}. `rota report` says why." if names else "."))
    if found.stale:
        say(found.stale)
    if found.agents:
        say()
        say_table(["AGENT", "STATUS", "TASK", "BREAKER", "NODE", ""], map(_agent_row, found.agents))
    for down in found.coders_down:
        say(f"{down.coder} is passed over until {down.until.astimezone():%a %H:%M}: {down.cause}")
    for service in found.services:
        if service.waiting and not service.needs_person:
            say(f"{service.name} waits: {service.waiting}")
    if found.tasks:
        say()
        listed = sorted(found.tasks, key=lambda task: _URGENCY.index(task.status))
        _say_tasks(listed if every else listed[:_MOST_TASKS], sum(found.counts.values()))
    say_needs(found)
    say_steps(found, [NextStep("rota ship", f"to take it into {found.base}")] if to_ship else [])


def _agent_row(agent: AgentView) -> list[object]:
    breaker = f"{agent.consecutive_blocked}/{agent.limits.max_consecutive_blocked}"
    return [agent.name, agent.status, agent.task, breaker, agent.node, activity(agent)]


def _cause(reason: str | None) -> str:
    if not reason:
        return ""
    from workshop.gates.failing import in_one_line  # slow to import

    return in_one_line(reason, 120)


def _say_tasks(listed: Sequence[TaskView], total: int) -> None:
    say_table(
        ["TASK", "MODULE", "STATUS", "COST", "TITLE", ""],
        (
            [
                task.id,
                task.module,
                task.status,
                money(task.spent_usd, incomplete=task.cost_unknown),
                one_line(task.title, 50),
                _cause(task.reason) or one_line(task.waiting or doing(task.step), 120),
            ]
            for task in listed
        ),
    )
    if total > len(listed):
        say(f"… and {total - len(listed)} more; --all lists them.")


def _say_task(task: TaskDetail) -> None:
    say(f"{task.id}: {task.title}")
    pull = task.pull_request
    facts = {
        "status": f"{task.status} ({task.origin})" if task.origin else task.status,
        "waiting": task.waiting,
        "step": doing(task.step),
        "module": task.module,
        "agent": task.agent,
        "story": task.story,
        "proposed by": task.proposed_by,
        "follow-ups": ", ".join(task.follow_ups),
        "reverts": task.reverts,
        "revert": task.reverted_by,
        "revises": task.revises,
        "revised by": ", ".join(task.revised_by),
        "depends on": ", ".join(task.depends_on),
        "check": task.spec and task.spec.check,
        "touches": task.spec and ", ".join(task.spec.touches),
        "may change": task.spec and ", ".join(task.spec.may_change),
        "branch": task.branch,
        "commit": task.commit or (task.status is TaskStatus.MERGED and "none: marked as done"),
        "shipped": task.shipped and "yes, the base holds it",
        "pull request": pull and pull.url and f"{pull.url}, {pull.state}",
        "corrections": task.corrections_made,
        "conflicts": task.conflicts,
        "cost": money(task.spent_usd, incomplete=task.cost_unknown),
    }
    for name, value in facts.items():
        if value:
            say(f"  {name + ':':<14}{value}")
    sections = {
        "Description": task.spec and task.spec.description,
        "Acceptance": task.spec and "\n".join(f"- {item}" for item in task.spec.acceptance),
        "Blocked because": task.reason,
        "Evidence": task.evidence and "\n".join(replace(task.evidence, summary="").lines()),
    }
    if task.wait:
        steps = (s for s in task.wait.steps if s.command != to_type("rota", "show", task.id))
        sections["Next"] = "\n".join(f"{step.command}  # {step.why}" for step in steps)
    for heading, text in sections.items():
        if text:
            say(f"\n{heading}:")
            say_indented(text)
    say_history(task)


def _event_line(event: Event) -> str:
    data = " ".join(f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in event.data.items())
    about = " ".join(filter(None, [event.task, event.agent]))
    when = event.at.astimezone().strftime("%Y-%m-%d %H:%M:%S")
    return f"{when}  {event.type:<23} {one_line(f'{about} by {event.actor} {data}', 200)}"
