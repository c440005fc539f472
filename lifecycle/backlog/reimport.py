"""Rules for importing a file again: whose change counts, and which task may be an old one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from enum import StrEnum
from typing import Any

from lifecycle.task.spec import TaskSpec

EDITED = "edited"
"""In what a file said before: the fields that were edited before Rota kept such a record."""

_ALIKE = 0.8
_MOST_PAIRS = 50_000


class HoldKind(StrEnum):
    """Why a file does not ask for a task to run, as far as a later import must know."""

    FINISHED = "finished"
    """It is ticked, and stays open because work has begun or the file is another one."""
    MARKED_DONE = "marked_done"
    """Its tick made it done, so it is opened again if the tick goes."""
    RETITLED = "retitled"
    """It looks like a task that has left the file. Only a person releases it."""
    OTHER = "other"


def as_json(spec: TaskSpec) -> dict[str, Any]:
    """Without the fields that are empty."""
    values = {key: value for key, value in vars(spec).items() if value and key != "id"}
    return {key: list(v) if isinstance(v, tuple) else v for key, v in values.items()}


def merged(stored: TaskSpec, before: Mapping[str, Any], now: TaskSpec) -> TaskSpec:
    """The stored task, with what its file has changed since it said `before`."""
    said = as_json(now)
    changes = {key: value for key, value in vars(now).items() if said.get(key) != before.get(key)}
    old, new = set(before.get("depends_on", ())), set(now.depends_on)
    changes["depends_on"] = tuple(sorted((set(stored.depends_on) - (old - new)) | (new - old)))
    return replace(stored, **{k: v for k, v in changes.items() if k not in before.get(EDITED, ())})


def retitled(new: Sequence[TaskSpec], gone: Sequence[TaskSpec]) -> dict[str, str]:
    """For each new task that looks like one that has just left the file, that one."""
    texts = Counter(task.description for task in (*new, *gone))
    by_text = {t.description: t.id for t in gone if t.description and texts[t.description] == 2}
    by_title = {task.title.lower(): task.id for task in gone}
    found = {t.id: by_title.get(t.title.lower()) or by_text.get(t.description) for t in new}
    pairs = {name: old for name, old in found.items() if old}
    if len(new) * len(gone) <= _MOST_PAIRS:
        scores = [(_likeness(a.title, b.title), a.id, b.id) for a in new for b in gone]
        for _, name, old in sorted((s for s in scores if s[0] >= _ALIKE), reverse=True):
            if name not in pairs and old not in pairs.values():
                pairs[name] = old
    return pairs


def _likeness(one: str, other: str) -> float:
    one, other = one.lower(), other.lower()
    fewer, more = sorted((set(one.split()), set(other.split())), key=len)
    least = _ALIKE if len(fewer) > 1 and fewer <= more else 0  # words were only added or dropped
    matcher = SequenceMatcher(None, one, other)
    return max(least, matcher.ratio() if matcher.quick_ratio() >= _ALIKE else 0)
