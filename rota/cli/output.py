"""Printing. Whatever users and agents wrote stays text: no escape codes, no markup."""

import sys
import textwrap
from collections.abc import Iterable, Sequence
from datetime import datetime

from lifecycle.text import one_line, plain
from rota.json_form import to_json


def say(text: str = "") -> None:
    print(plain(text))


def complain(text: str) -> None:
    print(plain(text), file=sys.stderr)


def say_step(text: str) -> None:
    """For a person who is watching, and no program."""
    if sys.stderr.isatty():
        complain(f"{text}…")


def say_indented(text: str, depth: int = 4) -> None:
    say(textwrap.indent(text.strip("\n"), " " * depth))


def say_json(value: object, *, indent: int | None = 2) -> None:
    print(to_json(value, indent))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.cells import cell_len

    lines = [header, *([one_line(str(cell or ""), 240) for cell in row] for row in rows)]
    widths = [max(cell_len(line[column]) for line in lines) for column in range(len(header))]
    for line in lines:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        say("  ".join(cells).rstrip())


def clock(moment: datetime) -> str:
    return moment.astimezone().strftime("%H:%M:%S")
