"""Backlogs in CSV and TSV, as spreadsheets, Jira, Linear and Asana save them."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from lifecycle.backlog.graph import MAX_TASKS, Label
from lifecycle.errors import BadInput
from lifecycle.text import first_ten, one_line
from rota.backlogs.columns import columns_of, fields_named
from rota.backlogs.entries import MAX_TEXT_BYTES, Written
from rota.backlogs.meanings import Meanings
from rota.backlogs.sheet_links import linked
from rota.backlogs.sheet_rows import RowReader

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_MAX_COLUMNS = 10_000
_FENCED = re.compile(r"(\s*+(`{3,}+|~{3,}+)[^\n]*+\n)(?P<sheet>.*\n)[ \t]*+\2\s*+", re.S)
_TOTAL = re.compile(r"(?:grand |sub-?)?(?:totals?|sum):?(?: +\d[\d.,]*(?: \w+)?)?", re.I)
_AMOUNT = re.compile(r"\W*+\d[\d\W]*+\w{0,6}")

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    cells: list[str]


def read_sheet(text: str, file: str, stored: Mapping[str, Label], meanings: Meanings) -> Written:
    if fenced := _FENCED.fullmatch(text):  # as copied from a chat. The lines keep their numbers
        text = "\n" * fenced[1].count("\n") + fenced["sheet"]
    if not text.strip():
        raise BadInput(f"{file}: the file is empty; a sheet has a header, then a row a task")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES + 1))
    header = _find_header(text, file, meanings)
    columns = columns_of(header.cells, f"{file}:{header.line}", meanings)
    body: list[tuple[str, list[str]]] = []
    above: list[str] = []
    totals: list[int] = []
    for line, cells in _rows(text, header.separator, file):
        place = f"{file}:{line}"
        if line < header.line:
            above.append(str(line))
        elif _is_total(cells):
            totals.append(line)
        elif cells != header.cells:  # exports that were joined repeat it
            if len(body) == MAX_TASKS:
                raise BadInput(f"{place}: more than {MAX_TASKS:,} tasks")
            if len(cells) > len(header.cells):
                raise BadInput(
                    f"{place}: {len(cells)} cells under a header of {len(header.cells)}; "
                    f'name every column, and put "quotes" around text with {header.separator!r}'
                )
            body.append((place, cells))
    notes = [f"Skipped what is above the header (line {', '.join(above)})."] if above else []
    if totals:
        notes.append(f"Skipped as a total, and no task (line {first_ten(totals)}).")
    if ignored := columns.ignored:
        notes.append(f"Ignored columns: {one_line(', '.join(ignored), 300)}.")
    reader = RowReader(columns, meanings)
    rows = [reader.read(place, cells) for place, cells in body]
    notes += reader.conclude()
    has_id = [bool(row.entry.values["id"]) for row in rows]
    if len(rows) > 1 and all(has_id[:-1]) and not (has_id[-1] or rows[-1].entry.done):
        notes.append(f"{body[-1][0]}: only this last row has no id. If it is a total, remove it.")
    return Written(linked(rows, stored), notes=notes)


def _is_total(cells: list[str]) -> bool:
    """The word, and nothing but amounts beside it."""
    first, *rest = filter(None, cells)
    return bool(_TOTAL.fullmatch(first)) and all(_AMOUNT.fullmatch(cell) for cell in rest)


def _find_header(text: str, file: str, meanings: Meanings) -> _Header:
    """Of the first rows, split each possible way, the one that names the most fields."""
    best, most, fault = None, 0, None
    widest: list[str] = []
    for separator in _SEPARATORS:
        try:
            for line, cells in islice(_rows(text, separator, file), _HEADER_WITHIN):
                named = fields_named(cells[:_MAX_COLUMNS], meanings)
                widest = max(widest, cells, key=len)
                if "title" in named and len(named) > most:
                    best, most = _Header(separator, line, cells), len(named)
        except BadInput as error:
            fault = fault or error
    if best is None:
        raise fault if fault and len(widest) < 2 else _no_header(file, widest)
    if len(best.cells) > _MAX_COLUMNS:
        raise BadInput(f"{file}:{best.line}: more than {_MAX_COLUMNS:,} columns")
    return best


def _no_header(file: str, likeliest: list[str]) -> BadInput:
    meanings = ("title", "id", "status", "description", "priority")
    return BadInput(
        f"{file}: none of the first {_HEADER_WITHIN} rows is a header with a column called "
        f"title (or summary, task or name). Its columns seem to be: "
        f"{one_line(', '.join(likeliest), 600)}. Tell `rota import` what they mean, with a "
        "column's name in place of each COLUMN: "
        + " ".join(f"--map 'COLUMN={meaning}'" for meaning in meanings)
    )


def _rows(text: str, separator: str, file: str) -> Iterator[Row]:
    """Without empty rows, the empty cells that end a row, and spaces around cells."""
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip().replace("\xa0", " ") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = 'a quote is never closed, or has text after it; write a quote in a cell as ""'
        if "field limit" in str(error):
            cause = "a cell is longer than 1 MiB, or its quote is never closed"
        raise BadInput(f"{file}:{line}: {cause}") from None


def _lines(text: str) -> Iterator[str]:
    """Lazily, so that trying a separator on a large file costs only the rows that are read."""
    return (found[0] for found in re.finditer(r".*\n|.+", text))
