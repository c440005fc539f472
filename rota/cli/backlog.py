"""Commands that fill the backlog."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lifecycle.errors import BadInput
from lifecycle.text import counted, first_ten
from rota import Imported, Rota
from rota.cli.order import say_order
from rota.cli.output import say


def import_(
    file: Annotated[
        Path | None,
        Argument(help="A Markdown checklist, a sheet, YAML, JSON or another tool's plan."),
    ] = None,
    label: Annotated[
        list[str] | None, Option(help="Take the forge's open issues with this label.")
    ] = None,
    accept: Annotated[
        list[str] | None, Option(help="Take an edited issue, by the mark that was shown with it.")
    ] = None,
    module: Annotated[str | None, Option(help="The module for tasks that name none.")] = None,
    mapping: Annotated[
        list[str] | None,
        Option("--map", help="What a header or a status means, as in Resumen=title or Listo=done."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
) -> None:
    """Add a file's new tasks, and update those that have not started.

    Example: rota import TODO.md --dry-run
    """
    if bool(file) == bool(label):
        raise BadInput("name either a file, or a --label of the forge's issues")
    if mapping and not file:
        raise BadInput("--map is for a file, not for the forge's issues")
    if accept and file:
        raise BadInput("--accept is for the forge's issues, not for a file")
    with Rota() as project:
        if file:
            meanings = [*(mapping or ()), *([f"*={module}"] if module else ())]
            result = project.import_backlog(file, dry_run=dry_run, mapping=meanings)
        else:
            result = project.import_issues(
                *label or (), module=module, accept=accept or (), dry_run=dry_run
            )
    if dry_run:
        for verb, names in (("add", result.added), ("update", result.updated)):
            for name in names:
                say(f"{verb:<7}{name}")
    say_imported(result, "Would add" if dry_run else "Added")
    say_order(result.order)


def add(
    title: Annotated[str, Argument(help="What to do, in one line.")],
    id: Annotated[str | None, Option(help="Default: derived from the title.")] = None,
    module: Annotated[str | None, Option(help="Needed if there are several.")] = None,
    after: Annotated[list[str] | None, Option(help="A task that must merge first.")] = None,
    description: Annotated[str, Option(help="What the coder needs to know.")] = "",
    check: Annotated[str, Option(help="A command that this task must pass too.")] = "",
    command: Annotated[str, Option(help="In place of coder.command.")] = "",
    priority: Annotated[int, Option(help="Higher goes first.")] = 0,
    story: Annotated[str | None, Option(help="The story that it belongs to.")] = None,
) -> None:
    """Add one task, and print its id.

    Example: rota add "Add the login form" --module web --after schema
    """
    with Rota() as project:
        added = project.add(
            title,
            id=id,
            module=module,
            depends_on=after or (),
            description=description,
            check=check,
            command=command,
            priority=priority,
            story=story,
        )
    say(added)


def promote(story: Annotated[str, Argument(help="A story's id.")]) -> None:
    """Release a story, a group of tasks that was held back, so that they can start.

    Example: rota promote accounts
    """
    with Rota() as project:
        project.promote(story)
    say(f"Story {story} is ready.")


def say_imported(result: Imported, verb: str = "Added") -> None:
    if result.format:
        say(f"Read as a plan from {result.format}.")
    added = counted(len(result.added), "task")
    say(f"{verb} {added}; {len(result.updated)} updated, {len(result.unchanged)} unchanged.")
    if result.started:
        names = first_ten(result.started)
        say(f"Left as they were, because work on them has begun or ended: {names}")
    for note in result.notes:
        say(note)
