"""Looking for the coder's own keys in its change, whatever they look like."""

from collections.abc import Collection

from workshop.gates.findings import Finding, report
from workshop.git.changes import changed_files
from workshop.workspace import Workspace

_RULE = "own-key"
_SHORTEST = 16
"""A shorter one may be a word, such as a test database's password."""


def own_keys_in(workspace: Workspace, commit: str, secrets: Collection[str]) -> str:
    keys = [secret for secret in secrets if len(secret) >= _SHORTEST]
    found = [
        Finding(file.path, number, _RULE, "a key from the coder's environment or login")
        for file in (changed_files(workspace.clone, commit) if keys else ())
        for number, line in file.added.items()
        if any(key in line for key in keys)
    ]
    # A folder that is allowed for its fake keys is not thereby allowed a live one.
    return report(found, [a for a in workspace.settings.gates.secops.allow if a.endswith(_RULE)])
