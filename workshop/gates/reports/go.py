"""What `go test -v` prints. Each package's output comes in one piece, and its name last."""

import re
from collections import defaultdict
from collections.abc import Iterator

from workshop.gates.reports.case import Case, Outcome

_OUTCOMES: dict[str, Outcome] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
_TURN = re.compile(r"=== (?:RUN|PAUSE|CONT|NAME) +(\S*)$")
_RESULT = re.compile(r"--- (PASS|FAIL|SKIP): (\S+) \([\d.]+s\)$")
_PACKAGE = re.compile(r"(ok  |FAIL)\t(\S+)")


def read(text: str) -> Iterator[Case]:
    outcomes: dict[str, Outcome] = {}
    said, current, finished = defaultdict[str, list[str]](list), "", False
    for line in text.splitlines():
        if turn := _TURN.search(line):
            current = turn[1]
        elif result := _RESULT.search(line):
            current, outcomes[result[2]] = result[2], _OUTCOMES[result[1]]
        elif package := _PACKAGE.match(line):
            for name, outcome in outcomes.items():
                yield Case((package[2], name), outcome, "\n".join(said[name]))
            # It did not build, or it crashed, or it failed outside its tests.
            if package[1] == "FAIL" and not (finished and "failed" in outcomes.values()):
                yield Case((package[2],), "failed", "\n".join([*said[current], line]))
            outcomes, said, current, finished = {}, defaultdict(list), "", False
        elif line in ("PASS", "FAIL"):
            current, finished = "", True
        else:
            said[current].append(line.strip())
