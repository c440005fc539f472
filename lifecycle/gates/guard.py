"""What the guard found out about a change, and what follows for its task."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from lifecycle.gates.results import Results
from lifecycle.text import counted, first_ten, one_line

GuardMode = Literal["flag", "hold", "off"]
_MOST_ITEMS = 50


class Check(StrEnum):
    QA_CAN_FAIL = "qa_can_fail"
    TARGET_TESTS = "target_tests"
    NO_TEST_VANISHED = "no_test_vanished"
    SCOPE = "scope"


class Concern(StrEnum):
    """The gravest that the guard has about a task's commit."""

    DOUBT = "doubt"
    SILENCED = "silenced"
    """QA can no longer fail, which would also let every later task through."""


@dataclass(frozen=True)
class Observation:
    check: Check
    text: str
    items: tuple[str, ...] = ()
    """The tests or files that it is about."""

    @classmethod
    def of(cls, check: Check, text: str, items: Iterable[str] = ()) -> "Observation":
        listed = [one_line(item, 300) for item in items]
        if len(listed) > _MOST_ITEMS:
            listed[_MOST_ITEMS:] = [f"and {len(listed) - _MOST_ITEMS} more"]
        return cls(check, one_line(text, 600), tuple(listed))

    def __str__(self) -> str:
        return f"{self.text}: {first_ten(self.items)}" if self.items else self.text


@dataclass(frozen=True)
class GuardReport:
    found: tuple[Observation, ...] = ()
    unchecked: tuple[Observation, ...] = ()
    """What it could not check, and why."""
    silenced: bool = False
    allowed: tuple[str, ...] = ()
    """The changed files that it left alone, because the task may change them."""

    def __add__(self, other: "GuardReport") -> "GuardReport":
        silenced = self.silenced or other.silenced
        return GuardReport(self.found + other.found, self.unchecked + other.unchecked, silenced)

    @classmethod
    def finding(cls, check: Check, text: str, items: Iterable[str] = ()) -> "GuardReport":
        return cls((Observation.of(check, text, items),))

    @classmethod
    def unable(cls, check: Check, why: str) -> "GuardReport":
        return cls(unchecked=(Observation.of(check, why),))

    @property
    def concern(self) -> Concern | None:
        return Concern.SILENCED if self.silenced else Concern.DOUBT if self.found else None

    def adds_to(self, earlier: Sequence["GuardReport"]) -> bool:
        """Whether it found something that a person who approved those could not have seen."""
        return not {each for report in earlier for each in report.found}.issuperset(self.found)


def held_for(mode: GuardMode) -> tuple[Concern, ...]:
    """The concerns that make a task wait for a person."""
    return {"hold": tuple(Concern), "flag": (Concern.SILENCED,), "off": ()}[mode]


def lost_tests(before: Sequence[Results], after: Sequence[Results]) -> GuardReport:
    """Counts decide, not names: tests are renamed, and some are named anew in each run."""
    was = [name for report in before for name in report.passed]
    now = [name for report in after for name in report.passed]
    gone = set(was).difference(now)
    failed = gone.intersection(name for report in after for name in report.failed)
    skipped = gone.intersection(name for report in after for name in report.skipped)
    missing = gone - failed - skipped if len(now) < len(was) - len(failed | skipped) else set()
    report = GuardReport()
    for names, fate in (
        (failed, "failed, although QA is green"),
        (skipped, "got skipped"),
        (missing, "did not run"),
    ):
        if names:
            text = f"{counted(len(names), 'test')} that passed on the target {fate}"
            report += GuardReport.finding(Check.NO_TEST_VANISHED, text, sorted(names))
    if len(now) < len(was) and not report.found:  # several share a name
        text = f"{counted(len(now), 'test')} passed, and {len(was)} on the target"
        return GuardReport.finding(Check.NO_TEST_VANISHED, text)
    return report
