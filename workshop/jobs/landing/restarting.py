"""Starting the target again from the base, and carrying people's own commits over to it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from lifecycle.landing.reconciled import Landed, Tips
from lifecycle.landing.replay import Piece
from lifecycle.text import first_ten, one_line
from workshop.git import history, trees
from workshop.git.remote import KEPT
from workshop.jobs.landing import reconciling
from workshop.workspace import Workspace

OLD_TARGETS = "rota/before-rebase-"


def old_target_branch(tip: str) -> str:
    return OLD_TARGETS + tip[:8]


def plan(workspace: Workspace, tips: Tips, landed: Sequence[Landed]) -> list[Piece]:
    """What is to go back on the new target, oldest first. `landed` includes the shipped tasks."""
    assert tips.target
    clone, kept_as = workspace.clone, old_target_branch(tips.target)
    log = history.since(clone, tips.target, [tips.base, tips.followed or tips.base])
    landed = _as_amended(landed, log)
    unshipped = {entry.commit for entry in reconciling.left_behind(workspace, tips, landed)}
    of_tasks = {task.commit for task in landed if task.is_own} | {task.undoes for task in landed}
    returning = [task for task in landed if task.is_own and not task.shipped]
    pieces: dict[str, Piece] = {}
    last_to_change: dict[str, str] = {}
    for entry in log:
        found = [Piece(t.task) for t in returning if entry.commit in (t.commit, t.held_in)]
        if not (entry.is_ours or entry.commit in of_tasks):
            # One that undoes unshipped work looks as if the base had it already.
            is_news = entry.commit in unshipped or not entry.paths.isdisjoint(last_to_change)
            if history.has_own_changes(clone, entry) if entry.is_merge else is_news:
                found.append(Piece(entry.commit, kept_as=kept_as, subject=one_line(entry.subject)))
        for piece in found:
            after = {last_to_change[path] for path in entry.paths & last_to_change.keys()}
            pieces.setdefault(piece.name, replace(piece, after=tuple(sorted(after))))
            last_to_change |= dict.fromkeys(entry.paths, piece.name)
    if any(piece.kept_as for piece in pieces.values()):
        theirs = {name for name, piece in pieces.items() if piece.kept_as}
        work = [entry for entry in log if entry.commit in unshipped or entry.commit in theirs]
        for name, obstacle in _obstacles(workspace, tips, work, theirs, landed).items():
            pieces[name] = replace(pieces[name], obstacle=obstacle)
    return list(pieces.values())


def _as_amended(landed: Sequence[Landed], log: Sequence[history.Entry]) -> list[Landed]:
    """A person's command may come before the merger has seen that they amended a task."""
    commits = {entry.commit for entry in log}
    named = {min(entry.tasks): entry.commit for entry in log if len(entry.tasks) == 1}
    return [
        replace(task, commit=named[task.task])
        if task.task in named and not (task.shipped or task.is_lost or task.held_in in commits)
        else task
        for task in landed
    ]


def _obstacles(
    workspace: Workspace,
    tips: Tips,
    work: Sequence[history.Entry],
    theirs: set[str],
    landed: Sequence[Landed],
) -> dict[str, str]:
    """By commit of a person's. It rehearses the whole replay, with the clean part of each task."""
    clone, top, found = workspace.clone, tips.base, dict[str, str]()
    reverts = {task.commit for task in landed if task.undoes}
    given_up = history.present(clone, tips.given_up)
    dropped = {commit for tip in given_up for commit in history.within(clone, tip, theirs)}
    for number, entry in enumerate(work):
        if entry.is_merge or not clone.parents_of(entry.commit):
            found[entry.commit] = "it is a merge with changes of its own, or a first commit"
            continue
        replayed = trees.replay(clone, entry.commit, top)
        if entry.commit in dropped:
            found[entry.commit] = "the base has given it up"
        elif entry.commit in theirs and replayed.conflicts:
            found[entry.commit] = _conflict(replayed)
        elif entry.commit in theirs and entry.tasks:
            found[entry.commit] = "it holds the work of tasks"
        elif entry.commit in theirs and any(
            later.commit in reverts and later.paths & entry.paths for later in work[number:]
        ):
            found[entry.commit] = "a later revert changes the same files"
        else:
            top = clone.commit(replayed.tree, top, "a rehearsal")
    return {commit: obstacle for commit, obstacle in found.items() if commit in theirs}


def _conflict(replayed: trees.Replayed) -> str:
    return one_line(f"it conflicts in {first_ten(replayed.conflicts)}", 900)


def may_be_forced(workspace: Workspace) -> bool:
    """As far as can be known without trying."""
    if not (pulls := workspace.forge.pulls):
        return True
    rules = workspace.retry_outages(lambda: pulls.host.rules(workspace.settings.merge.into))
    return not (rules.no_force_push or rules.pull_request_only)


def new_start(workspace: Workspace, base: str) -> str:
    """The base's tip, or an empty commit on it: a host closes a pull request that has none."""
    clone, pulls = workspace.clone, workspace.forge.pulls
    target, name = workspace.settings.merge.into, workspace.settings.project.base
    if not (
        pulls and workspace.retry_outages(lambda: pulls.host.open_pulls(base=name, branch=target))
    ):
        return base
    return clone.restacked(base, clone.tree_of(base), base, f"Start {target} again from {name}\n")


def keep(workspace: Workspace, old: str, *, as_branch: bool) -> str:
    """Returns the ref that now holds the old target."""
    remote = workspace.clone.remote
    if as_branch:
        workspace.retry_outages(lambda: remote.swap(old_target_branch(old), None, old))
        return old_target_branch(old)
    workspace.retry_outages(lambda: remote.keep({f"target/{old}": old}))
    return f"{KEPT}target/{old}"


def move(workspace: Workspace, old: str, start: str) -> None:
    def push() -> None:
        workspace.hooks.check_epoch()
        workspace.clone.remote.swap(workspace.settings.merge.into, old, start)

    workspace.retry_outages(push)


def settled(workspace: Workspace, commits: Sequence[Piece], tip: str, base: str) -> set[str]:
    """Those that the tip holds, or a copy of, and those whose branch a person has deleted."""
    clone, names = workspace.clone, {piece.name for piece in commits}
    branches = workspace.retry_outages(lambda: clone.remote.tips(f"{OLD_TARGETS}*"))
    given_up = {piece.name for piece in commits if piece.kept_as not in branches}
    copied = {each for entry in history.since(clone, tip, [base]) for each in entry.picked_from}
    return given_up | (names & copied) | history.within(clone, tip, names)


def carried(
    workspace: Workspace, commits: Sequence[Piece], tip: str
) -> tuple[dict[str, str], dict[str, str]]:
    """By name: the tip with each commit that fits, one on another; and why the others don't."""
    clone, top = workspace.clone, tip
    tops: dict[str, str] = {}
    problems: dict[str, str] = {}
    for piece in commits:
        if not clone.has(piece.name):
            workspace.retry_outages(partial(clone.fetch, piece.kept_as, "task"))
        if piece.obstacle:
            problems[piece.name] = piece.obstacle
        elif missing := [name for name in piece.after if name in problems]:
            problems[piece.name] = f"it builds on {missing[0][:12]}"
        elif not clone.has(piece.name):
            problems[piece.name] = f"{piece.kept_as} no longer holds it"
        elif (replayed := trees.replay(clone, piece.name, top)).conflicts:
            problems[piece.name] = _conflict(replayed)
        else:
            if replayed.tree != clone.tree_of(top):
                top = clone.picked(piece.name, replayed.tree, top)
            tops[piece.name] = top
    return tops, problems
