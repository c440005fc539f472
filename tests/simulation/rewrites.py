"""What people do to the target and the base besides pushing: shipping, and changing history."""

from tests.simulation.git import BASE, PERSON, TARGET
from tests.simulation.people import act, move


@act(0.5, is_fault=True)
def reset_target(world):
    return _reset(world, TARGET)


@act(0.3, is_fault=True)
def reset_base(world):
    return _reset(world, BASE)


@act(0.2, is_fault=True)
def deleted_target(world):
    return TARGET in world.repository.branches and move(world, TARGET, None)


@act(0.5, is_fault=True)
def rewritten_target(world):
    return _rewrite(world, TARGET)


@act(0.3, is_fault=True)
def rewritten_base(world):
    return _rewrite(world, BASE)


@act(0.5, is_fault=True)
def merged_target(world):
    repository = world.repository
    base, target = repository.branches[BASE], repository.branches.get(TARGET)
    if not target or target in repository.history[base]:
        return False
    if base in repository.history[target] and world.random.random() < 0.5:
        return move(world, BASE, target)
    return _ship(world, target, (base, target), "Merge")


@act(0.7, is_fault=True)
def squashed_target(world):
    return _squash(world, _latest(world, TARGET)[:1])


@act(0.5, is_fault=True)
def partly_squashed_target(world):
    return _squash(world, _latest(world, TARGET)[1:])


@act(0.4, is_fault=True)
def one_task_squashed(world):
    """By itself, as a cherry-pick; and in half the cases, reverted there at once."""
    repository, base = world.repository, world.repository.branches[BASE]
    own = [c for c in _latest(world, TARGET) if repository.commits[c].tasks]
    if not (own := [c for c in own if c not in repository.history[base]]):
        return False
    picked = repository.commits[name := world.random.choice(own)]
    replayed = repository.merged(picked.parents[0], base, name)
    if replayed.conflicts or replayed.tree == repository.commits[base].tree:
        return False
    tip = repository.commit(replayed.tree, (base,), PERSON, picked.message, world.now)
    if world.random.random() < 0.5:
        tip = repository.commit(repository.commits[base].tree, (tip,), PERSON, "Revert", world.now)
        works = {repository.files(name).get(task) for task in picked.tasks}
        repository.taken_out[repository.commits[tip].authored] = works
    return move(world, BASE, tip)


def _latest(world, branch):
    """Its last few commits by first parents, newest first, without the repository's first."""
    commits, found = world.repository.commits, []
    commit = world.repository.branches.get(branch)
    while commit and commits[commit].parents and len(found) < 4:
        found.append(commit)
        commit = commits[commit].parents[0]
    return found


def _reset(world, branch):
    if not (latest := _latest(world, branch)):
        return False
    return move(world, branch, world.repository.commits[world.random.choice(latest)].parents[0])


def _rewrite(world, branch):
    """Drop or reword one commit, and replay those after it. The person gives up at a conflict."""
    repository, random = world.repository, world.random
    if not (latest := _latest(world, branch)):
        return False
    later = latest[random.randrange(len(latest)) :: -1]
    tip = repository.commits[later[0]].parents[0]
    for name in later[random.randint(0, 1) :]:
        old = repository.commits[name]
        if len(old.parents) > 1:  # `git rebase --rebase-merges` makes the merge anew
            other = old.parents[1]
            replayed = repository.merged(repository.merge_base(tip, other), tip, other)
        else:
            replayed = repository.merged(old.parents[0], tip, name)
        if replayed.conflicts:
            return False
        parents = (tip, *old.parents[1:])
        tip = repository.commit(
            replayed.tree, parents, PERSON, f"{old.message}\n", world.now, old.authored
        )
    return move(world, branch, tip)


def _squash(world, candidates):
    """With the messages quoted, as git does, or with a new one."""
    if not candidates:
        return False
    repository, top = world.repository, world.random.choice(candidates)
    base = repository.branches[BASE]
    new = repository.in_order(repository.history[top] - repository.history[base])
    quoted = [repository.commits[name].message for name in new if repository.paths(name)]
    message = "\n".join(["Squash", *world.random.choice((quoted, ()))])
    return _ship(world, top, (base,), message)


def _ship(world, top, parents, message):
    repository = world.repository
    base = repository.branches[BASE]
    merged = repository.merged(repository.merge_base(base, top), base, top)
    if merged.conflicts or merged.tree == repository.commits[base].tree:
        return False
    tip = repository.commit(merged.tree, parents, PERSON, message, world.now)
    repository.taken_out[repository.commits[tip].authored] = repository.taken_out_of(top)
    return move(world, BASE, tip)
