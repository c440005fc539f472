"""What Python's unittest prints when it is verbose, as under `manage.py test -v 2`."""

import re
from collections.abc import Iterator

from workshop.gates.reports.case import UNFINISHED, Case

_TEST = r"(\w+) \((\w+(?:\.\w+)*)\)"
_START = re.compile(rf"^{_TEST}(?= \.\.\. |\n.* \.\.\. )", re.MULTILINE)
_SKIP = re.compile(r""" \.\.\. (?:skipped ['"](.*)['"]|(expected failure))$""", re.MULTILINE)
_FAILURE = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \(([\w.]+)\)")
_END = re.compile(r"^-{70}\nRan \d+ tests? in ", re.MULTILINE)
_BEFORE_FAILURE, _BEFORE_TRACE = f"\n{'=' * 70}\n", f"{'-' * 70}\n"


def read(text: str) -> Iterator[Case]:
    body, *after_end = _END.split(text)
    progress, *failures = body.split(_BEFORE_FAILURE)
    cases: dict[tuple[str, ...], Case] = {}
    _, *parts = _START.split(progress)
    for method, owner, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        names = _names(method, owner)
        # A line for a subtest is indented, and the test's own then has no result.
        skip = _SKIP.search(after.partition("\n  ")[0])
        reason = (skip[1] or skip[2] or "") if skip else ""
        cases[names] = Case(names, "skipped" if skip else "passed", reason)
    for failure in failures:
        if found := _FAILURE.match(failure):
            names = _names(found[1], found[2])
            cases[names] = Case(names, "failed", failure.partition(_BEFORE_TRACE)[2])
    if after_end:
        yield from cases.values()
    elif cases:  # without the list of failures, nothing is known to have passed
        yield UNFINISHED


def _names(method: str, owner: str) -> tuple[str, ...]:
    return owner.removesuffix(f".{method}"), method  # Python 3.11 names the method twice
