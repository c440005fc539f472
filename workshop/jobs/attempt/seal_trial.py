"""Running a sealed check on the target, before a coder is paid to make it pass."""

import re

from lifecycle.gates.seal import Seal
from workshop.gates.sealed import run_sealed
from workshop.git import trees
from workshop.processes.shell import Shell
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_PROGRAM = re.compile(r"\w[\w.+-]*(?=\s|$)")


def fault_of(seal: Seal, workspace: Workspace, tip: str, branch: str) -> str | None:
    """For a person: why this check could not tell whether the task was done."""
    faults = [_on_target(seal, workspace, tip, branch)]
    if exposed := _exposed(seal, workspace, tip):
        faults.append(
            f"Its sealed check is no secret: the repository holds it as {exposed}. Remove that "
            "file and unblock the task, or just unblock it to run it as it is."
        )
    return "\n".join(filter(None, faults)) or None


def _on_target(seal: Seal, workspace: Workspace, tip: str, branch: str) -> str | None:
    with workspace.apart("sealed") as apart:
        shell = apart.check_out_for_gate(tip, branch)
        if _lacks_program(shell, seal.check):
            return (
                "The program that starts its sealed check was not found, so no coder was run. Mend "
                "the check, import the backlog again and unblock the task. If the task is to "
                "install that program, just unblock it."
            )
        if run_sealed(shell, seal):
            return None
    return (
        "Its sealed check passes without any change, so no coder was run. Either the task is done "
        "already: cancel it. Or the check does not test it: mend that, import the backlog again "
        "and unblock the task."
    )


def _lacks_program(shell: Shell, check: str) -> bool:
    """Only one on the PATH: a path may name a script that the task is to write."""
    if not (program := _PROGRAM.match(check)):
        return False
    return not shell.granted(Access.to_run(check)).run_to_end(f"command -v {program[0]}").ok


def _exposed(seal: Seal, workspace: Workspace, tip: str) -> str | None:
    """A copy at its own place in the tree is no leak, but a file that the seal pins."""
    clone, project = workspace.clone, workspace.settings.project
    places = set(map(project.from_root, seal.files))
    oids = {
        clone.git("hash-object", "--no-filters", "--stdin", stdin=content)
        for content in seal.files.values()
        if content.strip()
    }
    files = trees.entries(clone, tip).items()
    oids -= {entry.oid for path, entry in files if path in places}
    return next((path for path, entry in files if entry.oid in oids), None)
