"""What the columns of a sheet are called, in spreadsheets and in trackers' exports."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.backlogs.meanings import Meanings, as_options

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
    "depends_on": ("depends_on", "dependencies", "blocked_by"),
    "blocked_by": ("inward_issue_link_blocks", "blocked_by_dependencies"),
    "blocks": ("outward_issue_link_blocks", "blocking_dependencies", "blocks", "blocking"),
    "parent": ("parent", "parent_key", "parent_id", "parent_issue", "parent_task", "epic_link"),
    "issue_id": ("issue_id",),
    "touches": ("touches",),
    "may_change": ("may_change",),
    "labels": ("component", "components", "component_s", "team", "labels", "tags"),
    "status": ("status", "state", "status_category", "resolution"),
    "section": ("section_column",),
    "done": ("done", "completed", "completed_at", "resolved"),
    "cancelled": ("canceled", "cancelled", "archived"),
    "type": ("issue_type", "work_type", "type"),
}
_GATHERED = (
    *("acceptance", "depends_on", "blocked_by", "blocks", "parent"),
    *("labels", "status", "done", "cancelled", "type"),
)
"""Fields that are read from all of their columns. Jira repeats a column for each value."""
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names}
_FIELD_OF |= {name.replace("_", ""): field for name, field in _FIELD_OF.items()}
_WORTH_A_TYPO_CHECK = ("description", "acceptance", "command", "module", "priority", "depends_on")


@dataclass(frozen=True)
class Columns:
    of: dict[str, list[int]]
    ignored: list[str]


def fields_named(cells: Sequence[str], meanings: Meanings) -> set[str]:
    fields = (meanings.of_column(cell) or _FIELD_OF.get(_name(cell)) for cell in cells)
    return {field for field in fields if field}


def columns_of(header: Sequence[str], place: str, meanings: Meanings) -> Columns:
    mapped = [meanings.of_column(cell) for cell in header]
    names = ["" if field else _name(cell) for cell, field in zip(header, mapped, strict=True)]
    found: dict[str, list[int]] = {}
    for field, known in _NAMES.items():
        by_name = [[i for i, meaning in enumerate(mapped) if meaning == field]]
        by_name += [
            [i for i, n in enumerate(names) if n in (name, name.replace("_", ""))] for name in known
        ]
        if field in _GATHERED:
            found[field] = [index for indexes in by_name for index in indexes]
            continue
        best = next(filter(None, by_name), [])
        # Jira lets a team add a field of its own under the name of one that is built in.
        found[field] = [i for i in best if not _is_custom(header[i])] or best[:1]
        if len(found[field]) > 1:
            cause = f"mean {field}" if mapped[best[0]] else f"are called {header[best[0]]}"
            raise BadInput(f"{place}: two columns {one_line(cause, 80)}")
    used = {index for indexes in found.values() for index in indexes}
    used |= {index for index, field in enumerate(mapped) if field}
    ignored = {names[i]: one_line(cell, 40) for i, cell in enumerate(header) if i not in used}
    missing = [field for field in _WORTH_A_TYPO_CHECK if not found[field]]
    for name, written in ignored.items():
        if not _is_custom(written) and (close := get_close_matches(name, missing, 1, cutoff=0.8)):
            options = " or ".join(as_options([written], field) for field in (close[0], "ignore"))
            cause = f"unknown column {written}; did you mean {close[0]}?"
            raise BadInput(f"{place}: {cause} Rename it, or give `rota import` {options}")
    return Columns(found, [written for written in ignored.values() if written])


def _is_custom(cell: str) -> bool:
    return cell.lower().startswith("custom field")


def _name(cell: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", cell[:100].lower())).removeprefix("custom_field_")
