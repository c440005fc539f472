"""Whether the records agree with git. Work is known by its task's file, never by Rota's trailer."""

from tests.simulation.git import BASE, PERSON, TARGET
from workshop.git.trees import Replayed


class Agreement:
    def __init__(self, world):
        self._world, self._repository = world, world.repository
        self._looked = {}
        """By merger: the place in `repository.bases` of the tip that it last looked at."""
        self._targets = {}
        """By merger: the target's tips since then."""
        self._followed = set()
        """The commits that Rota has seen in the base, while it followed that."""

    def after_look(self, process):
        self._looked[process] = len(self._repository.bases) - 1
        self._targets[process] = []
        self.after_move()

    def after_move(self):
        for tips in self._targets.values():
            tips.append(self._repository.branches.get(TARGET, self._repository.branches[BASE]))

    def after_commit(self, state):
        if not state.settings.follows_base:
            self._followed.clear()
        elif state.seen_base:
            self._followed |= self._repository.history[state.seen_base]

    def lost_at_landing(self, state, landing):
        """People go on while the merger tests, so any tip of the base since its look will do."""
        return self._missing(state, [landing.commit, *self._recent_bases()])

    def dropped_at_landing(self, landing):
        history = self._repository.history
        self._followed -= set(landing.commits.values())  # these are the target's own again
        built_on = history[landing.commit] & self._followed
        return sorted(built_on.difference(*map(history.get, self._recent_bases())))

    def at_rest(self, state):
        repository = self._repository
        tips = [tip for name, tip in repository.branches.items() if name in (BASE, TARGET)]
        for name in self._missing(state, tips):
            yield f"{name} is merged, and git does not hold it"
        for task in state.having("blocked"):
            work = task.landed_at and self._work(task)
            is_held = work and any(
                files.get(task.id) == work and task.reverts not in files
                for files in map(repository.files, tips)
            )
            if is_held and task.reason.startswith("It had merged"):
                yield f"{task.id} is blocked as lost, and git holds it"
        for name in sorted(self._world.promises.reverted):
            reverts = [task for task in state.having("merged") if task.reverts == name]
            is_out = not all(task.commit for task in reverts)  # by a rebase, or a person's word
            work = self._work(state.tasks[name])
            if work and not is_out and all(repository.files(t).get(name) == work for t in tips):
                yield f"{name} counts as reverted, and both branches hold it"
            elif not (reverts or state.tasks[name].reverts):
                yield f"{name} counts as reverted, and no revert of it is merged"
        if state.is_halted() and not (state.project.rebase_wanted or self._needs_rebase()):
            yield "the fleet waits for a rebase that git does not need"

    def is_put_back(self, task, revert):
        """By a person since the revert, on a tip that the merger may have looked at."""
        repository, commits = self._repository, self._repository.commits
        tips = [*self._recent_bases(), *self._targets[self._world.scheduler.running]]
        parent, paths = commits[task.commit].parents[0], repository.paths(task.commit)

        def has_it(name):
            """Its whole change, or where later edits hide that, its own file anew."""
            if repository.merged(parent, name, task.commit) == Replayed(commits[name].tree):
                return True
            work = self._work(task)
            return (
                work
                and task.id in repository.paths(name)
                and repository.files(name).get(task.id) == work
            )

        return any(
            commits[name].committer == PERSON
            and commits[name].time >= commits[revert.commit].time
            and repository.paths(name) & paths
            and has_it(name)
            for tip in tips
            for name in repository.history[tip]
        )

    def has_shipped(self, task):
        if not (work := self._work(task)):
            return task.commit and task.reverts  # which has no file of its own to look for
        return any(
            self._holds(self._world.state, tip, task.id, work) for tip in self._recent_bases()
        )

    def _needs_rebase(self):
        repository, history = self._repository, self._repository.history
        base, target = repository.branches[BASE], repository.branches.get(TARGET)
        if not target:
            return False
        own = history[target] - history[base]
        is_dropped = any(own & history[tip] for tip in repository.bases)
        fork = repository.merge_base(base, target)
        merged = repository.merged(fork, target, base)
        kept = repository.files(merged.tree).items()
        undoes_a_revert = any(
            repository.files(tip).get(name) != work and repository.files(commit).get(name) == work
            for tip in (base, target)
            for commit in history[tip] - history[fork]
            for name, work in kept
            if name in self._world.plans
        )
        return is_dropped or merged.conflicts or undoes_a_revert

    def _recent_bases(self):
        return self._repository.bases[self._looked[self._world.scheduler.running] :]

    def _work(self, task):
        return task.commit and self._repository.files(task.commit).get(task.id)

    def _missing(self, state, tips):
        return [
            task.id
            for task in state.having("merged")
            if (work := self._work(task))
            and not any(self._holds(state, tip, task.id, work) for tip in tips)
        ]

    def _holds(self, state, tip, name, work):
        """Or it did, and a person or a revert has changed that since."""
        repository = self._repository
        if repository.files(tip).get(name) == work or work in repository.taken_out_of(tip):
            return True
        reverts = {task.id for task in state.tasks.values() if task.reverts == name}
        return any(
            any(repository.files(parent).get(name) == work for parent in commit.parents)
            and repository.files(commit.tree).get(name) != work
            and (commit.committer == PERSON or commit.tasks & reverts)
            for commit in map(repository.commits.get, repository.history[tip])
        )
