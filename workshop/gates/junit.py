"""Reading the JUnit XML files that a test runner wrote."""

from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from lifecycle.gates.guard import JUnitReport
from lifecycle.text import one_line

_MOST_BYTES = 100 << 20
_FATES = {"failure": "failed", "error": "failed", "skipped": "skipped"}


def clear(folder: Path, glob: str) -> None:
    """So that no report counts but the next command's own."""
    for file in _files(folder, glob):
        file.unlink()


def read(folder: Path, glob: str, command: str) -> JUnitReport:
    """A file that is not well formed, or is past the limit, reports no test."""
    tests: defaultdict[str, list[str]] = defaultdict(list)
    for file in _files(folder, glob):
        try:
            root = ElementTree.parse(file) if file.stat().st_size <= _MOST_BYTES else None
        except (ElementTree.ParseError, LookupError, ValueError):
            continue
        for case in root.iter("testcase") if root else ():
            fate = next((_FATES[child.tag] for child in case if child.tag in _FATES), "passed")
            name = "::".join(filter(None, [case.get("classname"), case.get("name")]))
            tests[fate].append(one_line(name, 300))
    return JUnitReport(command, **{fate: tuple(names) for fate, names in tests.items()})


def _files(folder: Path, glob: str) -> list[Path]:
    """None that a link leads to: it may lie outside the worktree."""
    found = sorted(folder.resolve().glob(glob))
    return [file for file in found if file.is_file() and file.resolve() == file]
