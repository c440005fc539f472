"""Git in memory: the user's repository, and each node's clone of it. Files merge whole."""

import hashlib
from dataclasses import dataclass
from types import SimpleNamespace

from lifecycle.task.change import SavedCommit
from workshop.errors import MissingParent, Outage, PushRejected, Stopped, WorkspaceError
from workshop.forges.local import LocalForge
from workshop.git.clone import TRAILER, Clone
from workshop.git.history import Entry
from workshop.git.trees import Replayed

BASE = "main"
TARGET = "rota/integration"
PERSON = "a person"
_PICKED = "Picked from "


@dataclass(frozen=True)
class Commit:
    tree: str
    time: int
    parents: tuple[str, ...]
    committer: str
    message: str
    authored: str
    """Who wrote it and when, which a rewrite keeps."""

    @property
    def tasks(self):
        lines = (line.strip().partition(f"{TRAILER}: ") for line in self.message.splitlines())
        return frozenset(task for before, _, task in lines if task and not before)


def _name_of(thing):
    return hashlib.sha1(repr(thing).encode()).hexdigest()


class Repository:
    def __init__(self):
        self.trees, self.commits, self.history = {}, {}, {}
        self.branches = {BASE: self.commit(self.tree({"readme": ""}), (), PERSON, "", 0)}
        self.kept = {}
        self.bases = [self.branches[BASE]]
        """Every tip that the base has had."""
        self.theirs = set()
        """The commits that people have pushed, and have not dropped themselves."""
        self.taken_out = {}
        """By a commit's `authored`: the work that it reverts, or whose revert it has squashed."""
        self.down_until = self.refuses_until = self.checked_out_until = 0.0
        self.has_news = False
        """Whether something has happened here that the merger can learn only by looking."""

    def tree(self, files):
        name = _name_of(sorted(files.items()))
        self.trees.setdefault(name, dict(files))
        return name

    def commit(self, tree, parents, committer, message, time, authored=None):
        authored = authored or (str(time) if committer == PERSON else f"Rota {int(time)}")
        made = Commit(tree, int(time), parents, committer, message, authored)
        name = _name_of(made)
        self.commits[name] = made
        self.history[name] = frozenset([name]).union(*(self.history[p] for p in parents))
        return name

    def files(self, commit_or_tree):
        commit = self.commits.get(commit_or_tree)
        return self.trees[commit.tree if commit else commit_or_tree]

    def paths(self, commit):
        """Those in which it differs from its first parent."""
        parents = self.commits[commit].parents
        return frozenset(_differing(self.files(parents[0]) if parents else {}, self.files(commit)))

    def in_order(self, commits):
        """Parents first."""
        return sorted(commits, key=lambda name: (len(self.history[name]), name))

    def taken_out_of(self, tip):
        authored = (self.commits[name].authored for name in self.history[tip])
        return {work for each in authored for work in self.taken_out.get(each, ())}

    def is_reachable(self, commit):
        tips = (*self.branches.values(), *self.kept.values())
        return any(commit in self.history[tip] for tip in tips)

    def merge_base(self, one, other):
        common = self.history[one] & self.history[other]
        return max(common, key=lambda name: (len(self.history[name]), name))

    def merged(self, base, ours, theirs):
        """A file that both changed stays as ours has it."""
        base, files, theirs = self.files(base), dict(self.files(ours)), self.files(theirs)
        conflicts = []
        for path in _differing(base, theirs):
            if files.get(path) not in (base.get(path), theirs.get(path)):
                conflicts.append(path)
            elif path in theirs:
                files[path] = theirs[path]
            else:
                files.pop(path, None)
        return Replayed(self.tree(files), tuple(conflicts))


def _differing(one, other):
    return sorted(path for path in one.keys() | other.keys() if one.get(path) != other.get(path))


