"""Commands for the days after a run: changing tasks, taking them out, and starting again."""

import sys
from typing import Annotated

from typer import Option, confirm

from lifecycle.text import counted, first_ten
from lifecycle.waiting.advice import to_type
from rota import Refused, Rota, TaskStatus
from rota.cli.advice import say_how_to_go_on
from rota.cli.names import Task
from rota.cli.output import say


def done(
    task: Task, why: Annotated[str, Option("--message", "-m", help="The reason.")] = ""
) -> None:
    """Say that a task is done, so that those which depend on it go on.

    Example: rota done login -m "Fixed by hand"
    """
    with Rota() as project:
        project.done(task, why)
    say(f"{task} counts as merged.")


def edit(
    task: Task,
    title: Annotated[str | None, Option(help="A new title.")] = None,
    description: Annotated[str | None, Option(help="What the coder needs to know.")] = None,
    priority: Annotated[int | None, Option(help="Higher goes first.")] = None,
    module: Annotated[str | None, Option(help="Move it to this module.")] = None,
    check: Annotated[str | None, Option(help="A command that this task must pass too.")] = None,
    after: Annotated[list[str] | None, Option(help="Add a task that must merge first.")] = None,
    not_after: Annotated[list[str] | None, Option(help="Drop such a dependency.")] = None,
) -> None:
    """Change a task that has not ended. A running attempt goes on; the next reads the new text.

    Example: rota edit login --module web --after schema
    """
    with Rota() as project:
        project.edit(
            task,
            title=title,
            description=description,
            priority=priority,
            module=module,
            check=check,
            after=after or (),
            not_after=not_after or (),
        )
        say(f"Edited {task}.")
        if project.show(task).status is TaskStatus.BLOCKED:
            say(f"\nNext:\n  {to_type('rota', 'unblock', task)}  # it is still blocked")


def revise(
    task: Task, text: Annotated[str, Option("--message", "-m", help="What should change.")]
) -> None:
    """Ask for a change to a task's work. For a merged task, this adds a new task.

    Example: rota revise login -m "Lock the account after five tries"
    """
    with Rota() as project:
        name = project.revise(task, text)
        say(
            f"{task} goes back to its coder."
            if name == task
            else f"Added {name}, to follow {task}."
        )
        say_how_to_go_on(project)


def revert(task: Task) -> None:
    """Take a merged task out of the target, through the gates and with no coder.

    Example: rota revert login
    """
    with Rota() as project:
        made = project.revert(task)
        say(f"Added {made.task}. Once it has merged, {task} counts as cancelled.")
        if made.built_on:
            say(f"Built on {task}, and not reverted: {first_ten(made.built_on)}")
        say_how_to_go_on(project)


def rebase() -> None:
    """Start the target again from the base, and land again what the base does not hold yet.

    Example: rota rebase
    """
    with Rota() as project:
        asked = project.rebase()
        say(f"The target starts again, and up to {counted(asked.tasks, 'task')} will land again.")
        say(f"The old target will be kept as {asked.kept_as}.")
        say("If the base was rewritten, that branch goes once it holds no other work of yours.")
        if asked.given_up:
            say(f"With it go these commits, which the base gave up: {first_ten(asked.given_up)}.")
            keep = to_type("git", "branch", "kept", asked.given_up[0][:12])
            say(f"To keep one and those before it, give it a branch now: {keep}")
        if asked.carried:
            say(f"These commits are no task's, and are carried over: {first_ten(asked.carried)}.")
        if asked.left_behind:
            say("These can't be carried over, and stay there. To keep one, cherry-pick it:")
        for line in asked.left_behind:
            say(f"  {to_type('git', 'cherry-pick', line[:12])}  #{line[12:]}")
        say_how_to_go_on(project)


def forget(yes: Annotated[bool, Option("--yes", help="Don't ask.")] = False) -> None:
    """Remove this project's tasks, history, clone and logs from Rota. Its branches stay.

    Example: rota forget --yes
    """
    with Rota() as project:
        tasks = counted(sum(project.overview(1).counts.values()), "task")
        what = f"{project.name}, with its {tasks} and its files in {project.state_folder}"
        if not (yes or (sys.stdin.isatty() and confirm(f"Forget {what}?"))):
            raise Refused(f"nothing was removed; with --yes, this forgets {what}")
        kept = project.forget()
    say(f"Forgot {what}.")
    if kept:
        say(f"Work that no branch holds is kept in {kept}. Delete that if you don't need it.")
