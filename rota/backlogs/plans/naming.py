"""Ids for a plan's tasks. Every feature has a T001, and a project can have only one."""

import re
from collections.abc import Mapping
from itertools import chain, count

from slugify import slugify

from lifecycle.backlog.graph import Label, id_from_title
from rota.backlogs.plans.plan import Item, Plan


def ids_for(plan: Plan, stored: Mapping[str, Label]) -> tuple[dict[str, str], str]:
    """Each item's id in Rota, and the prefix that they were given."""
    prefix = _prefix(plan, stored) if plan.name and stored else ""
    ids = {item.id: prefix + item.id for item in plan.items}
    for item in plan.items if stored else ():
        # A step that was once imported as a line of a plain checklist is still that task.
        if item.line and (derived := id_from_title(item.line)) in stored:
            ids[item.id] = derived
    return ids, prefix


def _prefix(plan: Plan, stored: Mapping[str, Label]) -> str:
    """The first under which this plan was imported, or no plan was."""
    name = slugify(plan.name, max_length=40) or slugify(plan.format)
    taken = set(map(_shape, stored))

    def fits(prefix: str) -> bool:
        shared = [item for item in plan.items if prefix + item.id in stored]
        if 2 * sum(_is_same(plan, item, stored[prefix + item.id]) for item in shared) > len(shared):
            return True
        # Not the ids but their shape: a plan's finished T001 is never stored, and still its own.
        return not any(_shape(prefix + item.id) in taken for item in plan.items)

    return next(filter(fits, chain(["", f"{name}-"], (f"{name}-{n}-" for n in count(2)))))


def _shape(name: str) -> str:
    return re.sub(r"(?<![\d.])[\d.]++$", "#", name)


def _is_same(plan: Plan, item: Item, label: Label) -> bool:
    """A task that was retitled is known by its story, if that is named after the plan."""
    story = (item.story or "").lower()
    if story.startswith(plan.name.lower()) and story == (label.story or "").lower():
        return True
    return item.title.lower().split() == label.title.lower().split()
