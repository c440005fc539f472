"""What people have said about tasks, and the checks that none of it is lost."""

from collections import defaultdict
from contextlib import contextmanager

from greenlet import getcurrent

from tests.simulation.promises import LOST, UNCHECKED

_FIELDS = ("title", "description", "priority", "module", "check")


class Statements:
    def __init__(self, world):
        self._world = world
        self._said = defaultdict(list)
        """By task: each text, with the attempt that was its latest then."""
        self._prompted = {}
        """By task: the latest attempt that had a prompt, and the words that were in it."""
        self._imported = defaultdict(str)
        """By task: the last description from its file that it could take."""
        self._commands = {}

    @contextmanager
    def _on_commit(self, note):
        """A command counts from its commit, whether or not its reply arrives."""
        self._commands[getcurrent()] = note
        try:
            yield
        finally:
            del self._commands[getcurrent()]

    def after_commit(self, before, after):
        if note := self._commands.get(getcurrent()):
            note(before.tasks, after.tasks)

    def saying(self, name, text):
        def note(before, after):
            if not (follow_ups := after.keys() - before.keys()):
                self._said[name].append((text, after[name].attempt or 0))
            elif text not in after[follow_ups.pop()].description:
                self._world.promises.broken(LOST, f"{text!r} is missing from its follow-up")

        return self._on_commit(note)

    def importing(self, file):
        def note(before, after):
            for spec in file.tasks:
                old, new = before[spec.id], after[spec.id]
                expected = old
                if old.status == "todo" and not old.attempt:
                    if spec.description != self._imported[spec.id]:
                        expected = old._replace(description=spec.description)
                    self._imported[spec.id] = spec.description
                for key in _FIELDS:
                    if getattr(new, key) != getattr(expected, key):
                        self._world.promises.broken(
                            LOST, f"an import set {spec.id}'s {key} wrongly"
                        )

        return self._on_commit(note)

    def task_prompt(self, real, assignment, findings, agents_md):
        prompt, name = real(assignment, findings, agents_md), assignment.task.id
        self._require(name, assignment.attempt, prompt)
        if assignment.attempt >= self._prompted.get(name, (0,))[0]:
            self._prompted[name] = assignment.attempt, prompt
        return prompt

    def review_prompt(self, real, subject, instructions, task, *rest):
        prompt, state = real(subject, instructions, task, *rest), self._world.state
        process = self._world.scheduler.running
        if state.tasks[task.id].checker == process.name and self._world.is_current(process):
            self._require(task.id, min(process.actor._job[0]), prompt)
        return prompt

    def at_landing(self, task):
        if task.id in self._prompted and not task.landed_at:
            _, prompt = self._prompted[task.id]
            if task.title not in prompt or task.description.strip() not in prompt:
                self._world.promises.broken(UNCHECKED, f"{task.id} lands, coded for other words")

    def _require(self, name, attempt, prompt):
        for text, said_in in self._said[name]:
            if said_in < attempt and text not in prompt:
                self._world.promises.broken(LOST, f"{text!r} is missing from a prompt for {name}")
