"""The Test Anything Protocol, as `mocha --reporter tap` prints it."""

import re
from collections.abc import Iterator
from itertools import takewhile
from textwrap import dedent

from workshop.gates.reports.case import UNFINISHED, Case

_RESULT = re.compile(r"^(not )?ok \d+(?: -)? ?(.*)\n?", re.MULTILINE)
_DIRECTIVE = re.compile(r" ?# (?:SKIP|TODO)\S*(?: -)? ?", re.IGNORECASE)
_PLAN = re.compile(r"^1\.\.\d+", re.MULTILINE)


def read(text: str) -> Iterator[Case]:
    _, *parts = _RESULT.split(text)
    for failed, title, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name, *reason = _DIRECTIVE.split(title, maxsplit=1)
        if reason:
            yield Case((name,), "skipped", reason[0])
        elif failed:
            lines = takewhile(lambda line: line[:1] in ("", " "), after.splitlines())
            yield Case((name,), "failed", dedent("\n".join(lines)))
        else:
            yield Case((name,), "passed")
    if parts and not _PLAN.search(text):
        yield UNFINISHED
