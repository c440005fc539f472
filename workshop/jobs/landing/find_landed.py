"""Finding the commit of a branch that holds a change, after a merge, a squash or a rebase."""

from collections.abc import Collection, Sequence

from lifecycle.landing.reconciled import Landed
from workshop.git import history, trees
from workshop.git.clone import Clone
from workshop.git.trees import adds_nothing
from workshop.jobs.landing.reverts import is_undone

_MOST_TRIES = 10
"""For each commit of the branch. A squash matches the latest changes to its files."""


def holders(
    clone: Clone,
    changes: Sequence[Landed],
    tip: str,
    tops: Sequence[str],
    seen: Collection[str] = (),
) -> dict[str, str]:
    """By task. The changes come oldest first. `tops` are commits that may have been squashed.

    Commits that lead to those `seen` have been searched before. What a later commit does to a
    change is that person's decision, so it still counts as held, unless that undoes a revert.
    """
    changes = [change for change in changes if not is_undone(clone, change, tip)]
    commits = _commits_of(changes)
    there = history.within(clone, tip, commits)
    found = {c.task: h for c in changes for h in (c.held_in, c.commit) if h in there}
    left = [change for change in changes if change.task not in found]
    if not left:
        return found
    own = history.entries(clone, commits - there)
    for entry in history.since(clone, tip, [left[0].commit, *seen]):
        held = _held_by(clone, entry, left, own, tops)
        # A change and its revert add up to nothing, which a squash of only the first has too.
        held -= {c.task for c in left if c.task in held and is_undone(clone, c, entry.commit)}
        found |= dict.fromkeys(held, entry.commit)
        if not (left := [change for change in left if change.task not in held]):
            break
    return found


def _commits_of(changes: Sequence[Landed]) -> set[str]:
    return {commit for change in changes for commit in (change.commit, change.held_in)}


def _held_by(
    clone: Clone,
    entry: history.Entry,
    changes: Sequence[Landed],
    own: dict[str, history.Entry],
    tops: Sequence[str],
) -> set[str]:
    paths = {c.task: own[c.commit].paths for c in changes if c.commit in own}
    held = {
        change.task
        for change in changes
        if not (change.task in paths and paths[change.task].isdisjoint(entry.paths))
        and (_is_named(clone, change, entry, own) or _is_same_squash(change, entry, own))
    }
    near = [c for c in changes if c.task in paths and paths[c.task] <= entry.paths][::-1]
    if not any(touched & entry.paths for touched in paths.values()):
        return held
    latest = [commit for c in near[:_MOST_TRIES] for commit in (c.commit, c.held_in)]
    for commit in dict.fromkeys([*tops[:_MOST_TRIES], *tops[-1:], *latest]):
        if _is_squash_of(clone, entry, commit):
            below = history.within(clone, commit, _commits_of(changes))
            squashed = [change for change in changes if {change.commit, change.held_in} & below]
            differing = trees.differences(clone, commit, entry.commit).keys()
            doubtful = (c for c in squashed if differing & paths.get(c.task, ()))
            lacking = [c for c in doubtful if _is_left_out(clone, c.commit, commit, entry.commit)]
            held |= {change.task for change in squashed if change not in lacking}
            break
    picked = [change for change in near[:_MOST_TRIES] if change.task not in held]
    picked = [c for c in picked if not c.undoes or _may_be_copy(clone, entry, c, own[c.commit])]
    return held | {c.task for c in picked if adds_nothing(clone, c.commit, entry.commit)}


def _is_squash_of(clone: Clone, entry: history.Entry, commit: str) -> bool:
    """Changes that cancel out add nothing to any commit, so this one must have brought them."""
    return (
        adds_nothing(clone, commit, entry.commit, whole=True)
        and not clone.contains(commit, entry.commit)
        and not any(
            adds_nothing(clone, commit, parent, whole=True)
            for parent in clone.parents_of(entry.commit)[:1]
        )
    )


def _is_left_out(clone: Clone, commit: str, top: str, squash: str) -> bool:
    """A squash leaves out a commit that cancels one which its branch had been given before."""
    replayed = trees.replay(clone, commit, squash)
    is_missing = not replayed.conflicts and replayed.tree != clone.tree_of(squash)
    return is_missing and adds_nothing(clone, commit, top)


def _may_be_copy(clone: Clone, entry: history.Entry, revert: Landed, own: history.Entry) -> bool:
    """A revert also adds nothing where its task never was, or was taken out on another occasion."""
    return entry.authored_at >= own.authored_at and any(
        is_undone(clone, revert, parent) for parent in clone.parents_of(entry.commit)[:1]
    )


def _is_named(
    clone: Clone, change: Landed, entry: history.Entry, own: dict[str, history.Entry]
) -> bool:
    """By its trailer, which an earlier version of the task has too."""
    if change.task not in entry.tasks or change.commit not in own:
        return change.task in entry.tasks
    written = own[change.commit].authored_at
    is_older = entry.tasks == {change.task} and entry.authored_at < written
    return not (is_older or clone.contains(change.commit, entry.commit))


def _is_same_squash(change: Landed, entry: history.Entry, own: dict[str, history.Entry]) -> bool:
    """Whether the person's commit that held the change has been rewritten into this one."""
    before = own.get(change.held_in) if change.held_in != change.commit else None
    return before is not None and before.authored == entry.authored


def by_content(
    clone: Clone, changes: Sequence[Landed], tip: str, seen: Collection[str]
) -> dict[str, str]:
    """The last resort, before work counts as lost: what was squashed may be on no branch now."""
    own = history.entries(clone, [change.commit for change in changes])
    found = {c.task: tip for c in changes if c.commit in own and adds_nothing(clone, c.commit, tip)}
    left = [change for change in changes if change.task not in found]
    here, gone = [c for c in left if c.commit in own], [c for c in left if c.commit not in own]
    log = history.since(clone, tip, [here[0].commit]) if here else []
    for change in here:
        written = own[change.commit]
        later = [entry for entry in log if entry.authored_at >= written.authored_at]
        for entry in _covering(later, written.paths, only_last=change.undoes is not None):
            # All that is missing is what the squash itself wrote over, and that is not everything.
            rest = trees.replay(clone, change.commit, entry.commit)
            if rest.tree == clone.tree_of(entry.commit) and set(rest.conflicts) < written.paths:
                found.setdefault(change.task, entry.commit)
    log = history.since(clone, tip, seen) if gone else []
    for change in gone:
        for entry in _covering(log, change.paths, only_last=bool(change.undoes or not seen)):
            parents = clone.parents_of(entry.commit) or [trees.empty(clone)]
            files = trees.differences(clone, entry.commit, parents[0])
            if trees.digest({path: files.get(path) for path in change.paths}) == change.digest:
                found.setdefault(change.task, entry.commit)
    return found


def _covering(
    log: Sequence[history.Entry], paths: frozenset[str], *, only_last: bool
) -> list[history.Entry]:
    """Those that change all these files. `only_last` is for files that may have been so before."""
    touching = [entry for entry in log if entry.paths & paths][-1 if only_last else 0 :]
    return [entry for entry in touching if paths <= entry.paths][:_MOST_TRIES]
