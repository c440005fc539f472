"""Whether a revert that has merged still takes its task out, after what people have done since."""

from collections.abc import Sequence

from lifecycle.landing.reconciled import Landed
from workshop.git import history, trees
from workshop.git.clone import Clone
from workshop.git.trees import adds_nothing

_MOST_TRIES = 10
"""Of the latest commits that change its files."""


def is_in_force(clone: Clone, revert: Landed, tips: Sequence[str]) -> bool:
    return all(adds_nothing(clone, revert.commit, tip) for tip in tips)


def is_undone(clone: Clone, revert: Landed, tip: str) -> bool:
    """Whether the tip has all that this revert took out."""
    return revert.undoes is not None and adds_nothing(clone, revert.undoes, tip)


def may_be_held(clone: Clone, change: Landed, tip: str, tips: Sequence[str]) -> bool:
    """A revert is not held by a branch that merely lacks its task, while the other has that."""
    if not change.undoes:
        return True
    if is_in_force(clone, change, [tip]):
        return is_in_force(clone, change, tips)
    return not is_undone(clone, change, tips[-1])


def undone_by_people(
    clone: Clone, changes: Sequence[Landed], tip: str, seen: Sequence[str]
) -> list[str]:
    """The reverts that a commit of a person's has reverted in turn, since those `seen`."""
    if not (reverts := {c.undoes: c for c in changes if c.undoes and not c.is_lost}):
        return []
    log, found = history.since(clone, tip, seen), []
    for commit, original in history.entries(clone, reverts).items():
        revert = reverts[commit]
        # The latest commit that has all of the change, or all of its revert, decides.
        for entry in [each for each in log if each.paths & original.paths][: -_MOST_TRIES - 1 : -1]:
            if not clone.contains(entry.commit, revert.held_in):
                continue
            if is_in_force(clone, revert, [entry.commit]):
                break
            if is_undone(clone, revert, entry.commit) or _is_as_before(clone, revert, entry.commit):
                found += [] if entry.is_ours else [revert.task]
                break
    return found


def _is_as_before(clone: Clone, revert: Landed, commit: str) -> bool:
    """Whether its files are as it found them, where later edits may hide the original change."""
    return any(
        revert.paths.isdisjoint(trees.differences(clone, parent, commit))
        # Its files may have had other names by the time that it landed.
        and not revert.paths.isdisjoint(trees.differences(clone, parent, revert.held_in))
        for parent in clone.parents_of(revert.held_in)[:1]
    )


def is_redone(clone: Clone, revert: Landed, tips: Sequence[str]) -> bool:
    """Whether a revert that was undone is in force again, and not by chance or by another task."""
    if not is_in_force(clone, revert, tips):
        return False
    causes = (_taken_out_by(clone, revert, tip, clone.parents_of(revert.commit)) for tip in tips)
    return any(revert.task in each.tasks or not each.is_ours for each in causes if each)


def _taken_out_by(
    clone: Clone, revert: Landed, tip: str, known: Sequence[str]
) -> history.Entry | None:
    """The latest commit that did what the revert does. A merge may only have brought it in."""
    log = history.since(clone, tip, known)
    for entry in [each for each in reversed(log) if each.paths & revert.paths][:_MOST_TRIES]:
        parents = clone.parents_of(entry.commit)
        was_out = is_in_force(clone, revert, parents[:1])
        if not was_out and is_in_force(clone, revert, [entry.commit]):
            merged = (_taken_out_by(clone, revert, side, parents[:1]) for side in parents[1:])
            return next(filter(None, merged), entry)
    return None
