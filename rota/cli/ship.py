"""The command that brings what has landed to the base."""

from typing import Annotated

from typer import Option

from lifecycle.text import counted, first_ten
from lifecycle.waiting.advice import in_folder
from rota import NextStep, Rota, Shipment
from rota.cli.advice import say_commands
from rota.cli.output import say, say_json, say_step
from rota.cli.reading_list import say_reading_list


def ship(
    dry_run: Annotated[bool, Option("--dry-run", help="Only say what would be shipped.")] = False,
    json: Annotated[bool, Option("--json", help="As one JSON object.")] = False,
) -> None:
    """Bring what has landed to your own branch, the base.

    On GitHub or Gitea, it opens or updates one pull request, with the report as its text.
    With plain git, it prints the commands to type. Either way, only if the merge passes QA.

    Example: rota ship
    """
    with Rota() as project:
        shipment = project.ship(dry_run=dry_run, on_step=say_step)
    if json:
        say_json(shipment)
    elif shipment.commit is None:
        say(f"Nothing to ship: {shipment.base} holds all that has landed.")
        _warn(shipment)
    else:
        _say(shipment)


def _say(shipment: Shipment) -> None:
    if shipment.reading.headline:
        say_reading_list(shipment.reading)
        say()
    tasks, base = shipment.tasks, shipment.base
    named = f": {first_ten(tasks)}" if tasks else ""
    say(f"{shipment.target} has {counted(len(tasks), 'task')} that {base} lacks{named}")
    if others := shipment.other_commits:
        say(f"It also has {counted(len(others), 'commit')} of no task: {first_ten(others)}")
    _warn(shipment)
    for other in shipment.ship_first:
        say(f"Ship {other.project} first: {other.reason}")
    if shipment.problem:
        say(f"It can't be shipped: {shipment.problem}")
    if shipment.url:
        say(f"{'Opened' if shipment.opened else 'Updated'} {shipment.url}")
        say(f"Merge or squash it there. The fleet then goes on from {base}.")
    elif not shipment.steps:
        say(f"`rota ship` would open or update a pull request into {base}: {shipment.title}")
    before = (in_folder(e.folder, NextStep("rota ship", "first")) for e in shipment.ship_first)
    say_commands([*before, *shipment.steps])


def _warn(shipment: Shipment) -> None:
    for warning in shipment.warnings:
        say(f"Warning: {warning}")
