"""The links between a tracker's rows: who blocks whom, and whose sub-task a row is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from lifecycle.backlog.graph import Label
from lifecycle.task.spec import TaskSpec
from rota.backlogs.entries import Entry, split_ids
from rota.backlogs.identity import derived_ids
from rota.backlogs.links import Kind, Node, dependencies, without_missing


@dataclass(frozen=True)
class LinkedRow:
    entry: Entry
    kind: Kind
    number: str
    """Jira's second id, by which a sub-task names its parent."""
    depends_on: Sequence[str]
    """Ids, all of which must exist."""
    blocked_by: Sequence[str]
    """Cells of a tracker's, which may name what is not in the export. So are the next two."""
    blocks: Sequence[str]
    parent: Sequence[str]


def linked(rows: Sequence[LinkedRow], stored: Mapping[str, Label]) -> list[Entry]:
    """The entries with their dependencies."""
    rows = _once_each(rows)
    if not any(row.blocked_by or row.blocks or row.parent for row in rows):
        return [row.entry for row in rows]
    ids = _ids(rows, stored)
    titles = [str(row.entry.values["title"]) for row in rows]
    known = {name: name for name in stored} | dict(zip(titles[::-1], ids[::-1], strict=True))
    known |= {row.number: name for row, name in zip(rows, ids, strict=True)}
    known |= {name: name for name in ids}

    def named(cells: Sequence[str]) -> list[str]:
        """Asana links by title, and a title may hold a comma."""
        return [name for cell in cells for name in ([cell] if cell in known else split_ids(cell))]

    after: defaultdict[str, list[str]] = defaultdict(list)
    parents: dict[str, str | None] = {}
    missing, above = set[str](), dict[str, str]()
    for row, name, title in zip(rows, ids, titles, strict=True):
        blockers = named(row.blocked_by)
        after[name] += [*row.depends_on, *(known.get(n, n) for n in blockers)]
        missing.update(n for n in blockers if n not in known)
        for other in filter(None, map(known.get, named(row.blocks))):
            after[other].append(name)
        # Of several rows with the parent's title, it is the nearest above.
        parents[name] = next(filter(None, (above.get(n) or known.get(n) for n in row.parent)), None)
        above[title] = name
    nodes = {
        name: Node(row.kind, () if row.kind is Kind.FINISHED else after[name], parents[name])
        for row, name in zip(rows, ids, strict=True)
    }
    needs = dependencies(nodes, stored, tasks_hold_children=False)
    entries = []
    for row, name in zip(rows, ids, strict=True):
        needed, hold = without_missing(needs.get(name, ()), missing)
        values = {**row.entry.values, "id": name, "depends_on": needed}
        hold = ", ".join(filter(None, [row.entry.hold, hold]))
        entries.append(replace(row.entry, values=values, hold=hold))
    return entries


def _once_each(rows: Sequence[LinkedRow]) -> list[LinkedRow]:
    """Joined exports repeat a task that is in several projects. A finished copy wins."""
    kept: dict[object, LinkedRow] = {}
    for index, row in enumerate(rows):
        values = row.entry.values
        key = (values["id"], values["title"], values["description"]) if values["id"] else index
        if key not in kept or row.kind is Kind.FINISHED:
            kept[key] = row
    return list(kept.values())


def _ids(rows: Sequence[LinkedRow], stored: Mapping[str, Label]) -> list[str]:
    specs = [
        TaskSpec(str(values["id"]), str(values["title"]), "", story=str(values["story"]) or None)
        for values in (row.entry.values for row in rows)
    ]
    derived = derived_ids(specs, stored, {n for n, row in enumerate(rows) if row.entry.done})
    return [derived.get(index, spec.id) for index, spec in enumerate(specs)]
