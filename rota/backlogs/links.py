"""What each task waits for, where a file links tasks through parents and items that are no task."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from lifecycle.text import first_ten

_MOST_ANCESTORS = 20
_MOST_CYCLES = 100
_WIDE = 20


class Kind(Enum):
    TASK = auto()
    FINISHED = auto()
    GROUP = auto()
    """No work of its own, as an epic. To wait for it is to wait for its children."""


@dataclass(frozen=True)
class Node:
    kind: Kind
    after: Sequence[str] = ()
    parent: str | None = None
    is_held: bool = False


def dependencies(
    nodes: Mapping[str, Node], imported: Container[str], *, tasks_hold_children: bool
) -> dict[str, list[str]]:
    """By task. A parent waits for its children, and they for what a group above them waits for.

    A finished item or an empty group that was `imported` earlier stays listed: it may not be done.
    """
    graph = _Graph(nodes, imported)
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for name, node in nodes.items():
        if node.kind is Kind.TASK:
            alike[graph.links_of(name, tasks_hold_children)].append(name)
    needs: dict[str, list[str]] = {}
    for links, names in alike.items():
        needed = graph.tasks_behind(links)
        first = next((name for name in names if not nodes[name].is_held), None)
        # Many tasks after many others would need a row for each pair, so one of them goes first.
        if first and min(len(names), len(needed)) > _WIDE and not any(map(graph.is_task, links)):
            needs |= {name: needed if name == first else [first] for name in names}
        else:
            needs |= {name: list(needed) for name in names}
    _break_inferred_cycles(needs, nodes)
    return needs


def without_missing(needs: Sequence[str], missing: Container[str]) -> tuple[list[str], str]:
    """Also the cause to hold the task back: nothing says that a missing item is finished."""
    absent = first_ten(sorted(name for name in needs if name in missing))
    return [name for name in needs if name not in missing], absent and f"blocked by {absent}"


class _Graph:
    def __init__(self, nodes: Mapping[str, Node], imported: Container[str]) -> None:
        self._nodes = nodes
        self._imported = imported
        self._behind: dict[str, list[str]] = {}
        self._children: defaultdict[str, list[str]] = defaultdict(list)
        for name, node in nodes.items():
            if node.parent and node.parent != name:
                self._children[node.parent].append(name)

    def is_task(self, name: str) -> bool:
        return name not in self._nodes or self._nodes[name].kind is Kind.TASK

    def links_of(self, name: str, tasks_hold_children: bool) -> tuple[str, ...]:
        above = self._ancestors(name)
        links = [n for n in self._nodes[name].after if n not in above or self.is_task(n)]
        for ancestor in above:
            node = self._nodes[ancestor]
            if node.kind is Kind.GROUP or (node.kind is Kind.TASK and tasks_hold_children):
                # People also link an epic to its own children, which orders none of them.
                links += [n for n in node.after if ancestor not in self._ancestors(n)]
        links += [n for n in self._children.get(name, ()) if name not in self._nodes[n].after]
        return tuple(dict.fromkeys(links))

    def tasks_behind(self, links: Sequence[str]) -> list[str]:
        # Depth first, without recursion: a chain of finished items can be as long as the file.
        stack = [(name, False) for name in links]
        while stack:
            name, is_ready = stack.pop()
            if is_ready:
                found = self._known_behind(self._passes_on(name))
                is_split = self._nodes[name].kind is Kind.GROUP and self._children.get(name)
                if name in self._imported and not is_split:
                    found = [name, *filter(self.is_task, found)]
                self._behind[name] = found
            elif name not in self._behind:
                self._behind[name] = [name] if self.is_task(name) else []
                if not self.is_task(name):
                    stack += [(name, True), *((n, False) for n in self._passes_on(name))]
        return self._known_behind(links)

    def _known_behind(self, links: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(task for name in links for task in self._behind[name]))

    def _passes_on(self, name: str) -> Sequence[str]:
        node = self._nodes[name]
        return [*node.after, *(self._children.get(name, ()) if node.kind is Kind.GROUP else ())]

    def _ancestors(self, name: str) -> list[str]:
        found: list[str] = []
        while name in self._nodes and len(found) < _MOST_ANCESTORS:
            name = self._nodes[name].parent or ""
            if name in self._nodes:
                found.append(name)
        return found


def _break_inferred_cycles(needs: dict[str, list[str]], nodes: Mapping[str, Node]) -> None:
    """A written link wins over an inferred one. Written cycles stay, to be refused."""
    for name, needed in needs.items():
        if name in needed and name not in nodes[name].after:
            needed.remove(name)
    for _ in range(_MOST_CYCLES):
        try:
            TopologicalSorter(needs).prepare()
            return
        except CycleError as error:
            inferred = [(a, b) for a, b in pairwise(error.args[1]) if a not in nodes[b].after]
        if not inferred:
            return
        earlier, later = inferred[0]
        needs[later].remove(earlier)
