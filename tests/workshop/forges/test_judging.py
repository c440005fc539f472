"""Checks and reviews, once a host has translated them."""

import pytest

from lifecycle.pulls import Objection, PullWait
from workshop.forges.checks import judge_checks, matches
from workshop.forges.host import Check, CheckState, LineComment, Review, Stance
from workshop.forges.reviews import judge_reviews


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [("CI / test [3.11]", True), ("CI / *", True), ("{CI,CD} / test*", True), ("CI", False)],
)
def test_a_required_check_is_a_name_or_a_pattern(pattern, expected):
    assert matches("CI / test [3.11]", pattern) is expected


def test_rotas_own_statuses_meet_a_pattern_and_are_never_judged():
    ours = [Check("rota/qa", CheckState.FAILED, "failure")]
    assert judge_checks(ours, ["*"], 9) == PullWait()
    assert judge_checks(ours, ["rota/qa", "CI / *"], 9) == PullWait("waits for checks: CI / *", 9)


@pytest.mark.parametrize(
    ("body", "on_a_line", "asks"),
    [
        (" /Revise\r\nRound it", "", True),
        ("", "/revise Round it", True),
        ("Looks good", "/revised", False),
        ("> /revise Round it\n\nDone", "", False),
    ],
)
def test_an_author_asks_only_by_starting_with_the_word_and_is_answered_once(body, on_a_line, asks):
    lines = [LineComment("cart.py", "+x", on_a_line)]
    said = [Review(7, "me", Stance.COMMENTS, body, line_comments=lambda: lines)]
    found = judge_reviews(said, "me", (), 0)

    assert isinstance(found, Objection) is asks
    assert not asks or ("Round it" in found.findings and found.reviews == (7,))
    assert judge_reviews(said, "me", (7,), 0) == judge_reviews(said, "other", (), 0) == PullWait()
