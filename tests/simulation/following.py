"""The base moves: no person is asked without a cause, and no person's edit is dropped."""

import re

from tests.simulation.git import BASE, PERSON, TARGET
from tests.simulation.promises import STUCK
from tests.simulation.script import QA, failing

_BY_A_PERSON = re.compile(r"\bp\d+\b")


class Following:
    def __init__(self, world):
        self._world, self._repository = world, world.repository
        self._is_disturbed = False
        """Whether a fault has struck the merger since it last recorded a try."""
        self._restarted_for = None
        """The commit of the base that caused the latest restart."""
        self._owed = set()
        """The words that people had added to a target that Rota gave up unasked."""

    def after_fault(self, victim):
        self._is_disturbed |= victim.name == "merger"

    def after_move(self, is_forward):
        """A person who changes history, or deletes an old target, may be giving edits up."""
        self._restarted_for = None
        if not is_forward:
            self._owed.clear()

    def after_push(self, branch, old, new):
        repository, project = self._repository, self._world.state.project
        if branch != TARGET or not old or old in repository.history[new]:
            return
        if not project.rebase_wanted:
            return
        if project.rebase_is_automatic:
            self._world.note("the target starts again by itself")
            shipped = set().union(*map(self._words, repository.bases))
            self._owed |= self._words(old) - shipped
        else:
            self._owed.clear()

    def after_commit(self, before, after):
        if not before.projects:
            return
        was, project = before.project, after.project
        if project.rebase_wanted and project.rebase_is_automatic and not was.rebase_wanted:
            if self._restarted_for == after.seen_base == self._repository.branches[BASE]:
                self._broken("the target starts again twice for one commit of the base")
            self._restarted_for = after.seen_base
        tried = after.tried
        if tried and tried["target"] and project.base_try != was.base_try and not after.is_halted():
            if not (self._is_disturbed or self._needs_a_person(after, tried)):
                self._broken(f"a person is asked for what a coder could mend: {tried['problem']}")
            self._is_disturbed = False

    def at_rest(self, state):
        repository = self._repository
        base, target = repository.branches[BASE], repository.branches.get(TARGET)
        is_behind = target and base not in repository.history[target]
        if is_behind and state.settings.follows_base and not state.tried:
            yield "the target lacks some of the base, and nobody was told"
        if not state.project.rebase_wanted:
            known = [target or base, *(piece["name"] for piece in state.uncarried())]
            if gone := self._owed.difference(*map(self._words, known)):
                yield f"a restart has dropped a person's edit {min(gone)}"

    def _needs_a_person(self, state, tried):
        """A branch is red by itself, or the target has a commit of theirs, which may conflict."""
        repository, base, target = self._repository, tried["base"], tried["target"]
        if self._world.now < repository.refuses_until + 1:
            return True
        commands = [QA, *(m.qa.command for m in state.settings.modules.values() if m.qa)]
        if tried["fault"] == "red":
            return any(failing(repository.files(t), c) for t in (base, target) for c in commands)
        own = repository.history[target] - repository.history[base]
        return any(repository.commits[commit].committer == PERSON for commit in own)

    def _words(self, commit):
        return set(_BY_A_PERSON.findall(" ".join(self._repository.files(commit).values())))

    def _broken(self, how):
        self._world.promises.broken(STUCK, how)
