"""Making the commit that takes a merged task's change out again."""

from lifecycle.task.attempt import Assignment, Blocked
from lifecycle.task.state import Block, Origin
from lifecycle.text import first_ten
from workshop.git import trees
from workshop.jobs.landing import reconciling
from workshop.jobs.publishing import message_of
from workshop.workspace import Workspace


def inverse(workspace: Workspace, assignment: Assignment, commit: str) -> str | Blocked:
    """On the target's tip."""
    clone, (tip, _) = workspace.clone, workspace.target_tip()
    message = message_of(workspace, assignment)
    if assignment.corrections:
        return _for_a_person(f"The revert does not pass its gates. {assignment.findings}")
    if not reconciling.obtain(workspace, commit):
        return _for_a_person(f"Commit {commit[:12]} is gone from the repository.")
    undone = clone.commit(clone.tree_of(clone.parent_of(commit)), commit, message)
    replayed = trees.replay(clone, undone, tip)
    if replayed.conflicts:
        return _for_a_person(
            f"Later work has changed the same lines of {first_ten(replayed.conflicts)}."
        )
    if replayed.tree == clone.tree_of(tip):
        return _for_a_person("Its change is out already; `rota done` on this task records that.")
    return clone.commit(replayed.tree, tip, message)


def _for_a_person(cause: str) -> Blocked:
    advice = "Revert what was built on it first, and unblock this; or with a hint, a coder does it."
    return Blocked(Block(f"{cause}\n{advice}", Origin.WORK, counts=False))
