"""One commit, set up once, on which QA runs and then variants are tried.

A trial runs only the tests concerned, and is set up again only if its edits did not reach them.
"""

import shlex
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lifecycle.gates.paths import matching_in
from lifecycle.gates.results import failed_in
from lifecycle.gates.steps import without_linters
from lifecycle.gates.verdict import Verdict
from workshop.errors import SetupFailed
from workshop.gates.files import Files
from workshop.gates.place import Place
from workshop.gates.running import Run, run_tests, with_patience
from workshop.git import trees
from workshop.processes.shell import Shell
from workshop.workspace import Workspace

Edits = Mapping[str, trees.Entry | None]
Trial = Callable[[Shell], Run]
_MOST_SELECTED = 100
# Left to itself, pytest goes on to each file of tests, and spends most of its time on tracebacks.
_PYTEST_IN_A_HURRY = "--exitfirst --tb=native"


@dataclass
class Trials:
    workspace: Workspace
    commit: str
    branch: str
    commands: Sequence[str]
    """QA's."""
    passed: Verdict | None = None
    """QA's pass of the commit."""
    unread: set[str] = field(default_factory=set)
    """Changed files that the whole of QA did not read."""
    builds: bool = False
    """Whether tests are taken to use what set-up makes from the files."""
    _gate: str = ""
    _runs: int = 0
    _place: Place | None = None
    _runs_alone: dict[frozenset[str], bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.files = Files(self.workspace, self.commit)
        self._excused = frozenset(self.workspace.settings.gates.qa.known_failures)
        """Tests whose failure says nothing about a trial."""

    @cached_property
    def parent(self) -> str:
        return self.workspace.clone.parent_of(self.commit)

    @cached_property
    def changed(self) -> dict[str, trees.Difference]:
        return trees.compared(self.workspace.clone, self.parent, self.commit)

    @property
    def green_seconds(self) -> float:
        """How long QA took to pass, or 0 if that is not known."""
        return self.passed.seconds if self.passed else 0

    def on(self, commit: str, branch: str = "") -> "Trials":
        """The same QA on another commit, in the same worktree."""
        return Trials(self.workspace, commit, branch or self.branch, self.commands)

    def begin(self, gate: str) -> None:
        """What follows is shown as this gate's steps."""
        self._gate, self._runs = gate, 0
        self.workspace.hooks.show_step(gate)

    def _show(self, step: str) -> None:
        if self._gate:
            self.workspace.hooks.show_step(f"{self._gate}: {step}")

    def note_qa(self, excused: Collection[str], unread: set[str]) -> None:
        """What its first run showed, whatever the verdict."""
        self._excused, self.unread = self._excused.union(excused), unread

    def go_on_from(self, passed: Verdict | None) -> None:
        """QA's pass of the commit. What failed in that says nothing about a trial either."""
        self.passed = passed
        self._excused |= failed_in(passed.reports if passed else ())

    def prepare(self, commit: str = "") -> None:
        """Have the files as set-up left them. Raises SetupFailed."""
        commit = commit or self.commit
        if not (self._place and self._place.commit == commit and self._place.put_back()):
            self._show("set-up")
            began, self._place = time.monotonic(), None
            self._place = Place(self.workspace, commit, self.branch)
            self.workspace.setup_seconds.append(time.monotonic() - began)

    def discard(self) -> None:
        """The next trial gets a new checkout."""
        self._place = None

    def place(self, commit: str = "") -> Place:
        """The same, for one run."""
        self.prepare(commit)
        assert self._place
        self._place.is_used = True
        self._runs += 1
        self._show(f"test run {self._runs}")
        return self._place

    def run(
        self,
        edits: Edits,
        files: Sequence[str] = (),
        *,
        set_up: bool | None = None,
        in_a_hurry: bool = False,
        expected: str = "",
    ) -> Run:
        """The tests in these files. With none, or if they can't run alone, all but the linters.

        A failure whose message holds `expected` is known to come from the edits.
        """
        if command := self.selecting(files):
            trial = self.tests([command], in_a_hurry=in_a_hurry)
            run = replace(self.attempt(edits, trial, set_up=set_up, watched=files), is_whole=False)
            if self._counts(run, edits, files, expected):
                return run
        whole = self.tests(without_linters(self.commands), in_a_hurry=in_a_hurry)
        return self.attempt(edits, whole, set_up=set_up)

    def selecting(self, files: Sequence[str]) -> str:
        """The command that runs only these, if there is one."""
        settings = self.workspace.settings
        prefix = f"{settings.project.folder}/".lstrip("/")
        if not 0 < len(files) <= _MOST_SELECTED or not all(f.startswith(prefix) for f in files):
            return ""
        names = [file.removeprefix(prefix) for file in files]
        words = shlex.join(f"./{name}" if name.startswith(("-", "@")) else name for name in names)
        return settings.gates.qa.select.replace("{files}", words)

    def tests(self, commands: Sequence[str], *, in_a_hurry: bool = False) -> Trial:
        def trial(shell: Shell) -> Run:
            variables = {}
            if in_a_hurry and not self._excused:
                given = shell.environment().get("PYTEST_ADDOPTS", "")
                variables["PYTEST_ADDOPTS"] = f"{given} {_PYTEST_IN_A_HURRY}"
            shell = with_patience(shell, self.green_seconds)
            run = self.run_qa(shell, commands, variables, in_steps=bool(self._excused))
            return replace(run, excused=self._excused)

        return trial

    def run_qa(
        self,
        shell: Shell,
        commands: Sequence[str],
        variables: Mapping[str, str] | None = None,
        **how: bool,
    ) -> Run:
        """QA's commands or a part of them, with the report. Only a run of all tests is counted."""
        if list(commands) in (list(self.commands), without_linters(self.commands)):
            self.workspace.hooks.count_qa_run()
        glob = self.workspace.settings.gates.guard.report
        return run_tests(shell, commands, glob, variables, **how)

    def check(self, *commands: str) -> Trial:
        return lambda shell: run_tests(shell, commands, "")

    def attempt(
        self, edits: Edits, trial: Trial, *, set_up: bool | None = None, watched: Sequence[str] = ()
    ) -> Run:
        """`set_up` says whether that runs on the edited files. By default, only if it must."""
        table, folder = self.workspace.settings.workspace, self.workspace.settings.project.folder
        is_used = table.setup or matching_in(folder, list(edits), table.install_inputs)
        may_build = bool(edits and is_used) and set_up is not False
        if not (may_build and (set_up or self.builds)):
            place = self.place()
            place.edit(edits)
            written = [path for path, entry in edits.items() if entry]
            place.watch([*written, *watched])
            run = trial(place.shell)
            if run.is_red or not may_build or (written and place.read(written) == {*written}):
                return run
        clone = self.workspace.clone
        tree = trees.edited(clone, clone.tree_of(self.commit), edits)
        try:
            place = self.place(clone.commit(tree, self.parent, "A trial\n"))
        except SetupFailed as error:
            return Run.without_set_up(error)
        place.watch(watched)
        run = trial(place.shell)
        self.builds |= run.is_red and not set_up
        return run

    def _counts(self, run: Run, edits: Edits, files: Sequence[str], expected: str) -> bool:
        """Whether a run of only these files says what the whole would have said of them."""
        key = frozenset(files)
        if not run.is_red:
            if key.isdisjoint(edits):
                self._runs_alone[key] = True
            return not (self._place and self._place.unread(files) == key)
        messages = run.messages(failed_in(run.results)).values()
        if expected and messages and all(expected in message for message in messages):
            self._runs_alone[key] = True
        if key not in self._runs_alone:
            present = list(self.files.entries(files))
            control = self.tests([self.selecting(present)])
            self._runs_alone[key] = not (present and self.attempt({}, control).is_red)
        return self._runs_alone[key]
