"""What a gate says of a commit."""

from dataclasses import dataclass, field
from enum import StrEnum

from lifecycle.gates.examination import Examination, ExamReport
from lifecycle.gates.guard import GuardReport
from lifecycle.gates.proof import ProofReport
from lifecycle.gates.results import QaNotes, Results
from lifecycle.landing.target import RedTarget


class Ruling(StrEnum):
    PASSED = "passed"
    REJECTED = "rejected"
    ERROR = "error"


@dataclass(frozen=True)
class Verdict:
    gate: str
    ruling: Ruling
    commit: str
    tree: str = ""
    findings: str = ""
    commands: tuple[str, ...] = ()
    """The commands that this tree passed."""
    flaky: bool = False
    over_budget: bool = False
    cost_unknown: bool = False
    disputed: bool = False
    """The rejection is for a person to settle, and not for a coder to mend."""
    reports: tuple[Results, ...] = field(default=(), repr=False)
    """One for each command, if the settings name a report."""
    red: RedTarget | None = None
    """The target, if it fails in the same way without the change."""
    guard: GuardReport | None = None
    proof: ProofReport | None = None
    exam: ExamReport | None = None
    examination: Examination | None = field(default=None, repr=False)
    """Where the task now stands with its examiner."""
    notes: QaNotes | None = None
    seconds: float = 0
    """All that the gate took."""
    setup_seconds: float = 0
    """The part of that which went on checking out and setting up."""
    aside: tuple["Verdict", ...] = ()
    """Other trees that passed QA on the way, and so need not be run again."""


@dataclass(frozen=True)
class GateRun:
    verdicts: tuple[Verdict, ...]
    refused_hosts: tuple[str, ...] = ()
    bundle: bytes | None = field(default=None, repr=False)
    """The commit itself, if it goes back for a test, and may then have to be pushed again."""

    @property
    def red(self) -> RedTarget | None:
        return next((verdict.red for verdict in self.verdicts if verdict.red), None)
