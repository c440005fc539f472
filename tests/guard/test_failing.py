"""What a coder is told of tests that fail."""

from workshop.gates.failing import gist, with_tests


def test_every_test_of_the_report_is_named_and_a_cause_that_they_share_is_given_once():
    shared = "NodeNotFoundError: 0005 has no parent"
    failed = {"a": shared, "b": shared, "c": "AssertionError: 1 != 2"}
    output = f"ERROR a - {shared}\nERROR b - {shared}\npackages/web test: 3 failed"
    told = with_tests(f"QA: `test` exited with 1.\n{output}", failed)
    assert told.splitlines()[1:] == [
        f"FAILED a {shared}",
        "FAILED b (the same)",
        "FAILED c AssertionError: 1 != 2",
        "packages/web test: 3 failed",
    ]
    assert gist(told).startswith(f"FAILED a {shared}")


def test_past_forty_the_rest_are_counted():
    told = with_tests("QA failed.", {f"t{n}": "" for n in range(45)})
    assert told.endswith("FAILED t39\nand 5 more")
