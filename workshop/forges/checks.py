"""Whether a commit's checks let it land."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from lifecycle.landing.pulls import Objection, Open, on_forge
from lifecycle.text import clip, one_line, plain
from lifecycle.waiting.wait import Wait
from workshop.forges.host import Check, CheckState

OUR_CONTEXTS = "rota/"
_MOST_EXPLAINED = 5


def required_checks(of_rules: Collection[str], of_settings: Collection[str] = ()) -> set[str]:
    """A rule that asks for one of Rota's own statuses does not say which of the others count."""
    return {name for name in of_rules if not name.startswith(OUR_CONTEXTS)}.union(of_settings)


def judge_checks(
    reported: Sequence[Check], required: Collection[str], patience: float
) -> Objection | Open:
    """Only the required checks count. Where none is required, all do."""
    checks = [
        check
        for check in reported
        if not check.name.startswith(OUR_CONTEXTS)
        and (not required or any(matches(check.name, pattern) for pattern in required))
    ]
    if failed := [check for check in checks if check.state is CheckState.FAILED]:
        findings = [_explained(check) for check in failed[:_MOST_EXPLAINED]]
        if others := [check.name for check in failed[_MOST_EXPLAINED:]]:
            findings.append(one_line(f"These failed too: {', '.join(others)}", 2000))
        return Objection(plain("\n\n".join(findings)))
    if stopped := [f"{c.name} ({c.word})" for c in checks if c.state is CheckState.STOPPED]:
        return Open(_listing("someone to run again", stopped))
    if expected := [check.name for check in checks if check.state is CheckState.EXPECTED]:
        return Open(_listing("CI to start", expected), patience, for_ci_to_start=True)
    absent = {
        pattern
        for pattern in required
        if not pattern.startswith(OUR_CONTEXTS)
        and not any(matches(check.name, pattern) for check in reported)
    }
    if awaited := sorted({c.name for c in checks if c.state is CheckState.PENDING} | absent):
        return Open(_listing("checks", awaited), patience)
    return Open()


def _listing(what: str, names: Sequence[str]) -> Wait:
    return on_forge(one_line(f"waits for {what}: {', '.join(names)}"))


def matches(name: str, pattern: str) -> bool:
    """A pattern is a name, or a glob with `*`, `?`, `[a-z]` and `{one,other}`."""
    if name != pattern and (choice := re.search(r"\{([^{}]*)\}", pattern)):
        before, after = pattern[: choice.start()], pattern[choice.end() :]
        return any(matches(name, before + each + after) for each in choice[1].split(","))
    return name == pattern or fnmatchcase(name, pattern)


def _explained(check: Check) -> str:
    heading = f"The check {check.name} on its pull request ended in {check.word}."
    return clip("\n".join(filter(None, [heading, *check.details()])), 8000)
