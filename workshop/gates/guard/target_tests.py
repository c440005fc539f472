"""The target's own tests must pass on the new code."""

from lifecycle.guard import Check, GuardReport
from lifecycle.text import clip
from lifecycle.work import Ruling
from workshop.gates.failing import Failures
from workshop.gates.guard.case import Case


def check(case: Case) -> GuardReport:
    if case.with_target_tests == case.commit:
        return GuardReport()
    verdict = case.qa_on(case.with_target_tests)
    if verdict.ruling is Ruling.PASSED:
        return GuardReport()
    failures = Failures()
    failures.read(f"{verdict.findings}\n".encode(errors="replace"))
    reported = [name for report in verdict.reports for name in report.failed]
    return GuardReport.finding(
        Check.TARGET_TESTS,
        "QA fails with the target's tests in place of the change's",
        reported or failures.lines or [clip(verdict.findings, 250)],
    )
