"""Finding the commit that a host made when it merged a task's pull request."""

from workshop.git import history, trees
from workshop.git.clone import TRAILER, Clone


def commit_of_task(
    clone: Clone, task: str, tip: str, since: str, own: str | None = None
) -> str | None:
    """By its trailer, or else by holding the change of the task's `own` commit."""
    trailers = f"--format=%H %(trailers:key={TRAILER},valueonly,separator=%x20)"
    span = [f"^{since}"] if clone.has(since) else ["--max-count=1000"]
    for line in clone.git("rev-list", "--no-commit-header", trailers, tip, *span).split("\n"):
        commit, _, named = line.partition(" ")
        if named == task:
            return commit
    if own and clone.has(own):
        for entry in history.since(clone, tip, [own, since]):
            replayed = trees.replay(clone, own, entry.commit)
            if not replayed.conflicts and replayed.tree == clone.tree_of(entry.commit):
                return entry.commit
    return None
