"""Gates: the checks that a commit must pass. One a file."""

from typing import Protocol

from lifecycle.gates.verdict import Verdict
from workshop.workspace import Workspace


class Gate(Protocol):
    @property
    def name(self) -> str: ...

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        """A WorkspaceError or OSError counts as a verdict that the gate could not run."""
