"""Running a sealed check on the target, before a coder is paid to make it pass."""

from dataclasses import replace

from lifecycle.seal import Seal
from workshop import spoiling
from workshop.folders import remove
from workshop.gates.sealed import run_sealed
from workshop.workspace import Workspace


def fault_of(seal: Seal, workspace: Workspace, tip: str, branch: str) -> str | None:
    """For a person: why this check could not tell whether the task was done."""
    if exposed := _exposed(seal, workspace, tip):
        return (
            f"Its sealed check is no secret: the repository holds it as {exposed}. Remove that "
            "file and import the backlog again, or unblock the task to run it as it is."
        )
    apart = replace(workspace, annex="sealed")  # the coder's own worktree keeps caches
    try:
        findings = run_sealed(apart.check_out_for_gate(tip, branch), seal)
    finally:
        remove(apart.worktree.path)
    if findings:
        return None
    return (
        "Its sealed check passes without any change, so no coder was run. Either the task is done "
        "already: cancel it. Or the check does not test it: mend that, import the backlog again "
        "and unblock the task."
    )


def _exposed(seal: Seal, workspace: Workspace, tip: str) -> str | None:
    """A copy at its own place in the tree is no leak, but a file that the seal pins."""
    clone, project = workspace.clone, workspace.settings.project
    places = set(map(project.from_root, seal.files))
    oids = {
        clone.git("hash-object", "--no-filters", "--stdin", stdin=content)
        for content in seal.files.values()
        if content.strip()
    }
    files = spoiling.files_of(clone, tip).items()
    oids -= {entry.oid for path, entry in files if path in places}
    return next((path for path, entry in files if entry.oid in oids), None)
