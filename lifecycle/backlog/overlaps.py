"""Which waiting task starts next, so that no coder is paid for work that will conflict."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import TopologicalSorter

from lifecycle.gates.paths import glob_of, overlap
from lifecycle.waiting import advice
from lifecycle.waiting.wait import Wait, WaitKind

_MOST_PATHS = 200
_LANDINGS_PER_STEP = 8
_LONGEST_PAUSE = 60


@dataclass(frozen=True)
class Scope:
    """The files that a task changes, as far as anybody knows."""

    task: str
    module: str
    globs: tuple[str, ...] = ()
    rank: tuple[int, ...] = ()
    """Of a task that is yet to be claimed. The least goes first."""

    @property
    def urgency(self) -> tuple[int, ...]:
        """Its rank, apart from its age."""
        return self.rank[:-1]

    @classmethod
    def of(cls, task: str, module: str, touches: Iterable[str], paths: Sequence[str]) -> "Scope":
        """`paths` are those that its work so far has changed."""
        expected = (glob for glob in touches if not glob.startswith("!"))
        return cls(task, module, (*expected, *map(glob_of, paths[:_MOST_PATHS])))


@dataclass(frozen=True)
class Throttle:
    """A module's tasks have conflicted, so few that may change the same files run at once."""

    limit: float
    paths: Sequence[str]

    def after_conflict(self, paths: Iterable[str]) -> "Throttle":
        known = list(dict.fromkeys([*paths, *self.paths]))
        return Throttle(max(self.limit // 2, 1), known[:_MOST_PATHS])

    def after_landing(self, paths: Iterable[str], agents: int) -> "Throttle | None":
        """Work elsewhere lifts it quickly. Work on the same files only tries for more, slowly."""
        elsewhere = set(self.paths).isdisjoint(paths)
        limit = self.limit * 2 if elsewhere else self.limit + 1 / _LANDINGS_PER_STEP
        return None if limit >= agents + 1 else Throttle(limit, self.paths)


@dataclass(frozen=True)
class ActiveScopes:
    under_way: Sequence[Scope]
    """Tasks in flight that get on by themselves. One that waits for a person holds up no other."""
    throttles: Mapping[str, Throttle]
    folder: str = ""
    heads: Sequence[Scope] = ()
    """The next task of each module."""
    _known: dict[tuple[str, tuple[str, ...]], Wait | None] = field(default_factory=dict)

    def wait_of(self, scope: Scope) -> Wait | None:
        return self._in_the_way(scope) or self._overtaking(scope)

    def _in_the_way(self, scope: Scope) -> Wait | None:
        key = (scope.module, scope.globs)
        if key not in self._known:
            self._known[key] = self._overlapping(scope) or self._throttled(scope)
        return self._known[key]

    def first_free(self, queue: Sequence[Scope]) -> Scope | None:
        return next((scope for scope in queue if not self.wait_of(scope)), None)

    def _overtaking(self, scope: Scope) -> Wait | None:
        """Nothing that overlaps a head which is held up overtakes it, so each gets its turn."""
        for head in self.heads:
            is_ahead = head.rank < scope.rank and self._in_the_way(head)
            if is_ahead and self._meet(scope.globs, head.globs):
                return _behind(head.task, "which goes first and changes the same files")
        return None

    def _overlapping(self, scope: Scope) -> Wait | None:
        for other in self.under_way:
            if self._meet(scope.globs, other.globs):
                return _behind(other.task, "which changes the same files")
        return None

    def _throttled(self, scope: Scope) -> Wait | None:
        throttle = self.throttles.get(scope.module)
        if throttle is None or not self._is_risky(scope):
            return None
        rivals = [other for other in self._risky_under_way if other.module == scope.module]
        if len(rivals) < int(throttle.limit):
            return None
        why = f"tasks of {scope.module} keep conflicting, so {int(throttle.limit)} may run at once"
        return _behind(rivals[0].task, f"because {why}")

    @cached_property
    def _risky_under_way(self) -> list[Scope]:
        return [s for s in self.under_way if s.module in self.throttles and self._is_risky(s)]

    def _is_risky(self, scope: Scope) -> bool:
        contested = tuple(map(glob_of, self.throttles[scope.module].paths))
        return not scope.globs or self._meet(scope.globs, contested)

    def _meet(self, ours: Sequence[str], theirs: Sequence[str]) -> bool:
        return overlap(ours, theirs, self.folder)


def _behind(task: str, why: str) -> Wait:
    return Wait(
        WaitKind.OVERLAP, f"waits for {task}, {why}", advice.show(task, "see how far it is")
    )


def throttle_after_conflict(before: Throttle | None, paths: Sequence[str], agents: int) -> Throttle:
    """One conflict is chance, and slows nobody."""
    return (before or Throttle(2 * agents, ())).after_conflict(paths)


@dataclass(frozen=True)
class Pause:
    """An agent takes no task for this long, or until something wakes it."""

    reason: str
    seconds: float


def pause_for_chain(head: Scope, released: Sequence[Scope], coded_seconds: float) -> Pause | None:
    """An agent's task is about to land, and so release others. `head` is what it could take now.

    If it took that, the chain's next link would find every agent busy, and wait for a whole task.
    """
    link = min(released, key=lambda scope: scope.rank, default=None)
    if link is None or link.urgency >= head.urgency:
        return None
    reason = f"stays free for {link.task}, which can start once its dependency has landed"
    return Pause(reason, min(coded_seconds / 2, _LONGEST_PAUSE))


def chain_lengths(needs: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """For each task, how many others must run one after another once it has merged."""
    lengths: dict[str, int] = {}
    for task in reversed(list(TopologicalSorter(needs).static_order())):
        behind = lengths.setdefault(task, 0)
        for needed in needs.get(task, ()):
            lengths[needed] = max(lengths.get(needed, 0), behind + 1)
    return lengths
