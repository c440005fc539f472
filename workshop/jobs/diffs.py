"""A task's change as a patch, for a person to read."""

from lifecycle.text import plain
from lifecycle.work import SavedCommit
from workshop.errors import WorkspaceError
from workshop.workspace import Workspace

MAX_DIFF_BYTES = 2 * 1024 * 1024


def diff_of(workspace: Workspace, work: SavedCommit, branch: str) -> str:
    clone = workspace.clone
    if not clone.path.exists() or not clone.has(work.commit):
        workspace.target_tip()
        try:
            clone.obtain(work, branch)
        except WorkspaceError:
            clone.fetch(workspace.settings.project.base, "base")  # the target may have been deleted
            if not clone.has(work.commit):
                raise
    words = ["diff-tree", "-r", "-M", "--no-commit-id", "--stat", "-p", work.commit]
    patch = clone.git.run("-c", "core.quotePath=false", *words).stdout
    text = plain(patch[:MAX_DIFF_BYTES].decode(errors="replace"))
    if len(patch) > MAX_DIFF_BYTES:
        return f"{text}\n[rota: {len(patch) - MAX_DIFF_BYTES} more bytes are not shown]\n"
    return text
