"""The gate that looks for secrets and unsafe Python, on changed lines only."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ruff import find_ruff_bin  # type: ignore[import-untyped]

from lifecycle.gates.verdict import Ruling, Verdict
from workshop.errors import Outage, WorkspaceError
from workshop.gates.findings import Finding, report
from workshop.gates.secrets import find_secrets
from workshop.git.changes import ChangedFile, changed_files
from workshop.workspace import Workspace

# The S rules whose every hit is worth a correction. Left out are those that flag `assert`, any
# subprocess, any import, any use of `random`, or guess from a name.
_RULES = (
    "S102,S103,S201,S202,S301,S302,S304,S305,S306,S307,S312,S321,S323,"
    "S501,S502,S503,S505,S506,S507,S508,S602,S605,S609,S612"
)


@dataclass(frozen=True)
class SecOpsGate:
    name: str = "secops"

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        files = list(changed_files(workspace.clone, commit))
        found = [*find_secrets(workspace, files), *_unsafe_python(workspace, files)]
        findings = report(found, workspace.settings.gates.secops.allow)
        ruling = Ruling.REJECTED if findings else Ruling.PASSED
        return Verdict(self.name, ruling, commit, findings=findings)


def scan_before_push(workspace: Workspace, commit: str) -> str:
    found = find_secrets(workspace, changed_files(workspace.clone, commit))
    return report(found, workspace.settings.gates.secops.allow)


def _unsafe_python(workspace: Workspace, changed: Sequence[ChangedFile]) -> Iterator[Finding]:
    files = [file for file in changed if file.path.endswith((".py", ".pyw"))]
    if not files:
        return
    # Copies under plain names, so that neither the branch's config nor its paths steer ruff.
    with TemporaryDirectory() as folder:
        for number, file in enumerate(files):
            source = workspace.clone.git.blob(file.blob)
            Path(folder, f"{number}.py").write_bytes(source.decode(errors="replace").encode())
        timeout = workspace.settings.limits.attempt_timeout
        problems = workspace.retry_outages(lambda: _ruff(folder, timeout))
    for problem in problems:
        file = files[int(Path(problem["filename"]).stem)]
        rows = range(problem["location"]["row"], problem["end_location"]["row"] + 1)
        rule = problem["code"] or ""
        harmless = "seems safe" in problem["message"]  # a shell given a constant
        if rule.startswith("S") and not harmless and file.adds_any(rows):
            yield Finding(file.path, rows[0], rule, problem["message"])


def _ruff(folder: str, timeout: float) -> list[dict[str, Any]]:
    options = ["--isolated", "--no-cache", "--ignore-noqa", "--no-respect-gitignore", "--exit-zero"]
    words = ["check", *options, "--output-format=json", f"--select={_RULES}", "."]
    try:
        command = [find_ruff_bin(), *words]
        done = subprocess.run(command, cwd=folder, env={}, capture_output=True, timeout=timeout)
    except FileNotFoundError:
        raise Outage("ruff is missing from Rota's installation") from None
    except subprocess.TimeoutExpired:
        raise WorkspaceError("ruff timed out") from None
    if done.returncode:
        raise WorkspaceError(f"ruff failed: {done.stderr.decode(errors='replace')}")
    return list(json.loads(done.stdout))
