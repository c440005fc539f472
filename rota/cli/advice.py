"""Printing what needs a person, and the commands to type next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lifecycle.agents.fleet import FleetMode
from lifecycle.task.state import FINAL
from lifecycle.text import clip, counted, one_line
from lifecycle.waiting import advice
from rota import Need, NeedKind, NextStep, Overview, Rota, TaskStatus
from rota.cli.output import say, say_indented

_MOST_OF_A_KIND = 3


def say_needs(status: Overview, *, after_tasks: bool = False) -> None:
    """After a list of the tasks, each with its wait, only the other needs are said, in full."""
    listed = list(_first(status))
    if after_tasks:
        listed = [n for n in listed if not (n.task or n.kind is NeedKind.CANCELLED_DEPENDENCY)]
    if not listed:
        return
    say("\nNeeds you:" if after_tasks else f"\nNeeds you ({status.needs.total}):")
    for need in listed:
        if after_tasks:
            say(f"  {need.summary}")
            if need.cause:
                say_indented(clip(need.cause, 1200), 6)
        else:
            say(f"  {one_line(': '.join(filter(None, [need.summary, need.cause])), 600)}")
    if not after_tasks and (more := status.needs.total - len(listed)):
        say(f"  … and {more} more; `rota status --json` lists them.")


def say_steps(status: Overview, first: Sequence[NextStep] = ()) -> None:
    # A command is given once, for the first of its reasons. Git's are parts of a sequence.
    steps: dict[object, NextStep] = {}
    for step in (*first, *_steps(status)):
        steps.setdefault(step.command if step.command.startswith("rota ") else step, step)
    say_commands(list(steps.values()))


def say_commands(steps: Sequence[NextStep]) -> None:
    if steps:
        width = max(len(step.command) for step in steps)
        say("\nNext:")
        for step in steps:
            say(f"  {step.command:<{width}}  # {step.why}")


def say_how_to_go_on(project: Rota) -> None:
    is_down = project.overview(1).fleet is FleetMode.DOWN
    say(f"\nNext:\n  {'rota run' if is_down else 'rota wait'}  # to see it done")


def _first(status: Overview) -> Iterator[Need]:
    seen = Counter[NeedKind]()
    for need in status.needs.items:
        seen[need.kind] += 1
        if seen[need.kind] <= _MOST_OF_A_KIND:
            yield need


def _steps(status: Overview) -> Iterator[NextStep]:
    for need in _first(status):
        yield from need.steps
    asking = (NeedKind.QUESTION, NeedKind.ALREADY_DONE, NeedKind.DISPUTE)
    asks = any(n.kind in asking for n in status.needs.items)
    if (count := status.counts[TaskStatus.BLOCKED]) > 1 and not asks:
        yield NextStep("rota unblock --all", f"give all {count} another go")
    for agent in status.agents:
        yield from advice.revive(agent)
    if status.fleet is FleetMode.DOWN:
        if any(count for state, count in status.counts.items() if state not in FINAL):
            yield from advice.RUN
    elif not status.lost:
        for hint in status.suggestions:
            ready, free = counted(hint.claimable, "task"), counted(hint.free_agents, "free agent")
            why = f"at least {ready} can start, with {free}"
            yield NextStep(f"rota parallelize {hint.module}", why)
