"""Commands that decide about tasks and steer agents."""

from typing import Annotated

from typer import Argument, Option

from lifecycle.agents.fleet import FleetMode
from lifecycle.task.state import Approval
from lifecycle.waiting.wait import WaitKind
from rota import BadInput, Refused, Rota
from rota.cli.advice import say_how_to_go_on
from rota.cli.names import Agent, Task, task_ids
from rota.cli.output import say


def unblock(
    task: Annotated[str | None, Argument(help="A task's id.", autocompletion=task_ids)] = None,
    hint: Annotated[str, Option("--message", "-m", help="A hint for the coder.")] = "",
    every: Annotated[bool, Option("--all", help="Unblock all that await no answer.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Start again, without the work so far.")] = False,
) -> None:
    """Give a blocked task another go, from the work that it has so far.

    Example: rota unblock login -m "The form is in web/forms.py"
    """
    if every == (task is not None):
        raise BadInput("name one task, or give --all")
    outcomes: dict[str, str | None]
    with Rota() as project:
        if task is None:
            outcomes = project.unblock_all(hint, fresh=fresh)
        else:
            project.unblock(task, hint, fresh=fresh)
            outcomes = {task: None}
        waits = {name: project.show(name).wait for name, refusal in outcomes.items() if refusal}
    unblocked = [name for name, refusal in outcomes.items() if refusal is None]
    say(f"Unblocked {', '.join(unblocked)}." if unblocked else "Nothing was unblocked.")
    for name, wait in waits.items():
        if wait and wait.kind is not WaitKind.BLOCKED:  # leaving a question alone is no failure
            say(outcomes.pop(name) or "")
    if refusals := [refusal for refusal in outcomes.values() if refusal]:
        raise Refused("\n".join(refusals))


def answer(task: Task, text: Annotated[str, Argument(help="Your answer.")]) -> None:
    """Answer a coder's question, and let the task go on from the work that it has.

    Example: rota answer login "Use the existing session store"
    """
    with Rota() as project:
        project.answer(task, text)
        say(f"{task} goes on.")
        say_how_to_go_on(project)


def cancel(task: Task) -> None:
    """End a task for good. A coder that is working on it stops at once.

    Example: rota cancel login
    """
    with Rota() as project:
        project.cancel(task)
    say(f"Cancelled {task}.")


def approve(
    task: Task,
    commit: Annotated[str | None, Option(help="Only if this is still its commit.")] = None,
) -> None:
    """Let a task that waits for approval be pushed or merged.

    For a task whose coder disputes the examiner's tests, this sides with the coder.

    Example: rota approve login
    """
    with Rota() as project:
        if (approval := project.approve(task, commit)) is Approval.DISPUTE:
            say(f"{task} goes on without the examiner's tests.")
            say_how_to_go_on(project)
        else:
            say(f"Approved the {approval} of {task}.")


def deny(
    task: Task, why: Annotated[str, Option("--message", "-m", help="The reason.")] = ""
) -> None:
    """Block a task that waits for approval. After an unblock, its coder reads the reason.

    Example: rota deny login -m "Use the existing session store"
    """
    with Rota() as project:
        project.deny(task, why)
    say(f"Denied {task}; it is blocked.")


def rearm(agent: Agent) -> None:
    """Let an agent take tasks again, after too many blocked tasks in a row stopped it.

    Example: rota rearm dev-web
    """
    with Rota() as project:
        project.rearm(agent)
    say(f"Rearmed {agent}.")


def parallelize(module: Annotated[str, Argument(help="A module's name, such as main.")]) -> None:
    """Add an agent to a module, with the same limits as its first agent.

    Example: rota parallelize web
    """
    with Rota() as project:
        say(f"Added {project.parallelize(module)}.{_if_down(project)}")


def start(agent: Agent) -> None:
    """Put a paused, stopped or crashed agent back to work.

    Example: rota start dev-web
    """
    with Rota() as project:
        project.start(agent)
        say(f"{agent} is on duty.{_if_down(project)}")


def stop(agent: Agent) -> None:
    """Stop one agent. Edits that it was making are saved.

    Example: rota stop dev-web-2
    """
    with Rota() as project:
        project.stop(agent)
    say(f"{agent} is told to stop.")


def set_(
    key: Annotated[str, Argument(help="A limit, such as limits.task_budget_usd.")],
    value: Annotated[str, Argument(help="Its new value.")],
) -> None:
    """Change a limit for every agent, also while they run.

    Example: rota set limits.max_consecutive_blocked 5
    """
    with Rota() as project:
        project.set(key, value)
    say(f"{key} is now {value}.")


def _if_down(project: Rota) -> str:
    found = project.overview(1)
    is_down = found.lost or found.fleet is FleetMode.DOWN
    return " The fleet is down, so nothing runs until `rota up`." if is_down else ""
