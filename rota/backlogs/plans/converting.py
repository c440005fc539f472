"""From a plan of any tool to entries: what is work, under which ids, and in what order."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from lifecycle.backlog.graph import MAX_TASKS, Label
from lifecycle.errors import BadInput
from lifecycle.text import counted, first_ten, one_line
from lifecycle.waiting.advice import to_type
from rota.backlogs import statuses
from rota.backlogs.entries import MAX_TITLE, Entry, Written, story_named
from rota.backlogs.links import Kind, Node, dependencies, without_missing
from rota.backlogs.meanings import Meanings, as_options
from rota.backlogs.plans.naming import ids_for
from rota.backlogs.plans.plan import Item, Plan, sections
from rota.backlogs.plans.verifying import only_verifies
from rota.backlogs.priorities import Priorities


def to_written(plan: Plan, stored: Mapping[str, Label], meanings: Meanings) -> Written:
    if len(plan.items) > MAX_TASKS:
        raise BadInput(f"{plan.items[MAX_TASKS].place}: more than {MAX_TASKS:,} tasks")
    plan = replace(plan, items=_distinct(_settled(plan.items, meanings)))
    ids, prefix = ids_for(plan, stored)
    items, missing = _renamed(plan, ids, prefix, stored)
    checks = {
        item.id: item
        for item, written in zip(items, plan.items, strict=True)
        if item.kind is Kind.TASK and item.id not in stored
        if not meanings.of_value(written.id) and only_verifies(item.title)
        if plan.only is None
    }
    needs = dependencies(_nodes(items, checks, stored), stored, tasks_hold_children=True)
    parents = {item.parent for item in items}
    empty = [i.id for i in items if i.kind is Kind.GROUP and i.id not in parents and not plan.only]
    items = [item for item in items if item.id not in checks]
    if plan.only:
        only = ids[plan.only]
        met = [item for item in items if item.kind is not Kind.TASK]
        items = [i for i in items if i.id == only] + [i for i in met if i.id in needs.get(only, ())]
    held = {_story(i): False for i in items if i.kind is Kind.TASK and i.held_in}
    priorities = Priorities(meanings)
    entries = [_entry(item, needs.get(item.id, []), missing, priorities) for item in items]
    notes = [*plan.notes, *priorities.notes()]
    if prefix:
        notes.append(f"Another plan here has ids like this one's, so these start with {prefix}")
    if empty:
        notes.append(f"Left out, as epics with no tasks under them: {first_ten(empty)}.")
    notes += _about_checks(list(checks.values()), prefix)
    notes += [f"Held back until you run `{to_type('rota', 'promote', story)}`." for story in held]
    return Written(entries, held, notes, plan.format)


def _settled(items: Sequence[Item], meanings: Meanings) -> list[Item]:
    """With each status read, and with what `--map` says of single items."""
    unknown: dict[str, str] = {}
    settled = []
    for item in items:
        if not item.id:
            raise BadInput(f"{item.place}: the task has no id")
        if said := meanings.of_value(item.id):
            kind = {"open": Kind.TASK, "done": Kind.FINISHED, "epic": Kind.GROUP}[said]
            item = replace(item, kind=kind, held_in=None, is_cancelled=False)
        elif finished := statuses.is_finished(item.status, meanings):
            is_cancelled = statuses.is_cancelled(item.status, meanings)
            item = replace(item, kind=Kind.FINISHED, is_cancelled=is_cancelled)
        elif finished is None and item.kind is Kind.TASK:
            unknown.setdefault(item.status, item.place)
        settled.append(item)
    if unknown:
        raise statuses.refusal(unknown)
    return settled


def _distinct(items: Sequence[Item]) -> list[Item]:
    """Tools reuse the id of a finished item. Two open ones can't be told apart."""
    kept: dict[str, Item] = {}
    for item in items:
        other = kept.setdefault(item.id, item)
        if other is not item and item.kind is not Kind.FINISHED:
            if other.kind is not Kind.FINISHED:
                raise BadInput(f"{item.place}: duplicate id {item.id}, as at {other.place}")
            kept[item.id] = item
    return [item for item in items if kept[item.id] is item]


def _renamed(
    plan: Plan, ids: Mapping[str, str], prefix: str, stored: Collection[str]
) -> tuple[list[Item], set[str]]:
    """Also the dependencies that lead nowhere."""
    known = {name.lower(): name for name in stored}
    known |= {(prefix + written).lower(): name for written, name in ids.items()}
    renamed, missing = [], set[str]()
    for item in plan.items:
        found = {prefix + name: known.get((prefix + name).lower()) for name in item.after}
        after = [name for name in found.values() if name and name != ids[item.id]]
        if item.kind is not Kind.FINISHED:
            absent = [name for name, known_as in found.items() if not known_as]
            after += absent
            missing.update(absent)
        renamed.append(
            replace(item, id=ids[item.id], after=after, parent=ids.get(item.parent or ""))
        )
    return renamed, missing


def _nodes(
    items: Sequence[Item], checks: Collection[str], stored: Collection[str]
) -> dict[str, Node]:
    nodes = {
        i.id: Node(Kind.GROUP if i.id in checks else i.kind, i.after, i.parent, bool(i.held_in))
        for i in items
    }
    staged = sorted((i for i in items if i.stage is not None), key=lambda item: item.stage or 0)
    last_open: list[str] = []
    start = "\nstart"  # no id holds a line break
    nodes[start] = Node(Kind.GROUP)
    for stage, group in groupby(staged, lambda item: item.stage):
        members = list(group)
        tasks = [item.id for item in members if nodes[item.id].kind is Kind.TASK]
        nodes |= {name: replace(nodes[name], after=[start]) for name in tasks}
        required = [name for name in tasks if not nodes[name].is_held]
        ticked = [i.id for i in members if i.kind is Kind.FINISHED and i.id in stored]
        # A stage with nothing left to do hands on the one before it.
        if required or ticked:
            last_open, start = required or last_open, f"\nafter {stage}"
            nodes[start] = Node(Kind.GROUP, [*last_open, *ticked])
    return nodes


def _story(item: Item) -> str:
    return story_named(item.held_in or item.story or "")


def _entry(
    item: Item, needs: Sequence[str], missing: Collection[str], priorities: Priorities
) -> Entry:
    title = one_line(item.title, MAX_TITLE)
    if item.kind is not Kind.TASK:
        cancelled = statuses.CANCELLED if item.is_cancelled else ""
        hold = statuses.PARENT if item.kind is Kind.GROUP else cancelled
        return Entry(item.place, {"id": item.id, "title": title}, done=True, hold=hold)
    whole_title = item.title if len(item.title) > MAX_TITLE else ""
    needed, hold = without_missing(needs, missing)
    values = {
        "id": item.id,
        "title": title,
        "description": sections(("", whole_title), ("", item.description)),
        "acceptance": list(item.acceptance),
        "priority": priorities.read(item.priority),
        "story": _story(item),
        "depends_on": needed,
    }
    return Entry(item.place, values, groups=item.labels, hold=hold)


def _about_checks(checks: Sequence[Item], prefix: str) -> list[str]:
    if not checks:
        return []
    option = as_options([checks[0].id.removeprefix(prefix)], "open")
    lines = [f"  {item.id.removeprefix(prefix)}: {one_line(item.title, 90)}" for item in checks]
    start = f"Left out {counted(len(checks), 'step')} with no file to change. To keep one: {option}"
    return ["\n".join([start, *lines])]
