"""Reading the reports that a test runner wrote. A file's format is told from its content."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from lifecycle.gates.results import Results
from lifecycle.text import clip, one_line, plain
from workshop.gates.reports import go, jest, junit, tap, unittest
from workshop.gates.reports.case import Case

_MOST_BYTES = 100 << 20
_MOST_MESSAGES = 200
_ANYWHERE = "**/"
_INSTALLED = frozenset({".git", ".venv", "node_modules"})
_MALFORMED = (SyntaxError, LookupError, ValueError, TypeError, AttributeError, RecursionError)


def clear(folder: Path, glob: str) -> None:
    """So that no report counts but the next command's own."""
    for file in _files(folder.resolve(), glob):
        file.unlink()


def read(folder: Path, glob: str, command: str) -> Results:
    """A file that is not well formed, or is past the limit, reports no test."""
    folder = folder.resolve()
    # With a glob such as **/junit.xml, each package has its own, and names may repeat among them.
    by_package = glob.startswith(_ANYWHERE) and glob.count("/") == 1
    tests = [
        _placed(case, folder, file.parent if by_package else folder)
        for file in _files(folder, glob)
        for case in _cases(file)
    ]
    named = [(one_line("::".join(filter(None, case.names)), 300), case) for case in tests]
    passed, failed, skipped = (
        [(name, case) for name, case in named if case.outcome == outcome]
        for outcome in ("passed", "failed", "skipped")
    )
    explained = [*skipped[:_MOST_MESSAGES], *failed[:_MOST_MESSAGES]]
    return Results(
        command,
        passed=tuple(name for name, _ in passed),
        failed=tuple(name for name, _ in failed),
        skipped=tuple(name for name, _ in skipped),
        messages={name: plain(clip(c.message.strip(), 2000)) for name, c in explained if c.message},
        files={name: case.file for name, case in failed if case.file},
        ends_in_failure=bool(tests) and tests[-1].outcome == "failed",
    )


def _cases(file: Path) -> list[Case]:
    content = file.read_bytes() if file.stat().st_size <= _MOST_BYTES else b""
    start = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    try:
        if start.startswith(b"<"):
            return list(junit.read(content))
        if start.startswith(b'{"num'):
            return list(jest.read(content))
    except _MALFORMED:
        return []
    text = content.decode(errors="replace")
    return max((list(printed.read(text)) for printed in (go, unittest, tap)), key=len)


def _placed(case: Case, folder: Path, package: Path) -> Case:
    """With nothing in its name that depends on where the worktree was."""
    place = "" if package == folder else package.relative_to(folder).as_posix()
    names = [(name.startswith("/") and _within(package, name)) or name for name in case.names]
    file = case.outcome == "failed" and _within(package, case.file)
    return replace(case, names=(place, *names), file=str(Path(place, file)) if file else "")


def _within(folder: Path, path: str) -> str:
    """The longest end of the path that is a file in the folder. Commands see it elsewhere."""
    parts = PurePosixPath(path.lstrip("/")).parts
    ends = ("/".join(parts[start:]) for start in range(len(parts)) if ".." not in parts)
    return next((end for end in ends if os.path.isfile(folder / end)), "")  # noqa: PTH113


def _files(folder: Path, glob: str) -> list[Path]:
    """None that a link leads to: it may lie outside the worktree."""
    places = _folders(folder) if glob.startswith(_ANYWHERE) else [folder]
    found = {file for place in places for file in place.glob(glob.removeprefix(_ANYWHERE))}
    return [file for file in sorted(found) if file.is_file() and file.resolve() == file]


def _folders(folder: Path) -> Iterator[Path]:
    for place, inner, _ in os.walk(folder):
        inner[:] = set(inner) - _INSTALLED
        yield Path(place)
