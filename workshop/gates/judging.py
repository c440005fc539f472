"""Asking a gate for its verdict, which it gives even if it could not run."""

import time
from dataclasses import replace

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.text import plain
from workshop.errors import WorkspaceError
from workshop.gates import Gate
from workshop.workspace import Workspace


def judge(gate: Gate, workspace: Workspace, commit: str, branch: str) -> Verdict:
    began, set_up = time.monotonic(), sum(workspace.setup_seconds)
    try:
        verdict = gate.judge(workspace, commit, branch)
    except (WorkspaceError, OSError) as error:
        verdict = could_not_run(gate.name, commit, error)
    set_up = sum(workspace.setup_seconds) - set_up
    return replace(verdict, seconds=time.monotonic() - began, setup_seconds=set_up)


def could_not_run(gate: str, commit: str, error: Exception) -> Verdict:
    return Verdict(gate, Ruling.ERROR, commit, findings=plain(f"{gate}: {error}"))
