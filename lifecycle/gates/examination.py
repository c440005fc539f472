"""Where a task stands with its examiner: the tests that it is held to, and what was examined."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from textwrap import indent

from lifecycle.task.state import Ask, Block, Origin
from lifecycle.text import clip, counted, first_ten

MOST_ROUNDS = 2
MOST_FILES = 5
MOST_FILE_BYTES = 50_000


class Standing(StrEnum):
    OPEN = "open"
    """It has yet to be seen in the change, passing."""
    MET = "met"
    DROPPED = "dropped"
    """A person sided with the coder."""


@dataclass(frozen=True)
class ExamTest:
    """A file as the examiner wrote it."""

    path: str
    text: str
    mode: str = "100644"
    names: tuple[str, ...] = ()
    """Of the tests in it that failed, if QA writes a report."""
    output: str = ""
    """Of its latest failure."""
    standing: Standing = Standing.OPEN


@dataclass(frozen=True)
class Examination:
    """Each new state is added to the task's feedback."""

    commit: str = ""
    """The task's at the time. An attempt that starts from it gets the open tests."""
    rounds: int = 0
    digest: str = ""
    """Of the change that the latest round saw, without the examiner's files."""
    tests: tuple[ExamTest, ...] = ()
    words: str = ""
    """The examiner's, which prove nothing."""
    passed: int = 0
    """How many of the latest round's files passed, and were discarded."""
    unchecked: tuple[str, ...] = ()
    """What the latest round left out, and why."""

    def that_are(self, *standings: Standing) -> list[ExamTest]:
        return [test for test in self.tests if test.standing in standings]

    def paths(self, standing: Standing) -> tuple[str, ...]:
        return tuple(test.path for test in self.that_are(standing))

    @property
    def open(self) -> list[ExamTest]:
        return self.that_are(Standing.OPEN)

    def with_open_dropped(self) -> "Examination":
        dropped = [replace(test, standing=Standing.DROPPED) for test in self.open]
        return replace(self, tests=(*self.that_are(Standing.MET, Standing.DROPPED), *dropped))

    def renewed(self) -> "Examination":
        """A person has asked for more, which the tests that passed so far may contradict."""
        return replace(self, rounds=0, tests=(*self.that_are(Standing.OPEN, Standing.DROPPED),))

    @property
    def findings(self) -> str:
        """For the coder."""
        return "\n\n".join(
            [
                "An examiner has written tests from the task's words, and your change fails them. "
                f"They are now among your files: {first_ten(self.paths(Standing.OPEN))}. Mend the "
                "code so that they pass, for every such case and not only for theirs. They land "
                "with your change, so edit them no more than a formatter or linter requires. If "
                "one demands what the task does not, leave it, and ask a question that says why: "
                "a person then decides.",
                *self._case(),
            ]
        )

    def dispute(self, cause: str) -> Block:
        """It does not count toward the breaker: the fault may well be the test's."""
        heading = "The examiner's tests are in dispute: " + first_ten(self.paths(Standing.OPEN))
        shown = (f"{test.path}:\n{_quoted(test.text, 4000)}" for test in self.open)
        reason = "\n\n".join([heading, clip(cause, 5000), *self._case(), *shown])
        return Block(reason, Origin.GATE, counts=False, asks=Ask.DISPUTE)

    def _case(self) -> Iterator[str]:
        if self.words:
            yield f"The examiner says:\n{_quoted(self.words, 2000)}"
        for test in self.open:
            if test.output:
                yield f"{test.path} failed:\n{_quoted(test.output, 8000 // len(self.open))}"


def _quoted(text: str, most: int) -> str:
    return indent(clip(text.strip(), most), "    ")


@dataclass(frozen=True)
class ExamReport:
    """The evidence on one commit."""

    examined: bool
    """Whether the examiner has seen the change as it is now."""
    passed: int = 0
    """Files of the examiner's that passed at once, and were discarded."""
    failing: tuple[str, ...] = ()
    mended: tuple[str, ...] = ()
    """Files that an earlier version failed. They pass now, and land with it."""
    dropped: tuple[str, ...] = ()
    """Files about which a person sided with the coder."""
    unchecked: tuple[str, ...] = ()
    is_in_doubt: bool = False
    """Whether that is a reason for a person to read the change."""

    @classmethod
    def of(cls, exam: Examination, why_not: str = "") -> "ExamReport":
        """`why_not` says why this version was not examined, if it wasn't."""
        is_unexamined = why_not or (exam.unchecked and not (exam.passed or exam.tests))
        return cls(
            examined=not why_not,
            passed=0 if why_not else exam.passed,
            failing=exam.paths(Standing.OPEN),
            mended=exam.paths(Standing.MET),
            dropped=exam.paths(Standing.DROPPED),
            unchecked=(why_not,) if why_not else exam.unchecked,
            is_in_doubt=bool(is_unexamined or exam.that_are(Standing.OPEN, Standing.DROPPED)),
        )

    def lines(self) -> Iterator[str]:
        if self.examined and not (self.failing or self.dropped):
            yield (
                f"The examiner wrote {counted(self.passed, 'test file')}, and found no failure."
                if self.passed
                else "The examiner left no test that could be used."
                if self.unchecked
                else "The examiner left no failing test."
            )
        for paths, text in (
            (self.failing, "The examiner's tests are not met"),
            (self.mended, "The examiner caught a fault, which is mended. Its tests now pass"),
            (self.dropped, "A person sided with the coder against the examiner's tests"),
        ):
            if paths:
                yield f"{text}: {first_ten(paths)}"
        yield from (f"Not examined: {each}" for each in self.unchecked)
