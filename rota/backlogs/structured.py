"""Backlogs in YAML and JSON: a list of tasks, bare or under `tasks`."""

import json
from collections import Counter
from itertools import count

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.backlogs import yaml_tree
from rota.backlogs.entries import Entry, Written, identifier, known_keys
from rota.files import hidden_cause

_MOST_VALUES = 100 * MAX_TASKS
_MOST_MAPPINGS = 4 * MAX_TASKS + 1  # a task, its seal, that seal's files, and a story
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def read_yaml(text: str, file: str) -> Written:
    return read_tree(yaml_tree.parse(text, file), file)


def parse_json(text: str, file: str, first_line: int = 1) -> object:
    """Numbers stay text, as they were typed."""
    # The parser holds the whole tree, so its size is bounded before and while it is made.
    if text.count(",") > _MOST_VALUES:
        raise BadInput(f"{file}: more than {MAX_TASKS:,} tasks, or {_MOST_VALUES:,} commas")
    mappings = count(1)

    def mapping(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if next(mappings) > _MOST_MAPPINGS:
            raise BadInput(f"{file}: more than {MAX_TASKS:,} tasks")
        if len(found := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise BadInput(f"{file}: {one_line(key, 60)} is given twice in {one_line(str(pairs))}")
        return found

    try:
        return json.loads(
            text if text.strip() else "null",
            parse_int=str,
            parse_float=str,
            parse_constant=str,
            object_pairs_hook=mapping,
        )
    except json.JSONDecodeError as error:
        place = f"{file}:{first_line + error.lineno - 1}:{error.colno}"
        cause = hidden_cause(text, error.lineno)
        if text[: error.pos].rstrip().endswith(",") and text.startswith(("]", "}"), error.pos):
            cause = "; JSON allows no comma after the last item"
        elif text.startswith(("//", "/*", "#"), error.pos):
            cause = "; JSON allows no comments"
        raise BadInput(f"{place}: not valid JSON: {error.msg}{cause}") from None
    except RecursionError:
        raise BadInput(f"{file}: nested more than {yaml_tree.MAX_DEPTH} levels deep") from None


def read_tree(tree: object, file: str) -> Written:
    if tree is None:
        raise BadInput(f"{file}: the file is empty; a backlog is a list of tasks")
    top = _section(tree, file, ["tasks", "stories"]) if isinstance(tree, dict) else {"tasks": tree}
    tasks = top.get("tasks") or []
    if not isinstance(tasks, list):
        raise BadInput(f"{file}: expected a list of tasks, bare or under `tasks`")
    if len(tasks) > MAX_TASKS:
        raise BadInput(f"{file}: more than {MAX_TASKS:,} tasks")
    entries = [
        Entry(
            _place(task, file, f"task {number}"),
            task if isinstance(task, dict) else {"title": task},
        )
        for number, task in enumerate(tasks, 1)
        if task is not None
    ]
    return Written(entries, _stories(top.get("stories") or [], file))


def _stories(listed: object, file: str) -> dict[str, bool]:
    """A list of `{id, ready}`, or a mapping from each id to `{ready}`."""
    if not isinstance(listed, list | dict):
        raise BadInput(f"{file}: stories: expected a list of stories, each with an id")
    pairs = listed.items() if isinstance(listed, dict) else [(None, story) for story in listed]
    stories: dict[str, bool] = {}
    for number, (name, story) in enumerate(pairs, 1):
        place = _place(story, file, f"story {number}")
        written = story if isinstance(story, dict) else {"ready" if name else "id": story}
        values = _section(written, place, ["id", "title", "description", "ready"])
        try:
            name = identifier("id", name or values.get("id") or values.get("title"))
        except ValueError as error:
            raise BadInput(f"{place}: {error}") from None
        if not name or name in stories:
            raise BadInput(f"{place}: each story needs an id of its own")
        ready = values.get("ready")
        if (truth := _TRUTHS.get("true" if ready is None else str(ready).lower())) is None:
            raise BadInput(f"{place}: ready: expected true or false")
        stories[name] = truth
    return stories


def _section(mapping: dict[str, object], place: str, known: list[str]) -> dict[str, object]:
    try:
        return known_keys(mapping, known)
    except ValueError as error:
        raise BadInput(f"{place}: {error}") from None


def _place(node: object, file: str, ordinal: str) -> str:
    return f"{file}:{node.line}" if isinstance(node, yaml_tree.Placed) else f"{file}: {ordinal}"
