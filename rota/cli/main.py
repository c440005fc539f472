"""The `rota` command."""

import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from lifecycle.errors import RotaError
from rota.cli import (
    deciding,
    filling,
    looking,
    planning,
    revising,
    running,
    shipping,
    showing,
    starting,
)
from rota.cli.output import complain, say

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Get started": (starting.demo, starting.init, starting.doctor, showing.notify),
    "Run": (running.run, running.up, running.down, running.wait, shipping.ship),
    "Fill the backlog": (planning.plan, filling.import_, filling.add, filling.promote),
    "Look": (
        looking.status,
        looking.show,
        looking.logs,
        looking.events,
        showing.board,
        showing.report,
        showing.mcp,
    ),
    "Decide": (deciding.answer, deciding.unblock, deciding.cancel, deciding.approve, deciding.deny),
    "Change your mind": (
        revising.edit,
        revising.revise,
        revising.done,
        revising.revert,
        revising.rebase,
        revising.forget,
    ),
    "Steer agents": (
        deciding.rearm,
        deciding.parallelize,
        deciding.start,
        deciding.stop,
        deciding.set_,
    ),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        say(f"rota {version('rota')}")
        raise typer.Exit


def _rota(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """A fleet of coding agents that works through a backlog unattended."""


def build() -> typer.Typer:
    app = typer.Typer(
        callback=_rota,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for panel, commands in _PANELS.items():
        for command in commands:
            app.command(command.__name__.rstrip("_"), rich_help_panel=panel)(command)
    return app


def _interrupt(*_: object) -> None:
    """Only the first signal interrupts: the clean-up that follows must not be cut short."""
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: os.write(2, b"Still stopping; one moment.\n"))
    raise KeyboardInterrupt


_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main() -> None:
    for number in _ENDING_SIGNALS:
        if signal.getsignal(number) is not signal.SIG_IGN or number is signal.SIGINT:
            signal.signal(number, _interrupt)
    sys.stdout.reconfigure(errors="replace", line_buffering=True)  # type: ignore[union-attr]
    try:
        build()()
    except RotaError as error:
        complain(f"error: {error}")
        sys.exit(error.exit_code)
