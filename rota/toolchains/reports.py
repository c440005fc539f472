"""Having the test runner write a JUnit report, where it can without a plugin."""

import re
import subprocess
from dataclasses import replace

from rota.toolchains.folder import Folder, Guess, table

REPORT = "rota-junit.xml"
_NODE_WITH_JUNIT = (20, 11)
_NODE_OPTIONS = (
    "--test-reporter=spec --test-reporter-destination=stdout "
    f"--test-reporter=junit --test-reporter-destination={REPORT}"
)
_VITEST_OPTIONS = f"--reporter=default --reporter=junit --outputFile.junit={REPORT}"


def with_report(found: Guess, start: Folder) -> Guess:
    qa, folder = found.qa, replace(start, path=start.root / found.folder)
    if " -m pytest " in qa:
        return replace(found, qa=f"{qa} --junitxml={REPORT}", report=REPORT)
    if re.search(r"\bmvnw? ", qa):
        return replace(found, report="**/target/surefire-reports/TEST-*.xml")
    if re.search(r"\bgradlew? ", qa):
        return replace(found, report="**/build/test-results/**/TEST-*.xml")
    if qa not in ("npm test", "pnpm test", "yarn test"):
        return found
    script = str(table(folder.json("package.json"), "scripts").get("test"))
    if "reporter" in script:
        return found
    if re.search(r"(^|&& *)vitest\b[^&|;]*$", script):
        options = f"-- {_VITEST_OPTIONS}" if qa == "npm test" else _VITEST_OPTIONS
        return replace(found, qa=f"{qa} {options}", report=REPORT)
    if re.fullmatch(r"node [^&|;]*--test\b[^&|;]*", script) and _node() >= _NODE_WITH_JUNIT:
        return replace(found, qa=f"NODE_OPTIONS='{_NODE_OPTIONS}' {qa}", report=REPORT)
    return found


def _node() -> tuple[int, ...]:
    try:
        said = subprocess.check_output(["node", "--version"], text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ()
    return tuple(map(int, re.findall(r"\d+", said)))
