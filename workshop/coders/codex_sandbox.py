"""Codex's own sandbox, which it uses where Rota has none.

It needs user namespaces too. Without them Codex still talks to the model, at the usual price,
while every command and edit fails.
"""

import os
from collections.abc import Mapping
from pathlib import Path

from lifecycle.settings.schema import CoderSettings
from workshop.processes.shell import run_outside
from workshop.sandbox import bubblewrap

_SWITCHED_OFF = {"--dangerously-bypass-approvals-and-sandbox", "--yolo"}
_NO_VERDICT = (2, 126, 127)
"""A version without this subcommand, or a missing program, which is reported elsewhere."""


def obstacle(settings: CoderSettings, variables: Mapping[str, str], folder: Path) -> str | None:
    """Why this coder could run no command, if it is Codex and could not. Makes no request."""
    if settings.kind != "codex" or _SWITCHED_OFF & {*settings.args, *settings.program.split()}:
        return None
    command = f"{settings.program} sandbox -c sandbox_mode=workspace-write -- true"
    trial = run_outside(command, folder, variables)
    if trial.returncode == 0 or trial.returncode in _NO_VERDICT:
        return None
    said = os.fsdecode(trial.stderr).strip().rpartition("\n")[2][-150:]
    remedy = bubblewrap.unavailable() or 'with sandbox.mode = "auto", Rota\'s takes its place'
    return f"Codex's own sandbox can't run a command: {remedy}. Codex says: {said}"
