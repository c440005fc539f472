"""Comparing the merged tasks with what git holds."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from lifecycle.landing.reconciled import Landed, Reconciled, Tips
from workshop.errors import CredentialsRejected, Unreachable, WorkspaceError
from workshop.git import history, trees
from workshop.jobs.landing import reverts
from workshop.jobs.landing.find_landed import by_content, holders
from workshop.workspace import Workspace

_MOST_GIVEN_UP = 50


def current_tips(workspace: Workspace) -> tuple[str | None, str]:
    """The target's and the base's, both fetched."""
    tip, exists = workspace.target_tip()
    clone, base = workspace.clone, workspace.settings.project.base
    return (
        (tip, workspace.retry_outages(lambda: clone.fetch(base, "base"))) if exists else (None, tip)
    )


def reconcile(
    workspace: Workspace,
    before: Tips | None,
    landed: Callable[[bool], Sequence[Landed]],
    undone_before: Sequence[Landed],
) -> Reconciled:
    """`landed` gives the tasks that are not shipped, or with True, the shipped ones too.

    `undone_before` are the reverts that a person has reverted in turn, as far as is on record.
    """
    clone, (target, base) = workspace.clone, current_tips(workspace)
    went_on = before is not None and clone.contains(base, before.base)
    tasks = landed(not went_on)
    seen = [before.base] if before and went_on else []
    in_base, in_target, lost = _locate(workspace, tasks, before, target, base, seen)
    own = {t.task: in_target[t.task] for t in tasks if t.is_own and t.task in in_target}
    tips = with_followed(workspace, before, target, base)
    if before:
        tips = _with_dropped(tips, before, [] if went_on else [before.base])
    held = in_target | in_base
    now = [replace(t, held_in=held.get(t.task, t.held_in)) for t in tasks if t.undoes]
    undone = reverts.undone_by_people(clone, now, base, seen)
    undone += reverts.undone_by_people(clone, now, target, [base]) if target else []
    moved = _news(tasks, in_target, shipped=False)
    # A squash that the base has dropped, and the target still has, is nobody's new version.
    remade = {
        t.task: moved[t.task] for t in tasks if t.task in moved and t.is_own and not t.shipped
    }
    both = [base, target] if target else [base]
    return Reconciled(
        _with_unshipped(workspace, tips, own, tasks),
        _news(tasks, in_base, shipped=True),
        moved,
        lost,
        _amended(workspace, remade, own),
        [t.task for t in now if t.task in undone and not reverts.is_in_force(clone, t, both)],
        [t.task for t in undone_before if reverts.is_redone(clone, t, both)],
    )


def _locate(
    workspace: Workspace,
    tasks: Sequence[Landed],
    before: Tips | None,
    target: str | None,
    base: str,
    seen: Sequence[str],
) -> tuple[dict[str, str], dict[str, str], dict[str, bool]]:
    """By task: its commit in the base; else in the target; else whether its commit was saved."""
    clone, both = workspace.clone, [base, target] if target else [base]
    top = (before.target if before else None) or target
    # People may have added to the target before they squashed it, and also since.
    has_moved = not (before and before.base == base)
    last = target or (top if top and tasks and has_moved and obtain(workspace, top) else None)
    ahead = history.since(clone, last, [base]) if tasks and last and has_moved else []
    tops = [*(entry.commit for entry in reversed(ahead) if not entry.is_ours), *filter(None, [top])]

    def look() -> tuple[dict[str, str], dict[str, str], list[Landed]]:
        in_base = holders(clone, tasks, base, tops, seen)
        rest = [task for task in tasks if task.task not in in_base]
        in_target = holders(clone, rest, target, [top] if top else []) if target else {}
        missing = [task for task in rest if not (task.task in in_target or task.is_lost)]
        # The base may hold the form that a change now has on the target.
        moved = (task for task in rest if in_target.get(task.task, task.held_in) != task.held_in)
        if changed := [replace(task, held_in=in_target[task.task]) for task in moved]:
            in_base |= holders(clone, changed, base, tops, seen)
        return in_base, {t: c for t, c in in_target.items() if t not in in_base}, missing

    in_base, in_target, missing = look()
    held = in_target | in_base
    unsure = [*missing, *(t for t in tasks if held.get(t.task, t.held_in) != t.held_in)]
    here = history.present(clone, [task.commit for task in unsure]) if unsure else set()
    if fetched := obtained(workspace, [task for task in unsure if task.commit not in here]):
        here |= {task.commit for task in fetched}
        in_base, in_target, missing = look()  # a squash is known by the commits that it holds
    gone = [task for task in missing if task.commit not in here]
    squashes = history.present(clone, [task.held_in for task in gone]) if gone else set()
    # One that conflicts may well be in the base, under later edits.
    squashes = {each for each in squashes if not trees.replay(clone, each, base).conflicts}
    for tip, found, old in ((base, in_base, seen), (target, in_target, [base])):
        if tip and missing:
            stand = [task for task in missing if reverts.may_be_held(clone, task, tip, both)]
            stand += [replace(t, commit=t.held_in) for t in stand if t.held_in in squashes]
            found |= by_content(clone, stand, tip, old)
            missing = [task for task in missing if task.task not in found]
    saved = save(workspace, [task for task in missing if task.commit in here])
    # Of work from long ago the commits may be gone, and with them any way to tell.
    unknown = [t for t in missing if t.task not in saved and t.held_in not in squashes]
    in_base |= {t.task: t.held_in for t in unknown if t.shipped or not before}
    return in_base, in_target, {t.task: t.task in saved for t in missing if t.task not in in_base}


def _with_dropped(tips: Tips, before: Tips, dropped: Sequence[str]) -> Tips:
    """`dropped` has the base's last tip, if it no longer holds that."""
    if tips.target and before.target in (tips.target, ""):
        tips = replace(tips, dropped=[*before.dropped, *dropped])
    return replace(tips, given_up=[*before.given_up, *dropped][-_MOST_GIVEN_UP:])


