"""YAML as lists, mappings and text. No scalar is interpreted, so `007` and `no` stay as typed."""

from collections.abc import Iterator
from typing import Any

import yaml

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import one_line
from rota.files import hidden_cause

MAX_DEPTH = 16
MAX_ALIASED = 32 << 20
"""Characters that aliases may add to a file. A value counts as `_NODE_SIZE` more than its text."""
_NODE_SIZE = 16
_NULLS = ("", "~", "null", "Null", "NULL")


class Placed(dict[str, object]):
    """A mapping that knows its line."""

    line = 0


def parse(text: str, file: str) -> object:
    try:
        return _Builder(yaml.parse(text, yaml.CSafeLoader), file).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"{file}:{mark.line + 1}:{mark.column + 1}" if mark else file
        context = f" {error.context}" if error.context else ""
        # After `key:` and a no-break space, the parser stumbles only on the next line.
        cause = hidden_cause(text, mark.line + 1) if mark else ""
        if mark and not cause and ":\xa0" in "".join(text.split("\n", mark.line)[-2:-1]):
            cause = f"; line {mark.line} holds a no-break space after its colon"
        raise BadInput(f"{place}: not valid YAML: {error.problem}{context}{cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        raise BadInput(f"{file}:{line}: not valid YAML: {error.reason}") from None


class _Builder:
    """Builds from the parser's events, so a limit is enforced the moment it is passed."""

    def __init__(self, events: Iterator[Any], file: str) -> None:
        self._events = events
        self._file = file
        self._anchors: dict[str, tuple[object, int]] = {}
        self._size = 0
        self._aliased = 0

    def document(self) -> object:
        found = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._node(next(self._events), 0)
                if found is not None and value is not None:
                    raise self._fault(event, "a second YAML document; keep all tasks in one")
                found = value if found is None else found
        return found

    def _node(self, event: Any, depth: int) -> object:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if depth > MAX_DEPTH:
            raise self._fault(event, f"nested more than {MAX_DEPTH} levels deep")
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:str"):
            raise self._fault(event, "a value that starts with ! is a YAML tag; quote it")
        before = self._size
        self._size += _NODE_SIZE
        value: object
        if isinstance(event, yaml.ScalarEvent):
            self._size += len(event.value)
            value = None if event.implicit[0] and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(depth + 1)
        else:
            value = self._mapping(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _alias(self, event: Any) -> object:
        if event.anchor not in self._anchors:
            raise self._fault(event, f"*{event.anchor} names no anchor; quote it if it is text")
        value, size = self._anchors[event.anchor]
        self._size += size
        self._aliased += size
        if self._aliased > MAX_ALIASED:
            raise self._fault(event, f"aliases expand to more than {MAX_ALIASED >> 20} MiB")
        return value

    def _sequence(self, depth: int) -> list[object]:
        items: list[object] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            if len(items) == MAX_TASKS:
                raise self._fault(event, f"more than {MAX_TASKS:,} tasks or items in one list")
            items.append(self._node(event, depth))
        return items

    def _mapping(self, start: Any, depth: int) -> Placed:
        mapping = Placed()
        mapping.line = start.start_mark.line + 1
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, depth)
            if not isinstance(key, str):
                raise self._fault(event, "a key must be text; quote a value that holds braces")
            if key in mapping:
                raise self._fault(event, f"{one_line(key, 60)} is given twice")
            mapping[key] = self._node(next(self._events), depth)
        merged = mapping.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise self._fault(start, "<< must name a mapping")
            mapping.update({key: value for key, value in defaults.items() if key not in mapping})
        return mapping

    def _fault(self, event: Any, cause: str) -> BadInput:
        return BadInput(f"{self._file}:{event.start_mark.line + 1}: {cause}")
