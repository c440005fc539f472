"""Ids for tasks that were written without one, such that a later import finds the same tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from operator import attrgetter

from lifecycle.backlog.graph import Label, id_from_title
from lifecycle.task.spec import TaskSpec


def derived_ids(
    specs: Sequence[TaskSpec], stored: Mapping[str, Label], closed: Collection[int]
) -> dict[int, str]:
    """By position in `specs`. Equal titles are numbered, and keep their ids when lines move.

    Where several fit, an open entry gets the open task, and a `closed` one the task that has ended.
    """
    written = {spec.id for spec in specs if spec.id}
    labels = {n: _loosely(spec.title, spec.story) for n, spec in enumerate(specs) if not spec.id}
    stems = {n: id_from_title(specs[n].title) for n in labels}
    free = {name: _loosely(t.title, t.story) for name, t in stored.items() if name not in written}
    ids = {n: name for n, name in _numbered(stems, written).items() if free.get(name) == labels[n]}
    wanted = {label for n, label in labels.items() if n not in ids and n not in closed}
    for n in [n for n in ids if n in closed and labels[n] in wanted]:
        del ids[n]  # its place in the file does not say whose task that is

    def match_by(key: Callable[[Label], Hashable], *, by_state: bool) -> None:
        taken = set(ids.values())
        candidates = defaultdict(list)
        for name in reversed(free):
            if name not in taken:
                for stem in {name, _without_number(name)}:
                    candidates[stem, key(free[name]), by_state and stored[name].has_ended].append(
                        name
                    )
        for n, label in labels.items():
            names = candidates.get((stems[n], key(label), by_state and n in closed))
            if names and n not in ids:
                ids[n] = names.pop()

    for key in (attrgetter("title", "story"), attrgetter("title")):  # a heading may be renamed
        match_by(key, by_state=True)
        match_by(key, by_state=False)
    new = {n: stem for n, stem in stems.items() if n not in ids}
    return ids | _numbered(new, {*written, *stored})


def _loosely(title: str, story: str | None) -> Label:
    return Label(" ".join(title.lower().split()).rstrip("."), story and story.lower())


def _without_number(name: str) -> str:
    stem, _, number = name.rpartition("-")
    return stem if number.isdigit() else name


def _numbered(stems: Mapping[int, str], reserved: Collection[str]) -> dict[int, str]:
    ids, taken = {}, set(reserved)
    repeats: Counter[str] = Counter()
    for n, stem in stems.items():
        name = stem
        while name in taken:
            repeats[stem] += 1
            name = f"{stem}-{repeats[stem] + 1}"
        ids[n] = name
        taken.add(name)
    return ids
