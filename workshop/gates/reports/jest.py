"""The file of `jest --json --outputFile`."""

import json
from collections.abc import Iterator

from workshop.gates.reports.case import Case, Outcome

_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}


def read(content: bytes) -> Iterator[Case]:
    for suite in json.loads(content)["testResults"]:
        file, tests = str(suite["name"]), suite["assertionResults"]
        for test in tests:
            outcome = _OUTCOMES.get(test["status"], "skipped")
            message = "\n".join(test.get("failureMessages") or [])
            yield Case((file, str(test["fullName"])), outcome, message, file)
        # It could not be loaded, or failed after its tests.
        if suite["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            yield Case((file,), "failed", str(suite["message"]), file)
