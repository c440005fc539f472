"""Replacing a task's commit where its branch may not be force-pushed.

A carrier is a merge of the branch's tip and the new commit, with just the new commit's files.
Pushing one only moves the branch forward. A task's carrier itself never lands.
"""

import re

from workshop.errors import CredentialsRejected, PushRejected, WorkspaceError
from workshop.git.clone import Clone

_ABOUT_FORCE = re.compile(r"force[ -]push|non-fast-forward", re.IGNORECASE)


def is_about_force(refusal: PushRejected) -> bool:
    return bool(_ABOUT_FORCE.search(str(refusal)))


def push(clone: Clone, branch: str, tip: str, commit: str) -> str:
    """Returns the branch's new tip."""
    if carried(clone, branch, tip) == commit:
        return tip
    message = f"Replace this branch's change with {commit[:12]}\n"
    carrier = clone.signed(clone.commit(clone.tree_of(commit), tip, message, merged=commit))
    clone.remote.swap(branch, tip, carrier)
    return carrier


def carried(clone: Clone, branch: str, tip: str) -> str:
    """The commit that a carrier stands for. Any other stands for itself."""
    if not (clone.path.exists() and (clone.has(tip) or _fetched(clone, branch, tip))):
        return tip
    parents = clone.parents_of(tip)
    is_carrier = len(parents) == 2 and clone.tree_of(tip) == clone.tree_of(parents[1])
    return parents[1] if is_carrier and clone.made(tip) else tip


def _fetched(clone: Clone, branch: str, tip: str) -> bool:
    try:
        clone.fetch(branch, "task")
    except CredentialsRejected:
        raise
    except WorkspaceError:
        return False  # the branch has been deleted since
    return clone.has(tip)
