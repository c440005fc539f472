"""A task's branch: pushing its commit there, and taking in what a person pushed."""

from contextlib import suppress
from dataclasses import replace

from lifecycle.gates.policy import QA
from lifecycle.task.attempt import Assignment
from lifecycle.task.change import Change, Footprint, Remade, SavedCommit
from lifecycle.task.state import Conflicted
from lifecycle.text import one_line, plain
from workshop.errors import BranchTaken, MissingParent, WorkspaceError
from workshop.git import changes, history, lfs, trees
from workshop.git.message import commit_message
from workshop.jobs.landing.reconciling import obtain
from workshop.workspace import Workspace

_MOST_PATHS = 1000


def publish(workspace: Workspace, branch: str, commit: str, theirs: str | None = None) -> None:
    """`theirs` is a person's commit on the branch. It is kept under another ref.

    Raises BranchTaken rather than replace any other of theirs.
    """
    clone, forge = workspace.clone, workspace.forge

    def check(tip: str | None) -> None:
        if tip and tip != theirs and is_foreign(workspace, branch, tip):
            raise BranchTaken(tip)
        workspace.hooks.check_epoch()

    if theirs:
        workspace.retry_outages(lambda: clone.remote.keep({f"pushed/{theirs}": theirs}))
    workspace.retry_outages(lambda: lfs.upload(clone.git, commit))
    workspace.retry_outages(lambda: forge.publish(branch, commit, check))


def publish_stored(workspace: Workspace, change: Change, remade: Remade | None) -> None:
    """Push a commit whose agent may be long gone: one that was approved, or made anew."""
    _obtain(workspace, change)
    taken_in = remade.theirs if remade else None
    theirs = taken_in if change.stale else foreign_tip(workspace, change.branch)
    publish(workspace, change.branch, change.commit, theirs)


def foreign_tip(workspace: Workspace, branch: str) -> str | None:
    """The branch's tip, if someone other than Rota made it."""
    tip = workspace.retry_outages(lambda: workspace.clone.remote.tips(branch)).get(branch)
    return tip if tip and is_foreign(workspace, branch, tip) else None


def is_foreign(workspace: Workspace, branch: str, tip: str) -> bool:
    clone = workspace.clone
    if not clone.has(tip):
        workspace.retry_outages(lambda: clone.fetch(branch, "task"))
    return not clone.made(tip)


def message_of(workspace: Workspace, work: Change | Assignment) -> str:
    return commit_message(work.task, workspace.settings.commit.message, work.summary)


def with_their_commits(
    workspace: Workspace, work: Change | Assignment, own: str, theirs: str
) -> str:
    """All that the branch holds, as one commit, whether they added to it, amended or rebased it."""
    clone, (tip, _) = workspace.clone, workspace.target_tip()
    parent = history.fork(clone, theirs, tip)
    # The branch may hold an earlier commit of the task than its latest, which awaits approval.
    pushed = (e for e in history.since(clone, theirs, [tip]) if e.is_ours and not e.is_merge)
    own = [own, *(entry.commit for entry in pushed if work.task.id in entry.tasks)][-1]
    began = clone.parent_of(own) if obtain(workspace, own) else None
    if began and clone.contains(theirs, began) and not clone.contains(tip, began):
        parent = began  # the target has lost that history, and this must not bring it back
    if parent in (None, theirs):  # they have merged it too
        parent = clone.parent_of(theirs)
    return clone.restacked(
        theirs, clone.tree_of(theirs), parent or theirs, message_of(workspace, work)
    )


def remake(workspace: Workspace, change: Change) -> Remade | Conflicted | None:
    """Bring a commit up to date with its branch, or for QA, with the target. None if it is."""
    clone = workspace.clone
    if theirs := foreign_tip(workspace, change.branch):
        if change.bundle:  # only its parent says where their work begins
            with suppress(WorkspaceError):
                _obtain(workspace, change)
        commit = with_their_commits(workspace, change, change.commit, theirs)
    else:
        try:
            tip = _obtain(workspace, change)
        except MissingParent:
            return Conflicted("The commits that this change was built on are gone.")
        if QA not in change.gates or clone.parent_of(change.commit) == tip:
            return None
        replayed = trees.replay(clone, change.commit, tip)
        if replayed.conflicts or changes_nothing(workspace, change, replayed.tree, tip):
            return clash(workspace.settings.merge.into, replayed)
        commit = clone.restacked(change.commit, replayed.tree, tip, message_of(workspace, change))
    return Remade(clone.bundled(commit), footprint_of(workspace, commit), theirs)


def changes_nothing(workspace: Workspace, change: Change, tree: str, tip: str) -> bool:
    """Whether on this tip it changes nothing, or as a revert, nothing that its task did."""
    clone, reverted = workspace.clone, set(change.reverted_paths)
    nothing = trees.Replayed(clone.tree_of(tip))
    if tree == nothing.tree or not reverted:
        return tree == nothing.tree
    # That part is replayed alone, so that git follows what has been renamed.
    parent = clone.parent_of(change.commit)
    own = trees.differences(clone, change.commit, parent)
    part = {path: entry for path, entry in own.items() if plain(path) in reverted}
    commit = clone.commit(trees.edited(clone, clone.tree_of(parent), part), parent, "its part")
    return trees.replay(clone, commit, tip) == nothing


def clash(target: str, replayed: trees.Replayed) -> Conflicted:
    if not replayed.conflicts:
        return Conflicted(
            f"{target} already holds all of this change, so there is nothing to land."
        )
    return Conflicted(one_line(f"Conflict with {target} in {', '.join(replayed.conflicts)}", 2000))


def footprint_of(workspace: Workspace, commit: str) -> Footprint:
    results = trees.differences(workspace.clone, commit, workspace.clone.parent_of(commit))
    paths = tuple(map(plain, results)) if len(results) <= _MOST_PATHS else None
    files = [
        replace(file, path=plain(file.path), renamed_from=plain(file.renamed_from or "") or None)
        for file in changes.line_counts(workspace.clone, commit)
    ]
    return Footprint(paths, trees.digest(results), tuple(files[:_MOST_PATHS]))


def bundled_for_approval(workspace: Workspace, commit: str) -> SavedCommit:
    """With all that the base lacks: the target may be squashed and deleted during a long wait."""
    clone, base = workspace.clone, workspace.settings.project.base
    return clone.bundled(commit, workspace.retry_outages(lambda: clone.fetch(base, "base")))


def _obtain(workspace: Workspace, change: Change) -> str:
    """Returns the target's tip, on whose history a bundle builds."""
    tip, _ = workspace.target_tip()
    work = SavedCommit(change.commit, change.bundle)
    workspace.retry_outages(lambda: workspace.clone.obtain(work, change.branch))
    return tip
