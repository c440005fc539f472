"""One change before the guard: its files, and how QA fares on it and on variants of it."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from lifecycle.gates.paths import TEST_SETTINGS, TESTS, matching, matching_in
from lifecycle.gates.policy import TARGET
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.task.spec import TaskSpec
from workshop.gates.guard.mixed_files import restorer
from workshop.gates.judging import judge_twice
from workshop.gates.qa import QaGate
from workshop.git import trees
from workshop.workspace import Workspace

_MOST_TEXT = 2 << 20


@dataclass
class Case:
    workspace: Workspace
    task: TaskSpec
    commit: str
    branch: str
    just_run: Verdict | None
    recall: Callable[[str], Verdict | None]
    _ran: dict[str, Verdict] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.clone = self.workspace.clone
        self.settings = self.workspace.settings
        self.commands = self.settings.qa_commands(self.task.module)
        self.parent = self.clone.parent_of(self.commit)
        self.tree = self.clone.tree_of(self.commit)
        self.changed = trees.compared(self.clone, self.parent, self.commit)
        self.allowed = set(self.matching(list(self.changed), self.task.may_change))

    def matching(self, paths: Sequence[str], globs: Sequence[str]) -> list[str]:
        return matching_in(self.settings.project.folder, paths, globs)

    def tests_among(self, paths: Sequence[str]) -> list[str]:
        """Tests, and files that do nothing but set them up."""
        if own := self.settings.gates.guard.tests:
            return self.matching(paths, own)
        inner = {path.removeprefix(f"{self.settings.project.folder}/"): path for path in paths}
        return [inner[path] for path in matching(list(inner), [*TESTS, *TEST_SETTINGS])]

    @cached_property
    def judges(self) -> dict[str, trees.Entry | None]:
        """Each file in which the change touches tests or their settings, with that undone."""
        found = {path: self.changed[path].old for path in self.tests_among(list(self.changed))}
        for path, difference in self.changed.items():
            if path not in found and (restore := restorer(path, self.settings)):
                new = self.text(difference.new)
                if (mixed := restore(old := self.text(difference.old), new)) != new:
                    found[path] = difference.old if mixed == old else self.blob(mixed, difference)
        return found

    @cached_property
    def with_target_tests(self) -> str:
        """The commit with the target's tests in place of its own, but for those it may change."""
        undone = {path: entry for path, entry in self.judges.items() if path not in self.allowed}
        return self.variant(self.commit, undone)

    def variant(self, commit: str, entries: Mapping[str, trees.Entry | None]) -> str:
        """A commit to which no ref leads."""
        if not entries:
            return commit
        tree = trees.edited(self.clone, self.clone.tree_of(commit), entries)
        return self.clone.commit(tree, self.parent, "A trial of the guard's\n")

    def text(self, entry: trees.Entry | None) -> str:
        """Nothing, for what is missing, not a file, or too large to be written by hand."""
        if not (entry and entry.is_file):
            return ""
        content = self.clone.git.blob(entry.oid)
        return os.fsdecode(content) if len(content) <= _MOST_TEXT else ""

    def blob(self, text: str, like: trees.Difference) -> trees.Entry:
        oid = self.clone.git("hash-object", "-w", "--stdin", stdin=os.fsencode(text))
        return trees.Entry(like.old.mode if like.old else "100644", oid)

    def qa_on(self, commit: str) -> Verdict:
        """Nothing is run that this tree has passed before."""
        tree = self.clone.tree_of(commit)
        if self.just_run and tree == self.tree:
            return self.just_run
        if known := self._ran.get(tree) or self.recall(tree):
            return known
        gate = QaGate(self.commands, name=TARGET)
        self._ran[tree] = judge_twice(gate, self.workspace, commit, self.branch)
        return self._ran[tree]

    @property
    def passes(self) -> tuple[Verdict, ...]:
        return tuple(verdict for verdict in self._ran.values() if verdict.ruling is Ruling.PASSED)
