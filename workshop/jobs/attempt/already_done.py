"""A coder says that its task was done before it began. Only the task's own check can show that."""

from lifecycle.task.attempt import Assignment, Blocked, FoundDone
from lifecycle.task.change import SavedCommit
from lifecycle.task.state import Ask, Block, Origin
from lifecycle.text import clip
from workshop.errors import SetupFailed
from workshop.gates.running import run_commands
from workshop.jobs.publishing import footprint_of
from workshop.workspace import Workspace


def judge(
    workspace: Workspace, assignment: Assignment, summary: str, work: SavedCommit | None, start: str
) -> FoundDone | Blocked:
    """`work` is the coder's edits, and `start` what it began with if that was not the target."""
    check, failure = assignment.task.check, ""
    if work or (start and footprint_of(workspace, start).paths != ()):
        doubt = "But the task has edits that the target lacks."
    elif assignment.is_sealed:
        doubt = "But it has a sealed check, which only a change can pass."
    elif assignment.findings or any(each.kind.asks_for_more for each in assignment.feedback):
        doubt = "But more has been asked of it since its check was written."
    elif not check:
        doubt = "The task has no check of its own that could show it."
    else:
        tip, _ = workspace.target_tip()
        if not (failure := _failure(workspace, tip, assignment.branch, check)):
            return FoundDone(check, tip)
        doubt = f"But its check fails on the target.\n{clip(failure, 3000)}"
    reason = f"The coder says that it is done already: {summary or 'it gives no reason.'}\n{doubt}"
    return Blocked(Block(reason, Origin.WORK, counts=bool(failure), asks=Ask.CONFIRMATION), work)


def _failure(workspace: Workspace, tip: str, branch: str, check: str) -> str:
    """In a clean checkout, so that nothing the coder left can make it pass."""
    try:
        failure = run_commands(workspace.check_out_for_gate(tip, branch), [check])
    except SetupFailed as error:
        return str(error)
    return failure.findings if failure else ""
