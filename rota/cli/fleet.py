"""Commands that start, await and stop the fleet."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from lifecycle.agents.fleet import FleetMode
from lifecycle.text import counted
from rota import Rota, Started, Status
from rota.cli.backlog import say_imported
from rota.cli.output import complain, say, say_step
from rota.cli.summary import say_summary

MaxBlocked = Annotated[int | None, Option(help="Blocked tasks in a row that stop an agent.")]
MaxCorrections = Annotated[int | None, Option(help="Times that the gates may send a task back.")]
TaskBudget = Annotated[float | None, Option(help="The most that one task may cost.")]

_INTERRUPTED = 130


def run(
    backlog: Annotated[Path | None, Argument(help="A backlog to import first.")] = None,
    max_consecutive_blocked: MaxBlocked = None,
    max_gate_corrections: MaxCorrections = None,
    task_budget_usd: TaskBudget = None,
) -> None:
    """Work through the backlog until nothing can move, then summarise.

    Example: rota run backlog.yaml
    """
    limits = _given(max_consecutive_blocked, max_gate_corrections, task_budget_usd)
    with Rota() as project:
        status = run_with_progress(project, backlog, limits)
    _conclude(status)


def up(
    max_consecutive_blocked: MaxBlocked = None,
    max_gate_corrections: MaxCorrections = None,
    task_budget_usd: TaskBudget = None,
    if_lost: Annotated[
        bool, Option("--if-lost", help="Not if it was shut down. For use after a reboot.")
    ] = False,
) -> None:
    """Start the fleet in the background, with the settings now in rota.toml. Safe to repeat.

    Example: rota up --max-consecutive-blocked 5
    """
    limits = _given(max_consecutive_blocked, max_gate_corrections, task_budget_usd)
    with Rota() as project:
        if if_lost and project.overview(1).fleet is not FleetMode.UP:
            say(f"{project.name} was not up, so it is not started.")
            return
        started = project.up(on_progress=say_step, **limits)
        ready = [agent.name for agent in project.status().agents if agent.on_duty]
    say(f"{project.name} is up, with {counted(len(ready), 'agent')}: {', '.join(ready)}")
    _say_started(started)


def down(
    finish: Annotated[bool, Option("--finish", help="First finish the tasks in hand.")] = False,
) -> None:
    """Shut the fleet down. Edits in progress are saved.

    Example: rota down --finish
    """
    with Rota() as project:
        project.down(finish=finish)
    say(f"{project.name} is down.")


def wait(
    timeout: Annotated[float | None, Option(min=0, help="Give up after these seconds.")] = None,
) -> None:
    """Return when nothing can move without a person.

    Example: rota wait --timeout 3600
    """
    with Rota() as project:
        status = project.wait(timeout)
    if status.moving:
        complain(f"Still working after {timeout:g} s." if timeout is not None else "Work resumed.")
    _conclude(status)


def run_with_progress(project: Rota, backlog: Path | None, limits: dict[str, object]) -> Status:
    from rota.cli.progress import progress_of  # Rich is slow to import

    project.check(**limits)
    if backlog:
        say_imported(project.import_backlog(backlog))
    before = project.overview(1)
    if before.fleet is FleetMode.DOWN or before.lost:
        say("Starting the fleet. Ctrl-C stops it, and saves the work in hand.")
    else:
        say("The fleet is up already. Ctrl-C leaves it running.")
    try:
        with progress_of(project) as progress:
            return project.run(
                None,
                on_progress=say_step,
                on_start=_say_started,
                on_change=progress.update,
                **limits,
            )
    except KeyboardInterrupt:
        say_summary(project.status())
        raise Exit(_INTERRUPTED) from None


def _given(blocked: int | None, corrections: int | None, usd: float | None) -> dict[str, object]:
    flags = {
        "max_consecutive_blocked": blocked,
        "max_gate_corrections": corrections,
        "task_budget_usd": usd,
    }
    return {key: value for key, value in flags.items() if value is not None}


def _say_started(started: Started) -> None:
    if started.dashboard:
        say(f"Ray dashboard: {started.dashboard} (for its token: {started.token_command})")
    for warning in started.warnings:
        complain(f"warning: {warning}")


def _conclude(status: Status) -> None:
    say_summary(status)
    if not status.finished:
        raise Exit(1)
