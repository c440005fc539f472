import json

import pytest

from tests.support.files import write
from workshop.gates import reports

CASES = (
    '<testcase classname="a" name="good"><system-out/></testcase>'
    '<testcase name="bad"><failure/></testcase><testcase name="broken"><error/></testcase>'
    '<testcase name="later"><skipped/></testcase>'
)


@pytest.mark.parametrize(
    "layout",
    [
        "<testsuite>{}</testsuite>",
        "<testsuites>{}</testsuites>",
        "<testsuites><testsuite><testsuite>{}</testsuite></testsuite></testsuites>",
    ],
)
def test_every_test_is_found_and_a_file_that_is_no_report_has_none(tmp_path, layout):
    others = ["", "<testsuite>", "<project/>", '<?xml version="1.0" encoding="none"?><a/>']
    for number, text in enumerate([*others, layout.format(CASES)]):
        (tmp_path / f"{number}.xml").write_text(text)
    report = reports.read(tmp_path, "*.xml", "qa")
    assert report.passed == ("a::good",)
    assert (report.failed, report.skipped) == (("bad", "broken"), ("later",))


JEST = {
    "numTotalTests": 2,
    "testResults": [
        {
            "name": "/where/commands/see/it/a.test.js",
            "status": "failed",
            "assertionResults": [
                {"fullName": "good", "status": "passed"},
                {"fullName": "bad", "status": "failed", "failureMessages": ["boom"]},
            ],
        },
        {"name": "/elsewhere/b.test.js", "status": "failed", "message": "", "assertionResults": []},
    ],
}
TAP = "> mocha\nok 1 good\nnot ok 2 bad\n  boom\nok 3 later # SKIP -\n# tests 2\n1..3\n"
GO = """=== RUN   TestGood
no newline--- PASS: TestGood (0.00s)
=== RUN   TestLater
    a_test.go:4: no db
--- SKIP: TestLater (0.00s)
=== RUN   TestBad
    a_test.go:5: boom
--- FAIL: TestBad (0.00s)
FAIL
FAIL\tex/a\t0.004s
FAIL\tex/b [build failed]
"""
UNITTEST = f"""test_bad (app.T.test_bad) ... FAIL
test_good (app.T.test_good)
Has a docstring. ... noise
ok
test_later (app.T) ... skipped 'no db'

{"=" * 70}
FAIL: test_bad (app.T.test_bad)
{"-" * 70}
AssertionError: boom

{"-" * 70}
Ran 3 tests in 0.002s
"""


@pytest.mark.parametrize(
    ("text", "passed", "failed", "skipped"),
    [
        (json.dumps(JEST), ["a.test.js::good"], ["a.test.js::bad", "b.test.js"], []),
        (TAP, ["good"], ["bad"], ["later"]),
        (GO, ["ex/a::TestGood"], ["ex/a::TestBad", "ex/b"], ["ex/a::TestLater"]),
        (UNITTEST, ["app.T::test_good"], ["app.T::test_bad"], ["app.T::test_later"]),
    ],
    ids=["Jest", "TAP", "Go", "unittest"],
)
def test_each_format_gives_each_tests_result_and_why(tmp_path, text, passed, failed, skipped):
    for name, content in {"report": text, "a.test.js": "", "b.test.js": ""}.items():
        (tmp_path / name).write_text(content)
    report = reports.read(tmp_path, "report", "qa")
    assert [*map(list, (report.passed, report.failed, report.skipped))] == [passed, failed, skipped]
    assert "boom" in report.messages[failed[0]]
    assert ("no db" in text) == ("no db" in str(report.messages))


@pytest.mark.parametrize(
    "cut",
    [TAP.partition("not ok")[0], UNITTEST.partition("=")[0], GO.replace("FAIL\nFAIL", "FAIL")],
)
def test_a_run_that_was_cut_short_has_a_failure_that_is_no_tests(tmp_path, cut):
    (tmp_path / "report").write_text(cut)
    assert {"(the run)", "ex/a"} & set(reports.read(tmp_path, "report", "qa").failed)


def test_each_packages_tests_are_named_apart_and_installed_ones_are_left_out(tmp_path):
    case = '<testsuite><testcase name="t" file="/x/t.js"><failure/></testcase></testsuite>'
    for package in (".", "apps/a", "node_modules/b"):
        write(tmp_path / package / "t.js", "")
        write(tmp_path / package / "junit.xml", case)
    report = reports.read(tmp_path, "**/junit.xml", "qa")
    assert report.files == {"t": "t.js", "apps/a::t": "apps/a/t.js"}