class MemoryRemote:
    url = "the repository"
    local_path = _down_since = None
    followed = ()

    def __init__(self, world, held, stop):
        self._world, self._repository, self._stop = world, world.repository, stop
        self._held = held

    def contact(self):
        self._world.pause()
        self._world.reach("remote")
        if self._stop.is_set():
            raise Stopped
        if self._world.now < self._repository.down_until:
            self._down_since = self._down_since or self._world.now
            self._world.promises.in_an_outage(self._world.now - self._down_since)
            raise Outage("the repository does not answer")
        self._down_since = None

    def tips(self, *branches):
        self.contact()
        prefixes = tuple(name[:-1] for name in branches if name.endswith("*"))
        process = self._world.scheduler.running
        if prefixes and BASE in branches and not process.actor._job[0]:  # it has no batch in hand
            self._world.agreement.after_look(process)
        every = self._repository.branches.items()
        return {name: tip for name, tip in every if name in branches or name.startswith(prefixes)}

    def swap(self, branch, expected, commit):
        self._require(commit)
        self._push(lambda: self._move(branch, expected, commit))

    def keep(self, commits):
        self._require(*commits.values())

        def keep():
            self._repository.kept.update(commits)
            self._world.note(f"{', '.join(commits)} kept")
            self._world.promises.check_peoples_commits()

        self._push(keep)

    def delete(self, branches):
        def delete():
            for branch, tip in branches.items():
                self._move(branch, tip, None)

        if branches:
            self._push(delete)

    def fetch_kept(self, branch, into):
        self.contact()
        if branch not in self._repository.kept:
            raise WorkspaceError(f"nothing is kept of {branch}")
        self._held.update(self._repository.history[self._repository.kept[branch]])

    def fetch_commit(self, commit, into):
        """As a server that gives out only what a ref leads to."""
        self.contact()
        if not self._repository.is_reachable(commit):
            raise WorkspaceError(f"{self.url} does not have it")
        self._held.update(self._repository.history[commit])

    def _require(self, *commits):
        if not self._held.issuperset(commits):
            raise PushRejected("git push: bad object")

    def _push(self, apply):
        self.contact()
        self._world.reach("before push", None, apply)
        if self._world.now < self._repository.refuses_until:
            raise PushRejected("git push: a hook declined it")
        apply()
        self._world.reach("after push")
        self._world.pause()

    def _move(self, branch, expected, commit):
        branches = self._repository.branches
        if branches.get(branch) == commit:
            return
        if branches.get(branch) != expected:
            raise PushRejected("git push: stale info")
        if commit:
            branches[branch] = commit
        else:
            del branches[branch]
        self._world.pushed(branch, expected, commit)


class MemoryForge(LocalForge):
    def obstacle(self, target):
        if self.remote._world.now < self.remote._repository.checked_out_until:
            return f"{target} is checked out; switch that to another branch"
        return None


class MemoryClone(Clone):
    """It holds only what this node has made, fetched or unbundled."""

    def __init__(self, world, node, user, stop):
        path = SimpleNamespace(exists=lambda: bool(node.commits))
        super().__init__(path, _Commands(self), MemoryRemote(world, node.commits, stop), user)
        vars(self).update(world=world, repository=world.repository, held=node.commits)

    def ensure(self, base):
        if not self.held:
            self.fetch(base, "base")

    def fetch(self, branch, name):
        self.remote.contact()
        if branch not in self.repository.branches:
            raise WorkspaceError(f"couldn't find remote ref {branch}")
        tip = self.repository.branches[branch]
        self.held.update(self.repository.history[tip])
        return tip

    def bundled(self, commit, onto=None, *, is_uploaded=False):
        prerequisite = self.repository.merge_base(commit, onto or self.parent_of(commit))
        return SavedCommit(commit, f"{commit} {prerequisite}".encode())

    def commit(self, tree, parent, message, merged=None, at=None):
        parents = (parent, merged) if merged else (parent,)
        self.require(*parents)
        time = self.world.now if at is None else at
        made = self.repository.commit(tree, parents, self.user.partition("@")[0], message, time)
        self.held.add(made)
        return made

    def picked(self, commit, tree, onto):
        old = self._header(commit)
        message = f"{old.message}\n{_PICKED}{commit}"
        made = self.repository.commit(tree, (onto,), PERSON, message, self.world.now, old.authored)
        self.held.add(made)
        return made

    def parents_of(self, commit):
        return list(self._header(commit).parents)

    def has(self, commit):
        return commit in self.held

    def made(self, commit):
        return self._header(commit).committer != PERSON

    def contains(self, tip, commit):
        return tip in self.held and commit in self.repository.history[tip]

    def require(self, *commits):
        if missing := [commit for commit in commits if commit not in self.held]:
            raise WorkspaceError(f"git: bad object {missing[0]}")

    def _header(self, commit):
        self.require(commit)
        return self.repository.commits[commit]