def _with_unshipped(
    workspace: Workspace, tips: Tips, own: Mapping[str, str], tasks: Sequence[Landed]
) -> Tips:
    """`own` has the commits of the tasks that only the target holds."""
    target, base = tips.target, tips.base
    if not target or workspace.clone.contains(base, target):
        return tips  # a target that the base has merged just follows it, and needs no restart
    commits = own_commits(workspace, target, [base, tips.followed or base])
    others = of_no_task(commits, own, tasks) if own else commits
    left = not_in_base(workspace, others, base, target, tasks)
    # One that has only the empty commit of a restart is waiting for its tasks.
    is_shipped = bool(tips.follows_base and (commits or tips.rewritten)) and not (left or own)
    return replace(tips, is_shipped=is_shipped, others=len(of_no_task(left, own, tasks)))


def _news(tasks: Sequence[Landed], found: Mapping[str, str], *, shipped: bool) -> dict[str, str]:
    return {
        t.task: commit
        for t in tasks
        if (commit := found.get(t.task))
        and (t.is_lost or (commit, shipped) != (t.held_in, t.shipped))
    }


def _amended(workspace: Workspace, moved: Mapping[str, str], held: Mapping[str, str]) -> list[str]:
    sharers = Counter(held.values())
    alone = {task: commit for task, commit in moved.items() if sharers[commit] == 1}
    found = history.entries(workspace.clone, alone.values()) if alone else {}
    return [t for t, c in alone.items() if found[c].tasks == {t} and not found[c].is_merge]


def with_followed(workspace: Workspace, before: Tips | None, target: str | None, base: str) -> Tips:
    clone, follows = workspace.clone, workspace.settings.follows_base
    if target and before:
        arrivals = before.dropped if target != before.target else []
        for known in filter(None, (before.base, before.followed, *arrivals)):
            commit = history.fork(clone, known, target)
            if commit and not clone.contains(base, commit):
                # It stays on record while the base is not followed, for when it is again.
                return Tips(target, base, commit, rewritten=follows, follows_base=follows)
    followed = history.fork(clone, base, target) if target else base
    return Tips(target, base, followed or "", follows_base=follows)


