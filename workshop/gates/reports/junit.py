"""JUnit XML, as pytest, Vitest, Node, Maven and Gradle write it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from workshop.gates.reports.case import Case, Outcome

_OUTCOMES: dict[str, Outcome] = {"failure": "failed", "error": "failed", "skipped": "skipped"}
_NODES_CLASS = "test"


def read(content: bytes) -> Iterator[Case]:
    return _cases(fromstring(content), ())


def _cases(element: Element, suites: tuple[str, ...]) -> Iterator[Case]:
    if element.tag == "testcase":
        yield _case(element, suites)
    elif element.tag in ("testsuite", "testsuites"):
        own = (element.get("name", ""),) if element.tag == "testsuite" else ()
        for child in element:
            yield from _cases(child, (*suites, *own))


def _case(element: Element, suites: tuple[str, ...]) -> Case:
    owner = element.get("classname", "")
    names = (*(suites if owner == _NODES_CLASS else [owner]), element.get("name", ""))
    file = element.get("file") or (names[-1] if owner == _NODES_CLASS else owner)
    for tag, outcome in _OUTCOMES.items():
        if (found := element.find(tag)) is not None:
            brief, whole = found.get("message", ""), (found.text or "").strip()
            if outcome == "skipped":
                return Case(names, outcome, whole if brief in ("", "true") else brief, file)
            return Case(names, outcome, whole if brief in whole else f"{brief}\n{whole}", file)
    return Case(names, "passed", file=file)
