"""Cutting a test run's output down to what helps to fix it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby, islice

from lifecycle.text import clip, one_line, plain

_MOST_LINES = 40
_ERROR = re.compile(r"(E +)?[\w.]*(Error|Exception): ")
"""Node prints its stack after this line, and Python before."""
_QUOTED_COMMAND = re.compile(r" `.*` exited with \d+[.:]$")
# How pytest, unittest, Go, Cargo, Jest, Mocha, Node, TAP, Maven and compilers start the line that
# names a failure.
_FAILURE = re.compile(
    rb"\n[ \t]{0,8}((?:FAILED |FAIL[: \t]|ERROR[: ]|--- FAIL|not ok |error[\[:]|\xe2\x97\x8f "
    rb"|\xe2\x9c[\x96\x98] |\d{1,4}\) |\[ERROR\]   \w|test \S+ \.\.\. FAILED)"
    rb"[^\n]{0,300})(?=[^\n]*\n)"
)


@dataclass(frozen=True)
class Failure:
    findings: str
    unrunnable: bool = False
    """The shell found no such program."""
    timed_out: bool = False
    output: str = ""
    """The findings without their heading, which quotes the command."""
    crashed: bool = False


class Failures:
    """Notes the lines that name a failure, wherever in a long output they are."""

    def __init__(self) -> None:
        self._lines: dict[str, None] = {}
        self._last_line = b"\n"

    def read(self, data: bytes) -> None:
        if len(self._lines) < _MOST_LINES:
            data = self._last_line + data
            self._last_line = data[max(data.rfind(b"\n"), 0) :][:400]
            for line in _FAILURE.findall(data)[: _MOST_LINES - len(self._lines)]:
                self._lines[plain(line.decode(errors="replace"))] = None

    @property
    def lines(self) -> list[str]:
        return list(self._lines)

    def digest(self, output: str, limit: int) -> str:
        shown = clip(output.strip(), limit)
        missing = [line for line in self._lines if line not in shown]
        return "\n".join([*missing, "[…]", shown]) if missing else shown


def failures_in(output: str) -> list[str]:
    failures = Failures()
    failures.read(f"{output}\n".encode(errors="replace"))
    return failures.lines


def with_tests(findings: str, failed: Mapping[str, str]) -> str:
    """The output may name only some of them, so they are listed from the report."""
    heading, _, output = findings.partition("\n")
    causes = {name: _cause(why) for name, why in islice(failed.items(), _MOST_LINES)}
    lines = [
        f"FAILED {name} {'(the same)' if cause and place else cause}".strip()
        for cause, names in groupby(causes, key=causes.__getitem__)
        for place, name in enumerate(names)
    ]
    if more := len(failed) - len(lines):
        lines.append(f"and {more} more")
    # When every test fails alike, the runner's own list says so once for each.
    common = [cause[:80] for cause, n in Counter(causes.values()).items() if cause and n > 1]
    rest = (x for x in output.split("\n") if not (failures_in(x) and any(c in x for c in common)))
    return "\n".join([heading, *lines, *rest]).strip()


def in_one_line(reason: str, limit: int) -> str:
    """For a list, where a failed command would leave no room for the cause."""
    heading = reason.partition("\n")[0]
    if (short := _QUOTED_COMMAND.sub("", heading)) == heading or heading == reason:
        return one_line(reason, limit)
    return one_line(f"{short} {gist(reason)}", limit)


def _cause(message: str) -> str:
    """pytest and Python put the code first, and other runners the cause."""
    found = re.search(r"^(?:E {3,}|(?=[\w.]*(?:Error|Exception)\b))(.+)", message, re.MULTILINE)
    return one_line(found[1] if found else message)


def gist(findings: str) -> str:
    """What went wrong, for a message. QA's first line names its command, which is a last resort."""
    heading, _, output = findings.partition("\n")
    lines = [line for line in output.splitlines() if line.strip()]
    last = list(filter(_ERROR.match, lines))[-1:] or lines[-3:]
    return clip("\n".join(failures_in(output)[:10] or last) or heading, 2000)
