"""Looking for the coder's own keys in its change, whatever they look like, in any file."""

from collections.abc import Collection

from workshop.gates.findings import Finding, report
from workshop.git.changes import changed_files
from workshop.workspace import Workspace

_RULE = "own-key"
_MESSAGE = "a key from the coder's environment or login"
_SHORTEST = 16
"""A shorter one may be a word, such as a test database's password."""


def own_keys_in(workspace: Workspace, commit: str, secrets: Collection[str]) -> str:
    keys = [secret for secret in secrets if len(secret) >= _SHORTEST]
    keys += ["\0".join(key) for key in keys]  # as UTF-16 holds them
    found = [
        Finding(file.path, first + text.count("\n", 0, at), _RULE, _MESSAGE)
        for file in (changed_files(workspace.clone, commit) if keys else ())
        for first, text in file.added.items()
        for key in keys
        if (at := text.find(key)) >= 0
    ]
    # A folder that is allowed for its fake keys is not thereby allowed a live one.
    return report(found, [a for a in workspace.settings.gates.secops.allow if a.endswith(_RULE)])
