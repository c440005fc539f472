"""Kiro's `tasks.md`: steps called 1, 1.1 and so on, one after the other or in listed waves."""

import re
from collections.abc import Sequence

from rota.backlogs.links import Kind
from rota.backlogs.plans.plan import Item, Plan, Source, sections
from rota.backlogs.plans.steps import (
    BOX,
    BULLET,
    feature_of,
    number_repeats,
    read_steps,
    with_context,
)
from rota.backlogs.plans.verifying import only_verifies

_STEP = re.compile(
    rf"{BULLET}{BOX}(?P<star>\\?\*(?!\*))?[ \t*~]*+"
    r"(?P<id>\d{1,6}(?:\.\d{1,6})++[a-z]?|\d{1,6}[a-z]?(?=\\?\.))\\?\.?(?P<late_star>\*(?!\*))?"
    r"\**+[ \t]++(?P<title>.*)"
)
_ANY_STEP = re.compile(rf"^{_STEP.pattern}", re.M)
_REQUIREMENTS = re.compile(r"^[ \t]++[-*+] +[_*]Requirements: ", re.I | re.M)
_TITLE = re.compile(r"^# +Implementation Plan\b", re.I | re.M)
_WAVE = re.compile(r'"tasks"\s*:\s*\[([^\[\]{}]*)\]', re.I)
_WRITES_TESTS = re.compile(r"(?:write|add|create) .*\btests?\b", re.I)


def read(source: Source) -> Plan | None:
    path, text = source.path.absolute(), source.text.replace("\xa0", " ")
    is_named_so = ".kiro" in path.parts or (path.name.lower() == "tasks.md" and _TITLE.search(text))
    if not ((is_named_so or _REQUIREMENTS.search(text)) and _ANY_STEP.search(text)):
        return None
    steps, notes = read_steps(source, _STEP)
    if not steps:
        return None
    feature = feature_of(path)
    items = [step.item(step.match["id"], step.match["title"].removesuffix("**")) for step in steps]
    for item, step in zip(items, steps, strict=True):
        item.story = feature or None
        if step.match["star"] or step.match["late_star"]:
            item.held_in = f"{feature}: optional" if feature else "optional"
    families = _families(items)
    notes += number_repeats(items)
    for parent, children in families:
        _nest(parent, children, feature)
    _order([item for item in items if item.kind is not Kind.GROUP], text)
    for item in items:
        item.description = with_context(item, feature and f".kiro/specs/{feature}")
    return Plan("Kiro", items, feature or "kiro", notes)


def _families(items: Sequence[Item]) -> list[tuple[Item, list[Item]]]:
    """Each step with its children. They are known by number, since many are not indented."""
    families: list[tuple[Item, list[Item]]] = [(item, []) for item in items]
    latest: dict[str, list[Item]] = {}
    for item, children in families:
        latest.get(item.id.rpartition(".")[0], []).append(item)
        latest[item.id] = children
    return families


def _nest(parent: Item, children: Sequence[Item], feature: str) -> None:
    # A step with details of its own, and only tests under it, is the work that they test.
    is_work = parent.description and all(
        child.held_in or _WRITES_TESTS.match(child.title) for child in children
    )
    for child in children:
        child.story = f"{feature}: {parent.title}" if feature else parent.title
        child.held_in = child.held_in or parent.held_in
        if not is_work:
            parent.kind, child.parent = Kind.GROUP, parent.id
            if parent.description:
                context = (f"It is part of: {parent.title}", parent.description)
                child.description = sections(("", child.description), context)


def _order(items: Sequence[Item], text: str) -> None:
    """The waves count only if they leave no work out, which they do once a person adds a step."""
    waves = _WAVE.findall(text.partition('"waves"')[2])
    stages = {name: n for n, wave in enumerate(waves) for name in re.findall(r"[\w.]+", wave)}
    work = [item for item in items if item.kind is Kind.TASK and not only_verifies(item.title)]
    in_waves = stages and all(item.id in stages for item in work)
    stage = 0
    for number, item in enumerate(items):
        stage = stages.get(item.id, stage) if in_waves else number
        item.stage = stage
