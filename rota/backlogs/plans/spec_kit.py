"""Spec Kit's `tasks.md`: steps called T001 and so on, in phases, with [P] on parallel ones."""

import re

from lifecycle.text import first_ten
from rota.backlogs.plans.plan import Plan, Source
from rota.backlogs.plans.steps import (
    BOX,
    BULLET,
    Step,
    feature_of,
    number_repeats,
    read_steps,
    with_context,
)

_ID = r"T\d{3,6}(?:[a-z]|\.\d+|-[a-z0-9]{1,4}(?=[ :*]))?"
_TAG = r"\[(?:P|US\d+)\]"
_STEP = re.compile(
    rf"(?:{BULLET}{BOX}|#{{2,6}} )[ \t*~`]*+(?:{_TAG} *+)*+"
    rf"\[?(?P<id>{_ID})\b[\]*`:.]*+(?P<title>.*)",
    re.I,
)
_ANY_STEP = re.compile(rf"^{_STEP.pattern}", re.I | re.M)
_SIGNATURE = re.compile(r"^# +Tasks:|^#{2,3} +Phase \d|\bT\d{3}\W{1,4}(?:P|US\d+)\]", re.I | re.M)


def read(source: Source) -> Plan | None:
    folder, text = feature_of(source.path), source.text.replace("\xa0", " ")
    if not (_ANY_STEP.search(text) and (folder or _SIGNATURE.search(text))):
        return None
    outline = read_steps(source, _STEP)
    steps, notes = outline.steps, outline.notes
    if not steps:
        return None
    name = folder or re.sub(r"(?i)^tasks\b:? *", "", steps[0].headings.get(1, ""))
    steps, recalled = _without_recaps(steps)
    if recalled:
        notes.append(f"Listed again outside the phases, and read once: {first_ten(recalled)}.")
    items = []
    stage, section, together = 0, -1, set[str]()
    for step in steps:
        title = re.sub(rf"(?i) ?{_TAG}", "", step.match["title"].strip()).lstrip(" -:")
        item = step.item(step.match["id"].upper(), title)
        is_parallel = "[P]" in step.match.string.upper()
        named = re.findall(_ID, f"{title}\n{step.text}".upper(), re.I)
        # A step that names one beside it, as in "depends on T012", is taken to need it.
        if not (is_parallel and together and step.section == section) or together & {*named}:
            stage, section, together = stage + 1, step.section, set()
        if is_parallel:
            together.add(item.id)
        item.stage = stage
        item.story = ": ".join(filter(None, [name, step.part])) if name else None
        item.description = with_context(item, step, folder and f"specs/{folder}")
        items.append(item)
    return Plan("Spec Kit", items, name or "spec-kit", [*notes, *number_repeats(items)])


def _without_recaps(steps: list[Step]) -> tuple[list[Step], list[str]]:
    """A closing section, such as one on the smallest useful scope, may list steps again."""
    first: dict[str, Step] = {}
    kept, recalled = [], []
    for step in steps:
        name = step.match["id"].upper()
        is_elsewhere = first.setdefault(name, step).section != step.section
        if is_elsewhere and not re.match(r"(?i)\W*phase \w", step.part):
            recalled.append(name)
        else:
            kept.append(step)
    return kept, recalled
