"""Having the test runner write a JUnit report, where it can without a plugin."""

import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace

from rota.toolchains.folder import Folder, Guess
from workshop.coders.configuration import table

_REPORT = "rota-junit{}.xml"
_NODE_WITH_JUNIT = (20, 11)
_NODE_OPTIONS = (
    "--test-reporter=spec --test-reporter-destination=stdout "
    "--test-reporter=junit --test-reporter-destination="
)
_VITEST_OPTIONS = "--reporter=default --reporter=junit --outputFile.junit="


def with_reports(suites: Sequence[Guess], top: Folder) -> Sequence[Guess]:
    """All or none, under one glob: given a report, the guard counts no test that is not in it."""
    reported = []
    for number, suite in enumerate(suites, 1):
        folder = top.at(suite.folder)
        name = _REPORT.format(f"-{number}" if suites[1:] else "")
        qa, glob = _with_report(suite.qa, folder, folder.way_to(top, name))
        if glob.endswith(name):
            glob = _REPORT.format("-*" if suites[1:] else "")
        reported.append(replace(suite, qa=qa, report=glob))
    return reported if len({suite.report for suite in reported}) == 1 else suites


def _with_report(qa: str, folder: Folder, file: str) -> tuple[str, str]:
    """The command, and where it writes its report, if it does."""
    if " -m pytest " in qa:
        return f"{qa} --junitxml={file}", file
    if re.search(r"\bmvnw? ", qa):
        return qa, "**/target/surefire-reports/TEST-*.xml"
    if re.search(r"\bgradlew? ", qa):
        return qa, "**/build/test-results/**/TEST-*.xml"
    if qa not in ("npm test", "pnpm test", "yarn test"):
        return qa, ""
    script = str(table(folder.json("package.json"), "scripts").get("test"))
    if "reporter" in script:
        return qa, ""
    if re.search(r"(^|&& *)vitest\b[^&|;]*$", script):
        return f"{qa}{' --' if qa == 'npm test' else ''} {_VITEST_OPTIONS}{file}", file
    if re.fullmatch(r"node [^&|;]*--test\b[^&|;]*", script) and _node() >= _NODE_WITH_JUNIT:
        return f"NODE_OPTIONS='{_NODE_OPTIONS}{file}' {qa}", file
    return qa, ""


def _node() -> tuple[int, ...]:
    try:
        said = subprocess.check_output(["node", "--version"], text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ()
    return tuple(map(int, re.findall(r"\d+", said)))