class _Commands:
    """The few git commands that the jobs run by themselves."""

    def __init__(self, clone):
        self._clone = clone

    def __call__(self, *words, stdin=b""):
        clone = self._clone
        match words:
            case ("bundle", "unbundle", _):
                commit, prerequisite = stdin.decode().split()
                if not clone.has(prerequisite):
                    raise MissingParent("the repository lacks these prerequisite commits")
                return clone.held.update(clone.repository.history[commit])
        raise NotImplementedError(f"the simulation has no git {words[0]}")


# In place of the functions of these names in `workshop.git.trees`.


def replay(clone, commit, onto):
    clone.require(onto)
    return clone.repository.merged(clone.parent_of(commit), onto, commit)


def merge(clone, ours, theirs):
    clone.require(ours, theirs)
    return clone.repository.merged(clone.repository.merge_base(ours, theirs), ours, theirs)


def differences(clone, old, new):
    old, new = clone.repository.files(old), clone.repository.files(new)
    return {path: old.get(path) for path in _differing(old, new)}


def edited(clone, tree, entries):
    files = clone.repository.files(tree) | entries
    return clone.repository.tree({path: text for path, text in files.items() if text is not None})


def empty(clone):
    return clone.repository.tree({})


def left_over(clone, commit, replayed):
    return f"Make your changes to {', '.join(replayed.conflicts)} again."


# In place of the functions of these names in `workshop.git.history`.


def present(clone, commits):
    return clone.held.intersection(commits)


def within(clone, tip, commits):
    if known := present(clone, commits):
        clone.require(tip)
        known &= clone.repository.history[tip]
    return known


def fork(clone, one, other):
    return clone.repository.merge_base(one, other) if {one, other} <= clone.held else None


def since(clone, tip, known):
    clone.require(tip)
    repository = clone.repository
    new = repository.history[tip].difference(*map(repository.history.get, present(clone, known)))
    return [_entry(repository, commit) for commit in repository.in_order(new)]


def has_own_changes(clone, entry):
    repository = clone.repository
    if not entry.is_merge:
        return bool(entry.paths)
    ours, theirs = repository.commits[entry.commit].parents
    merged = repository.merged(repository.merge_base(ours, theirs), ours, theirs)
    return bool(merged.conflicts) or merged.tree != repository.commits[entry.commit].tree


def entries(clone, commits):
    return {commit: _entry(clone.repository, commit) for commit in sorted(present(clone, commits))}


def _entry(repository, name):
    commit = repository.commits[name]
    is_merge, is_ours = len(commit.parents) > 1, commit.committer != PERSON
    subject = commit.message.partition("\n")[0]
    paths = repository.paths(name)
    lines = commit.message.splitlines()
    picked = frozenset(line.removeprefix(_PICKED) for line in lines if line.startswith(_PICKED))
    return Entry(name, is_merge, is_ours, commit.authored, subject, commit.tasks, paths, picked)
