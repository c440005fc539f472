"""Making a worktree ready for a coder."""

from lifecycle.text import clip, plain
from lifecycle.work import Assignment
from workshop.git.clone import commit_message
from workshop.processes.shell import Shell
from workshop.workspace import Workspace

_MOST_AGENTS_MD = 32_000


def prepare(
    workspace: Workspace, assignment: Assignment, parent: str, start: str, shell: Shell
) -> str:
    """Check out `start` and set it up. Returns findings for the coder, if there are any."""
    settings = assignment.settings.workspace
    keep = None if assignment.is_correction else settings.keep
    workspace.check_out(start, assignment.branch, keep)
    workspace.set_up(shell)
    set_up = bool(settings.setup or settings.keep)
    message = commit_message(assignment.task)
    workspace.worktree.begin(assignment.attempt, message, parent, start, set_up=set_up)
    return ""


def agents_md(workspace: Workspace, commit: str) -> str:
    order = f"{commit}:AGENTS.md\n".encode()
    git = workspace.clone.git
    found = git.run("cat-file", "--batch=%(objecttype)", "--follow-symlinks", stdin=order)
    kind, _, text = found.stdout.decode("utf-8", errors="replace").partition("\n")
    return clip(plain(text).lstrip("\ufeff"), _MOST_AGENTS_MD) if kind == "blob" else ""
