"""What shows that a change does its task, and what nothing shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from lifecycle.text import first_ten

ProofMode = Literal["flag", "hold", "off"]


class Proof(StrEnum):
    PROVEN = "proven"
    PARTLY = "partly"
    UNPROVEN = "unproven"
    NOT_NEEDED = "not_needed"


LACKING = (Proof.PARTLY, Proof.UNPROVEN)


class Lack(StrEnum):
    UNTESTED = "untested"
    SAME_RESULT = "same_result"
    """Tests run it, and pass with or without it: a refactoring, or a fix that has no test."""
    NOT_TRIED = "not_tried"

    @property
    def described(self) -> str:
        return {
            Lack.UNTESTED: "No test needs",
            Lack.SAME_RESULT: "Tests run, and pass with or without (as for a refactoring)",
            Lack.NOT_TRIED: "There was no time to try",
        }[self]


@dataclass(frozen=True)
class Gap:
    """A part of a change that nothing is known to need."""

    path: str
    first: int
    """A line of the changed file. If lines were only removed, the one after them, or else 0."""
    last: int
    lack: Lack

    def __str__(self) -> str:
        if not self.first:
            return self.path
        return f"{self.path}:{self.first}" + (f"-{self.last}" if self.last > self.first else "")


@dataclass(frozen=True)
class ProofReport:
    proof: Proof
    gaps: tuple[Gap, ...] = ()
    needed_by: tuple[str, ...] = ()
    """Some of the tests and checks that fail without a part of the change."""

    @property
    def is_worth_a_test(self) -> bool:
        """A coder can do nothing about what there was no time to try."""
        return any(gap.lack is not Lack.NOT_TRIED for gap in self.gaps)

    @property
    def headline(self) -> str:
        if {gap.lack for gap in self.gaps} == {Lack.SAME_RESULT} and self.proof is Proof.UNPROVEN:
            return "Unproven: it may be a refactoring. Its tests pass both before and after."
        return {
            Proof.PROVEN: "Proven: each part of the change is needed by a test or check.",
            Proof.PARTLY: "Partly proven: some of the change is needed by no test or check.",
            Proof.UNPROVEN: "Unproven: no test or check tells this change from its absence.",
            Proof.NOT_NEEDED: "No proof is needed: it changes only docs, comments or tests.",
        }[self.proof]

    def lines(self) -> Iterator[str]:
        yield self.headline
        for lack in Lack:
            if places := [str(gap) for gap in self.gaps if gap.lack is lack]:
                yield f"  {lack.described}: {first_ten(places)}"
        if self.needed_by:
            yield f"  Needed by: {first_ten(self.needed_by)}"
