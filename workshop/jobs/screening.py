"""What a commit must not hold, if it is to be pushed."""

from collections.abc import Collection

from lifecycle.work import Blocked, SentBack
from workshop.gates.own_keys import own_keys_in
from workshop.processes.log import Log
from workshop.workspace import Workspace


def screen(
    workspace: Workspace, commit: str, own_keys: Collection[str], log: Log
) -> SentBack | Blocked | None:
    """None if it may be pushed. The coder's own keys are looked for even if the gate is off."""
    findings = own_keys_in(workspace, commit, own_keys)
    if not findings and workspace.settings.gates.secops.enabled:
        from workshop.gates.secops import scan_before_push  # slow to import

        findings = scan_before_push(workspace, commit)
    if not findings:
        return None
    log.note(findings)
    return SentBack(findings, workspace.clone.bundled(commit), "secret_found")
