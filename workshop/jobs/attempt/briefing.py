"""What a colleague would mention: what has landed meanwhile, and what a revised task changed."""

from contextlib import suppress
from dataclasses import replace

from lifecycle.task.attempt import Assignment
from lifecycle.task.change import SavedCommit
from lifecycle.text import clip, counted, first_ten, one_line
from workshop.errors import WorkspaceError
from workshop.git import history
from workshop.git.clone import Clone
from workshop.jobs import diffs
from workshop.workspace import Workspace

_MOST_COMMITS = 40
_MOST_DIFF = 20_000


def briefed(workspace: Workspace, assignment: Assignment, parent: str) -> Assignment:
    """`parent` is what this attempt builds on. What git no longer has is left out."""
    if (earlier := assignment.earlier) and workspace.clone.has(earlier.commit):
        lines = _landed(workspace.clone, workspace.clone.parent_of(earlier.commit), parent)
        assignment = replace(assignment, meanwhile=lines)
    if revised := assignment.revises:
        with suppress(WorkspaceError):
            diff = diffs.diff_of(workspace, SavedCommit(revised.commit), assignment.branch)
            assignment = replace(assignment, revised_change=clip(diff, _MOST_DIFF))
    return assignment


def _landed(clone: Clone, before: str, now: str) -> tuple[str, ...]:
    """A target that has started again has copies of commits that the earlier work was built on."""
    if before == now:
        return ()
    known = set(map(_identity, history.since(clone, before, [now])))
    log = history.since(clone, now, [before])
    new = [e for e in log if e.paths and not e.is_merge and _identity(e) not in known]
    more = [counted(extra, "earlier commit")] if (extra := len(new) - _MOST_COMMITS) > 0 else []
    return (*more, *map(_line, new[-_MOST_COMMITS:]))


def _identity(entry: history.Entry) -> object:
    return entry.tasks or entry.authored, entry.subject, entry.paths


def _line(entry: history.Entry) -> str:
    task = f" (task {min(entry.tasks)})" if len(entry.tasks) == 1 else ""
    files = first_ten(sorted(entry.paths))
    return one_line(f"{entry.commit[:12]}{task} {one_line(entry.subject)}: {files}", 1000)
