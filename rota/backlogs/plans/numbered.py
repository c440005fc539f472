"""Plans whose steps are called 1, 1.1 and so on, and run in turn: Kiro's, OpenSpec's and others.

A step is a numbered box, or a heading such as "Task 1" with all that stands under it.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from rota.backlogs.checklist import sets_fields
from rota.backlogs.links import Kind
from rota.backlogs.plans.plan import Item, Plan, Source, sections
from rota.backlogs.plans.steps import (
    BOX,
    BULLET,
    Outline,
    Step,
    feature_of,
    number_repeats,
    read_steps,
    with_context,
)
from rota.backlogs.plans.verifying import only_verifies

_NUMBERED_BOX = re.compile(
    rf"{BULLET}{BOX}(?P<star>\\?\*(?!\*))?[ \t*~]*+"
    r"(?P<id>\d{1,6}(?:\.\d{1,6})++[a-z]?|\d{1,6}[a-z]?(?=\\?\.))\\?\.?(?P<late_star>\*(?!\*))?"
    r"\**+[ \t]++(?P<title>.*)",
    re.I,
)
_TASK_HEADING = re.compile(
    rf" {{0,3}}#{{1,6}}[ \t]++(?:(?:- )?{BOX})?[^\w\n]*+task[ \t]++#?"
    r"(?P<id>[a-z]?\d{1,6}(?:\.\d{1,6})*+[a-z]?)\b[ \t*:.)\u2013\u2014\uff1a-]*+(?P<title>.*)",
    re.I,
)
_REQUIREMENTS = re.compile(r"^[ \t]++[-*+] +[_*]Requirements: ", re.I | re.M)
_TITLE = re.compile(r"^# +Implementation Plan\b", re.I | re.M)
_OPENSPEC = re.compile(r"/(openspec/changes/.+)/[^/]+$")
_WAVE = re.compile(r'"tasks"\s*:\s*\[([^\[\]{}]*)\]', re.I)
_WRITES_TESTS = re.compile(r"(?:write|add|create) .*\btests?\b", re.I)


def read(source: Source) -> Plan | None:
    path, text = source.path.absolute(), source.text.replace("\xa0", " ")
    tool, feature, folder = _origin(path, text)
    if not (outline := _outline(source, text, is_known=bool(tool))):
        return None
    # Kiro groups its steps by their numbers. A heading over all the steps groups nothing.
    has_parts = tool != "Kiro" and len({step.part for step in outline.steps}) > 1
    items = [_item(step, feature, step.part if has_parts else "") for step in outline.steps]
    families = _families(items)
    notes = [*outline.notes, *number_repeats(items)]
    for parent, children in families:
        _nest(parent, children, feature)
    _order([item for item in items if item.kind is not Kind.GROUP], text)
    for item, step in zip(items, outline.steps, strict=True):
        item.description = with_context(item, step, folder)
    return Plan(tool or "numbered steps", items, feature or tool.lower() or path.stem, notes)


def _origin(path: Path, text: str) -> tuple[str, str, str]:
    """The tool that wrote it, the feature's name, and the folder with its other documents."""
    if found := _OPENSPEC.search(path.as_posix()):
        return "OpenSpec", path.parent.name, found[1]
    is_named_so = ".kiro" in path.parts or (path.name.lower() == "tasks.md" and _TITLE.search(text))
    if is_named_so or _REQUIREMENTS.search(text):
        feature = feature_of(path)
        return "Kiro", feature, feature and f".kiro/specs/{feature}"
    return "", "", ""


def _outline(source: Source, text: str, *, is_known: bool) -> Outline | None:
    """None for a checklist: one that sets Rota's fields, or in which little has a number."""
    patterns = [_NUMBERED_BOX, _TASK_HEADING] if is_known else [_TASK_HEADING, _NUMBERED_BOX]
    for pattern in patterns:
        if re.search(f"^{pattern.pattern}", text, re.I | re.M) and (
            is_known or not sets_fields(text)
        ):
            outline = read_steps(source, pattern)
            if outline.steps and (is_known or outline.is_mostly_steps):
                return outline
    return None


def _item(step: Step, feature: str, part: str) -> Item:
    name, said = step.match["id"], step.match.groupdict()
    item = step.item(name, said["title"].rstrip().removesuffix("**") or f"Task {name}")
    item.story = ": ".join(filter(None, [feature, part])) or None
    if said.get("star") or said.get("late_star"):
        item.held_in = f"{feature}: optional" if feature else "optional"
    return item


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
