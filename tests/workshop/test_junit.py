import pytest

from workshop.gates import junit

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
    report = junit.read(tmp_path, "*.xml", "qa")
    assert report.passed == ("a::good",)
    assert (report.failed, report.skipped) == (("bad", "broken"), ("later",))
