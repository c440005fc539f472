"""Backlogs in CSV and TSV, as spreadsheets, Jira and Linear save them."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from lifecycle.backlog import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.backlogs.columns import Columns, columns_of, fields_named
from rota.backlogs.entries import MAX_TEXT_BYTES, Entry, Written, split_ids

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 20
_MAX_COLUMNS = 10_000
_FINISHED = {
    *("done", "closed", "resolved", "complete", "completed", "fixed", "merged", "released"),
    *("shipped", "cancelled", "canceled", "duplicate", "rejected", "won't do", "won't fix"),
}
_TICKED = ("yes", "y", "true", "1", "x", "done", "100%", "✓", "✔", "☑", "✅")
_UNTICKED = ("no", "n", "false", "0", "-", "n/a", "☐")
_BULLET = re.compile(r"^[-*•] +(\[[ xX]\] +)?")

Row = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    cells: list[str]


def read_sheet(text: str, file: str) -> Written:
    if not text.strip():
        raise BadInput(f"{file}: the file is empty; a sheet has a header, then a row a task")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES + 1))
    header = _find_header(text, file)
    columns = columns_of(header.cells, f"{file}:{header.line}")
    entries: list[Entry] = []
    above: list[str] = []
    for line, cells in _rows(text, header.separator, file):
        place = f"{file}:{line}"
        if line < header.line:
            above.append(str(line))
        elif cells != header.cells:  # exports that were joined repeat it
            if len(entries) == MAX_TASKS:
                raise BadInput(f"{place}: more than {MAX_TASKS:,} tasks")
            if len(cells) > len(header.cells):
                raise BadInput(
                    f"{place}: {len(cells)} cells under a header of {len(header.cells)}; "
                    f'name every column, and put "quotes" around text with {header.separator!r}'
                )
            entries.append(_entry(place, cells, columns))
    notes = [f"Skipped what is above the header (line {', '.join(above)})."] if above else []
    if ignored := columns.ignored:
        notes.append(f"Ignored columns: {one_line(', '.join(ignored), 300)}.")
    return Written(entries, notes=notes)


def _find_header(text: str, file: str) -> _Header:
    """Of the first rows, split each possible way, the one that names the most fields."""
    best, most, fault = None, 0, None
    for separator in _SEPARATORS:
        try:
            for line, cells in islice(_rows(text, separator, file), _HEADER_WITHIN):
                named = fields_named(cells[:_MAX_COLUMNS])
                if "title" in named and len(named) > most:
                    best, most = _Header(separator, line, cells), len(named)
        except BadInput as error:
            fault = fault or error
    if best is None:
        raise fault or BadInput(
            f"{file}: none of the first {_HEADER_WITHIN} rows is a header with a column called "
            "title (or summary, task or name)"
        )
    if len(best.cells) > _MAX_COLUMNS:
        raise BadInput(f"{file}:{best.line}: more than {_MAX_COLUMNS:,} columns")
    return best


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


def _entry(place: str, cells: list[str], columns: Columns) -> Entry:
    def under(field: str) -> list[str]:
        return [cells[i] for i in columns.of[field] if i < len(cells) and cells[i]]

    single = ("id", "title", "description", "check", "command", "module", "priority", "story")
    values: dict[str, object] = {field: "".join(under(field)) for field in single}
    values["depends_on"] = [name for cell in under("depends_on") for name in split_ids(cell)]
    values |= {field: under(field) for field in ("touches", "may_change")}
    values["acceptance"] = [
        _BULLET.sub("", line.strip()) for cell in under("acceptance") for line in cell.split("\n")
    ]
    done = (
        any(state.lower().replace("\u2019", "'") in _FINISHED for state in under("state"))
        or any(_is_ticked(mark, place) for mark in under("ended"))
        or any(kind.lower() == "epic" for kind in under("kind"))
    )
    if not (values["title"] or done):
        row = one_line(", ".join(filter(None, cells)), 60)
        raise BadInput(f"{place}: the task has no title; if this row is no task, remove it: {row}")
    groups = [group for cell in under("group") for group in split_ids(cell)]
    return Entry(place, values, done, groups)


def _is_ticked(mark: str, place: str) -> bool:
    """A cell under Done, Completed or the like: a tick, or the date on which it happened."""
    if mark.lower() in _TICKED or sum(map(str.isdigit, mark)) >= 4:
        return True
    if mark.lower() in _UNTICKED or mark.endswith("%"):
        return False
    raise BadInput(f"{place}: is it done? Write yes, no or a date, not {one_line(mark, 40)}")
