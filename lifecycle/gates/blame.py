"""Whose fault a failure of QA is: the change's, the target's, or nobody's.

A change is blamed only for what it made worse, against the target as it behaves now.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

_RETRIES = 3
_TRIES_ON_TARGET = 2
_PASSES_IN_A_ROW = 5
"""After which a failure was a one-off. One that comes every other time gets by once in 32."""
_SEARCH_ON_TARGET = 8


@dataclass(frozen=True)
class Outcome:
    """One run. A command that fails and reports no failed test is itself the test that failed."""

    failed: frozenset[str]
    passed: frozenset[str] = frozenset()
    is_whole: bool = True
    timed_out: bool = False


class Tree(Protocol):
    @property
    def has_time(self) -> bool:
        """Whether another run is worth its time, once the few that are needed have been made."""

    def run(self, tests: Collection[str] = ()) -> Outcome:
        """At least these tests, or with none, the whole of QA."""


class Fault(Enum):
    NONE = auto()
    BROKE = auto()
    MADE_FLAKY = auto()
    TARGET = auto()


@dataclass(frozen=True)
class Blame:
    fault: Fault
    tests: frozenset[str]
    """Those that it is about. With no fault, those that fail all the same."""
    flaky: frozenset[str] = frozenset()


@dataclass
class _Samples:
    tree: Tree | None
    runs: list[Outcome] = field(default_factory=list)

    def more(self, most: int, tests: Collection[str] = ()) -> Iterator[Outcome]:
        for number in range(most):
            if self.tree is None or (number and not self.tree.has_time):
                return
            self.runs.append(self.tree.run(tests))
            yield self.runs[-1]

    def whole(self) -> Outcome | None:
        latest = next((run for run in reversed(self.runs) if run.is_whole), None)
        return latest or next(self.more(1), None)

    def seek(self, tests: frozenset[str], most: int, *, alone: bool = True) -> frozenset[str]:
        """Run until each of these has failed. Returns those that never did."""
        for _ in self.more(most if tests - self.failed else 0, tests if alone else ()):
            if tests <= self.failed:
                break
        return tests - self.failed

    @property
    def failed(self) -> frozenset[str]:
        return frozenset().union(*(run.failed for run in self.runs))

    @property
    def passed(self) -> frozenset[str]:
        return frozenset().union(*(run.passed for run in self.runs))

    @property
    def relapsed(self) -> frozenset[str]:
        """Those that failed after they had passed."""
        passed = found = frozenset[str]()
        for run in self.runs:
            found |= run.failed & passed
            passed |= run.passed
        return found


def blame(
    first: Outcome,
    change: Tree,
    target: Tree | None,
    listed: Collection[str] = (),
    known_flaky: Collection[str] = (),
) -> Blame:
    """`first` is a failed run on the change. `listed` are the failures that a person accepts."""
    ours, theirs = _Samples(change, [first]), _Samples(target)
    steady = first.failed.difference(listed)
    for run in ours.more(0 if first.timed_out or not steady else _RETRIES, steady):
        if not (steady := steady & run.failed):
            break
    if broken := theirs.seek(steady, _TRIES_ON_TARGET):
        return Blame(Fault.BROKE, broken)
    if steady and not _mends_some(first, theirs):
        if steady - theirs.passed:
            return Blame(Fault.TARGET, steady - theirs.passed)
        steady = frozenset()  # they come and go on the target, so they may yet pass here
    accepted, reruns = steady.union(listed), ours.more(_RETRIES)
    last = ours.whole()
    while last and last.failed - accepted:
        last = next(reruns, None)
    flaky = ours.failed - accepted
    never_passed = flaky.difference(*(run.passed for run in ours.runs if run.is_whole))
    doubted = (flaky.difference(known_flaky) | never_passed) - theirs.failed
    # One that has failed only among the others may never do so alone.
    fails_alone = any(doubted <= run.failed for run in ours.runs if not run.is_whole)
    repeats = ours.more(
        _PASSES_IN_A_ROW if doubted - never_passed else 0, doubted if fails_alone else ()
    )
    while not doubted & ours.relapsed and next(repeats, None):
        pass
    unsteady = doubted & (ours.relapsed | never_passed)
    if worse := theirs.seek(unsteady, _SEARCH_ON_TARGET, alone=fails_alone):
        return Blame(Fault.BROKE if worse <= never_passed else Fault.MADE_FLAKY, worse)
    if last is None:
        return Blame(Fault.TARGET if target else Fault.BROKE, flaky)
    return Blame(Fault.NONE, last.failed, flaky)


def _mends_some(first: Outcome, target: _Samples) -> bool:
    """A test that only flaked on the target is not mended."""
    whole = target.whole()
    mended = whole.failed & first.passed if whole else frozenset()
    if mended or len(target.runs) == 1:
        list(target.more(1, mended or target.failed))
    return bool(mended - target.passed)
