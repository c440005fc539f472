"""Gates: the checks that a commit must pass. One a file."""

from dataclasses import dataclass
from typing import Protocol

from lifecycle.work import Verdict
from workshop.workspace import Bench


@dataclass(frozen=True)
class Candidate:
    """The commit under test."""

    commit: str
    branch: str


class Gate(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, bench: Bench, candidate: Candidate) -> Verdict:
        """A WorkspaceError or OSError counts as a verdict that the gate could not run."""
