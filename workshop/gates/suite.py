"""A project's tests on one commit, run again and again to see whose fault a failure is."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from lifecycle.gates.blame import Outcome
from lifecycle.gates.results import Results
from workshop.errors import SetupFailed
from workshop.gates.files import Files
from workshop.gates.running import Run, run_tests
from workshop.gates.trials import Trials

_MOST_SECONDS = 600


@dataclass
class Suite:
    trials: Trials
    commands: Sequence[str]
    glob: str
    in_steps: bool
    """Whether the steps of a chain are run one by one, so that a failed test hides none."""
    runs: list[Run] = field(default_factory=list)
    hints: Sequence[Results] = ()
    """For the target: the change's results, which may say where a test is."""
    is_qa: bool = True
    seconds: float = 0

    @property
    def has_time(self) -> bool:
        timed_out = any(run.failure and run.failure.timed_out for run in self.runs)
        return self.seconds < _MOST_SECONDS and not timed_out

    @property
    def latest_whole(self) -> Run | None:
        return next((run for run in reversed(self.runs) if run.is_whole), None)

    def run(self, tests: Collection[str] = ()) -> Outcome:
        began = time.monotonic()
        try:
            run = (self._only(tests) if tests and self.glob else None) or self._whole()
        except SetupFailed as error:
            run = Run.without_set_up(error)
        self.runs.append(run)
        self.seconds += time.monotonic() - began
        return run.outcome

    def _whole(self) -> Run:
        shell = self.trials.place().shell
        if self.is_qa:
            self.trials.workspace.hooks.count_qa_run()
        # A target whose linter fails may have failing tests behind that.
        how = {"in_steps": self.in_steps, "to_the_end": self.in_steps and bool(self.hints)}
        return run_tests(shell, self.commands, self.glob, None, **how)

    def _only(self, tests: Collection[str]) -> Run | None:
        """None unless their files are known, and a run of those reports each of them."""
        results = [*self.hints, *(each for run in self.runs for each in run.results)]
        hints = {name: file for each in results for name, file in each.files.items()}
        trials = self.trials
        if not trials.workspace.settings.gates.qa.select:
            return None
        files = Files(trials.workspace, trials.commit).holding(tests, hints)
        if not (command := trials.selecting(files)):
            return None
        run = replace(run_tests(trials.place().shell, [command], self.glob), is_whole=False)
        reported = {name for each in run.results for name in each.names}
        return run if reported.issuperset(tests) and not run.unexplained else None
