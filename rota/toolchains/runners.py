"""Having a test runner report each test, and run only some files, with no plugin."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

FILES = "{files}"
_REPORT = "rota-report."
EVERY_REPORT = f"**/{_REPORT}*"


@dataclass(frozen=True)
class Runner:
    qa: str
    select: str
    report: str
    """A glob, from the folder in which it runs."""
    tests: str
    """A shell pattern for the files that `select` takes."""


def report_file(runner: str, suffix: str) -> str:
    return f"{_REPORT}{runner}.{suffix}"


def printing_to(file: str, quiet: str = "") -> str:
    """Goes before a command whose output is its report. Lines that match `quiet` are not shown."""
    shown = f' | sed -E "/{quiet}/d"' if quiet else ""
    return f"""bash -o pipefail -c '"$@" 2>&1 | tee {file}{shown}' - """


def for_each_file(script: str) -> str:
    """The words that a sed script makes of the files."""
    return f"$(printf '%s\\n' {FILES} | sed -E {shlex.quote(script)})"


def all_of(commands: Sequence[str]) -> str:
    """Runs each, even after one has failed."""
    if not commands[1:]:
        return "".join(commands)
    return f"(s=0; {'; '.join(f'{command} || s=$?' for command in commands)}; exit $s)"


def under_one_glob(runner: Runner) -> Runner:
    """With reports that `EVERY_REPORT` finds."""
    if _REPORT in runner.report:
        return runner
    found = shlex.quote(runner.report.replace("**/", "*/", 1).replace("**/", "*"))
    rename = f"""sh -c 'mv "$0" "${{0%/*}}/{_REPORT}${{0##*/}}"' {{}} ';'"""
    after = f"s=$?; find . -path {found} -exec {rename}; exit $s"
    qa, select = (f"({command}; {after})" for command in (runner.qa, runner.select))
    return Runner(qa, select, EVERY_REPORT, runner.tests)


def select_among(parts: Sequence[tuple[str, Runner]]) -> str:
    """Hands each file to its folder's runner, and fails on one that has none.

    A folder is a shell pattern that ends in a slash, or is empty.
    """
    known = "|".join(dict.fromkeys(folder + runner.tests for folder, runner in parts))
    steps = [f"set -- {FILES}", f"for f; do case $f in {known}) ;; *) exit 2;; esac; done", "s=0"]
    groups: dict[tuple[str, str, str], list[str]] = {}
    for folder, runner in parts:
        inner = [
            other + runner.tests
            for other, theirs in parts
            if other != folder and other.startswith(folder) and theirs.tests == runner.tests
        ]
        groups.setdefault((runner.select, runner.tests, "|".join(inner)), []).append(folder or "''")
    for (select, tests, others), folders in groups.items():
        cases = f"{others}) ;; " * bool(others) + f'"$d"{tests}) set -- "$@" "${{f#"$d"}}";;'
        own = f"for f; do shift; case $f in {cases} esac; done"
        run = '[ $# = 0 ] || { cd "./$d" && ' + select.replace(FILES, '"$@"') + "; }"
        steps.append(f"for d in {' '.join(folders)}; do ({own}; {run}) || s=$?; done")
    return f"({'; '.join(steps)}; exit $s)"
