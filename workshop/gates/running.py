"""Running QA's commands once, and reading each test's result."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from lifecycle.gates.blame import Outcome
from lifecycle.gates.results import Results, names_in, passed_in
from lifecycle.gates.steps import steps_of
from workshop.gates import reports
from workshop.gates.failing import Failure, Failures
from workshop.processes.shell import Shell

_FINDINGS_LIMIT = 8000
_SPARE_SECONDS = 60


@dataclass(frozen=True)
class Run:
    results: tuple[Results, ...] = ()
    failure: Failure | None = None
    """The first, unless a later one is `unexplained`."""
    failed: frozenset[str] = frozenset()
    """The tests that made a command fail."""
    failed_steps: tuple[str, ...] = ()
    unexplained: str = ""
    """A command that failed otherwise: by a crash, or in a step that reports no test."""
    completed: tuple[str, ...] = ()
    """The commands that had no such failure."""
    is_whole: bool = True
    excused: Collection[str] = ()

    @classmethod
    def without_set_up(cls, error: Exception) -> "Run":
        return cls(failure=Failure(str(error), output=str(error)), unexplained="workspace.setup")

    @property
    def unexcused(self) -> list[str]:
        return sorted(self.failed.difference(self.excused))

    @property
    def is_red(self) -> bool:
        return bool(self.unexplained or self.unexcused)

    @property
    def names(self) -> list[str]:
        return names_in(self.results)

    def messages(self, tests: Iterable[str]) -> dict[str, str]:
        """Why each of these failed or was skipped, as far as the report says."""
        every = {name: text for each in self.results for name, text in each.messages.items()}
        return {name: every.get(name, "") for name in tests}

    @property
    def outcome(self) -> Outcome:
        failed = self.failed.union(filter(None, [self.unexplained]))
        passed = frozenset(passed_in(self.results)).union(self.completed)
        timed_out = bool(self.failure and self.failure.timed_out)
        return Outcome(failed, passed - failed, self.is_whole, timed_out)


def with_patience(shell: Shell, green_seconds: float | None) -> Shell:
    """For edited files, on which tests may hang. A run that passed says how long to wait."""
    seconds = _SPARE_SECONDS + 5 * green_seconds if green_seconds else shell.timeout
    return replace(shell, timeout=min(shell.timeout, seconds))


def run_commands(
    shell: Shell, commands: Sequence[str], variables: Mapping[str, str] | None = None
) -> Failure | None:
    """Run each in turn as CI would, up to the first that fails. None if all pass."""
    for command in commands:
        failures = Failures()
        shell.log.reader = failures.read
        result = shell.run_to_end(command, {"CI": "true", **(variables or {})})
        if not result.ok:
            output = shell.log.mask(failures.digest(result.output, _FINDINGS_LIMIT))
            findings = shell.log.mask(f"QA: `{command}` {result.described}.\n{output}".strip())
            return Failure(findings, result.unrunnable, result.timed_out, output, result.crashed)
    return None


def run_tests(
    shell: Shell,
    commands: Sequence[str],
    glob: str,
    variables: Mapping[str, str] | None = None,
    *,
    in_steps: bool = False,
    to_the_end: bool = False,
) -> Run:
    """It goes on past tests that fail. `in_steps` does so within a chain of commands too.

    `to_the_end` goes on past any other failure as well.
    """
    run = Run()
    for command in commands:
        reported = Results(command)
        for step in steps_of(command) if in_steps else [command]:
            if glob:
                reports.clear(shell.folder, glob)
            failure = run_commands(shell, [step], variables)
            results = (
                _masked(reports.read(shell.folder, glob, step), shell) if glob else Results(step)
            )
            reported += results
            if failure:
                run = _with_failure(run, command, results, failure)
            if run.unexplained and not to_the_end:
                break
        run = replace(run, results=(*run.results, reported) if glob else ())
        if run.unexplained and not to_the_end:
            break
        if not run.unexplained:
            run = replace(run, completed=(*run.completed, command))
    return run


def _with_failure(run: Run, command: str, results: Results, failure: Failure) -> Run:
    run = replace(run, failed=run.failed.union(results.failed), failure=run.failure or failure)
    if run.unexplained or (results.failed and not (failure.timed_out or failure.crashed)):
        return replace(run, failed_steps=(*run.failed_steps, results.command))
    return replace(run, failure=failure, unexplained=command)


def _masked(results: Results, shell: Shell) -> Results:
    messages = {name: shell.log.mask(text) for name, text in results.messages.items()}
    return replace(results, messages=messages)
