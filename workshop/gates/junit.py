"""Reading the JUnit XML files that a test runner wrote."""

from collections import defaultdict
from contextlib import suppress
from itertools import chain
from pathlib import Path

from lifecycle.gates.results import Results
from lifecycle.text import one_line

_MOST_BYTES = 100 << 20


def clear(folder: Path, glob: str) -> None:
    """So that no report counts but the next command's own."""
    for file in _files(folder, glob):
        file.unlink()


def read(folder: Path, glob: str, command: str) -> Results:
    """A file that is not well formed, or is past the limit, reports no test."""
    from junitparser import JUnitXml, JUnitXmlError, TestCase  # slow to import

    tests: defaultdict[str, list[str]] = defaultdict(list)
    for file in _files(folder, glob):
        if file.stat().st_size > _MOST_BYTES:
            continue
        with suppress(SyntaxError, JUnitXmlError, LookupError, ValueError, RecursionError):
            report = JUnitXml.fromfile(str(file))
            for case in chain(report.iterchildren(TestCase), *report):  # Node's are in no suite
                failed = case.is_failure or case.is_error
                fate = "failed" if failed else "skipped" if case.is_skipped else "passed"
                name = "::".join(filter(None, [case.classname, case.name]))
                tests[fate].append(one_line(name, 300))
    return Results(command, **{fate: tuple(names) for fate, names in tests.items()})


def _files(folder: Path, glob: str) -> list[Path]:
    """None that a link leads to: it may lie outside the worktree."""
    found = sorted(folder.resolve().glob(glob))
    return [file for file in found if file.is_file() and file.resolve() == file]
