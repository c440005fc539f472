"""The command that turns a goal into a backlog."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from lifecycle.text import counted
from lifecycle.waiting.advice import to_type
from lifecycle.wording import money
from rota import Rota
from rota.cli.order import say_order
from rota.cli.output import complain, say


def plan(
    goal: Annotated[str, Argument(help="What you want, in your own words.")],
    existing: Annotated[
        Path | None, Option("--from", help="A backlog, to which it adds what is missing.")
    ] = None,
    output: Annotated[Path, Option("--output", "-o", help="A new file.")] = Path("plan.yaml"),
    budget_usd: Annotated[
        float | None, Option(help="The most that it may cost. Default: one task's budget.")
    ] = None,
) -> None:
    """Have the coder read the repository and write a backlog. Nothing is imported.

    Example: rota plan "Let customers pay with gift cards"
    """
    with Rota() as project:
        made = project.plan(
            goal, existing=existing, output=output, budget_usd=budget_usd, on_progress=complain
        )
    cost = money(made.cost_usd, incomplete=made.cost_unknown)
    if made.file is None:
        say(f"The coder found nothing missing, so no file was written. Cost: {cost}.")
        return
    say_order(made.order)
    say(f"\nWrote {made.file}, with {counted(len(made.added), 'new task')}. Cost: {cost}.")
    say(f"\nNext:\n  {to_type('rota', 'run', made.file)}  # once you have read it")
