"""What the columns of a sheet are called, in spreadsheets and in Jira's and Linear's exports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from lifecycle.errors import BadInput
from lifecycle.text import one_line

# Where a sheet has several names for one field, the first of these wins.
_NAMES = {
    "title": ("title", "summary", "task_title", "task_name", "task", "subject", "name"),
    "id": ("issue_key", "id", "key", "task_id", "identifier", "ticket"),
    "description": ("description", "details", "body", "notes"),
    "acceptance": ("acceptance", "acceptance_criteria"),
    "check": ("check",),
    "command": ("command",),
    "module": ("module",),
    "priority": ("priority",),
    "story": ("story", "epic", "epic_link_summary", "parent_summary", "epic_link", "project"),
    "depends_on": ("depends_on", "dependencies", "blocked_by", "inward_issue_link_blocks"),
    "touches": ("touches",),
    "may_change": ("may_change",),
    "group": ("component", "components", "component_s", "team", "labels"),
    "state": ("status", "state", "status_category", "resolution"),
    "ended": ("done", "completed", "resolved", "canceled", "cancelled", "archived"),
    "kind": ("issue_type", "work_type", "type"),
}
_GATHERED = ("acceptance", "depends_on", "group", "state", "ended", "kind")
"""Fields that are read from all of their columns. Jira repeats a column for each value."""
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names}
_FIELD_OF |= {name.replace("_", ""): field for name, field in _FIELD_OF.items()}
_WORTH_A_TYPO_CHECK = ("description", "acceptance", "command", "module", "priority", "depends_on")


@dataclass(frozen=True)
class Columns:
    of: dict[str, list[int]]
    ignored: list[str]


def fields_named(cells: Sequence[str]) -> set[str]:
    return {_FIELD_OF[name] for name in map(_name, cells) if name in _FIELD_OF}


def columns_of(header: Sequence[str], place: str) -> Columns:
    names = [_name(cell) for cell in header]
    found: dict[str, list[int]] = {}
    for field, known in _NAMES.items():
        by_name = [
            indexes
            for name in known
            if (indexes := [i for i, n in enumerate(names) if n in (name, name.replace("_", ""))])
        ]
        if field in _GATHERED:
            found[field] = [index for indexes in by_name for index in indexes]
        elif by_name and len(by_name[0]) > 1:
            raise BadInput(f"{place}: two columns are called {one_line(header[by_name[0][0]], 60)}")
        else:
            found[field] = by_name[0] if by_name else []
    used = {index for indexes in found.values() for index in indexes}
    ignored = {names[i]: one_line(cell, 40) for i, cell in enumerate(header) if i not in used}
    missing = [field for field in _WORTH_A_TYPO_CHECK if not found[field]]
    for name, written in ignored.items():
        if close := get_close_matches(name, missing, n=1, cutoff=0.8):
            raise BadInput(f"{place}: unknown column {written}; did you mean {close[0]}?")
    return Columns(found, [written for written in ignored.values() if written])


def _name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell[:100].lower())).removeprefix("custom_field_")
