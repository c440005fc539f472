"""The `rota` command."""

import os
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from lifecycle.errors import RotaError
from rota.cli import (
    autostart,
    backlog,
    board,
    changes,
    decisions,
    fleet,
    inspect,
    plan,
    setup,
    ship,
)
from rota.cli.output import complain, say

_PANELS: dict[str, tuple[Callable[..., None], ...]] = {
    "Get started": (setup.demo, setup.init, setup.doctor, board.notify),
    "Run": (fleet.run, fleet.up, fleet.down, fleet.wait, ship.ship, autostart.autostart),
    "Fill the backlog": (plan.plan, backlog.import_, backlog.add, backlog.promote),
    "Look": (
        inspect.status,
        inspect.show,
        inspect.logs,
        inspect.events,
        board.board,
        board.report,
        board.mcp,
    ),
    "Decide": (
        decisions.answer,
        decisions.unblock,
        decisions.cancel,
        decisions.approve,
        decisions.deny,
    ),
    "Change your mind": (
        changes.edit,
        changes.revise,
        changes.done,
        changes.revert,
        changes.rebase,
        changes.forget,
    ),
    "Steer agents": (
        decisions.rearm,
        decisions.parallelize,
        decisions.start,
        decisions.stop,
        decisions.set_,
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