def left_behind(
    workspace: Workspace, tips: Tips, landed: Sequence[Landed] = ()
) -> list[history.Entry]:
    """The target's own commits, whoever made them, whose changes the base lacks."""
    assert tips.target
    own = own_commits(workspace, tips.target, [tips.base, tips.followed or tips.base])
    return not_in_base(workspace, own, tips.base, tips.target, landed)


def own_commits(workspace: Workspace, tip: str, known: Sequence[str]) -> list[history.Entry]:
    return [e for e in history.since(workspace.clone, tip, known) if e.paths and not e.is_merge]


def of_no_task(
    commits: Sequence[history.Entry], held: Mapping[str, str], landed: Sequence[Landed]
) -> list[history.Entry]:
    """Without those that hold a task, or that a task has reverted."""
    known = {*held.values(), *(task.undoes for task in landed)}
    return [e for e in commits if e.commit not in known and e.tasks.isdisjoint(held)]


def not_in_base(
    workspace: Workspace,
    own: Iterable[history.Entry],
    base: str,
    top: str,
    landed: Sequence[Landed] = (),
    seen: Collection[str] = (),
) -> list[history.Entry]:
    """Of these commits, which lead to `top`, those whose changes the base lacks."""
    # A task's id in the base says nothing of what a person amended its commit with.
    named = {min(e.tasks, default=e.commit) if e.is_ours else e.commit: e for e in own}
    undoes = {task.held_in: task.undoes for task in landed}
    changes = [
        Landed(n, "", e.commit, e.commit, undoes=undoes.get(e.commit)) for n, e in named.items()
    ]
    # `top` is no squash's source if that squash has been merged back into it.
    held = holders(workspace.clone, changes, base, [top, *(c.commit for c in changes[-1:])], seen)
    return [entry for name, entry in named.items() if name not in held]


def merged_with_base(
    workspace: Workspace, target: str, base: str, landed: Sequence[Landed]
) -> trees.Replayed:
    own = own_commits(workspace, target, [base])
    left = not_in_base(workspace, own, base, target, landed, [target])
    return merged_over(workspace, target, base, [e for e in own if e not in left], landed)


def merged_over(
    workspace: Workspace,
    target: str,
    base: str,
    squashed: Sequence[history.Entry],
    landed: Sequence[Landed],
) -> trees.Replayed:
    """The two together, counting what was squashed into the base as history that they share.

    Git doesn't, so its merge would bring back a change that either side has reverted since.
    """
    clone = workspace.clone
    fork = history.fork(clone, base, target)
    if not (squashed and fork):
        return trees.merge(clone, target, base)
    shared = fork
    for entry in not_in_base(workspace, squashed, fork, target, landed):
        if not (replayed := trees.replay(clone, entry.commit, shared)).conflicts:
            shared = clone.commit(replayed.tree, shared, "shared")
    return trees.replay(clone, clone.commit(clone.tree_of(base), shared, "the base"), target)


def save(workspace: Workspace, tasks: Sequence[Landed]) -> set[str]:
    """Keep their commits in the repository, where any node finds them. Returns their ids."""
    if kept := {task.branch: task.commit for task in tasks if task.is_own}:
        workspace.retry_outages(lambda: workspace.clone.remote.keep(kept))
    return {task.task for task in tasks}


def obtained(workspace: Workspace, tasks: Sequence[Landed]) -> list[Landed]:
    return [task for task in tasks if obtain(workspace, task.commit)]


def obtain(workspace: Workspace, commit: str) -> bool:
    """Of a commit that may be on no branch."""
    if not workspace.clone.has(commit):
        try:
            workspace.retry_outages(lambda: workspace.clone.fetch_commit(commit))
        except (Unreachable, CredentialsRejected):
            raise  # which says nothing of the commit
        except WorkspaceError:
            return False
    return workspace.clone.has(commit)
