"""The target's own tests must pass on the new code."""

from lifecycle.gates.guard import Check, GuardReport
from lifecycle.gates.verdict import Ruling
from lifecycle.text import clip, counted
from workshop.gates.failing import Failures
from workshop.gates.guard.case import Case
from workshop.gates.syntax import defined_tests
from workshop.jobs.checking import break_source


def check(case: Case) -> GuardReport:
    if case.with_target_tests == case.commit:
        return GuardReport()
    verdict = case.qa_on(case.with_target_tests)
    if verdict.ruling is Ruling.PASSED:
        return GuardReport()
    if _target_has_none(case):
        why = "the target's tests, since it has none yet and fails QA"
        return GuardReport.unable(Check.TARGET_TESTS, why)
    failures = Failures()
    failures.read(f"{verdict.findings}\n".encode(errors="replace"))
    reported = [name for report in verdict.reports for name in report.failed]
    if verdict.ruling is not Ruling.REJECTED:
        text = "The target's tests can't run on this change"
    elif reported:
        verb = "expects" if len(reported) == 1 else "expect"
        text = f"This change alters what {counted(len(reported), 'test')} {verb}"
    else:
        text = "This change alters what the tests expect"
    items = reported or failures.lines or [clip(verdict.findings, 250)]
    return GuardReport.finding(Check.TARGET_TESTS, text, items)


def _target_has_none(case: Case) -> bool:
    """Most runners fail where they find no test, so a project's first tests would be held."""
    if case.tests_among(list(break_source.files_of(case.clone, case.parent))):
        return False
    if any(defined_tests(case.text(case.changed[path].old)) for path in case.judges):
        return False
    return case.qa_on(case.parent).ruling is not Ruling.PASSED
