"""Checks and reviews, once a host has translated them."""

import pytest

from lifecycle.landing.pulls import Objection, Open, on_forge
from workshop.forges import workflows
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
    assert judge_checks(ours, ["*"], 9) == Open()
    assert judge_checks(ours, ["rota/qa", "CI / *"], 9) == Open(
        on_forge("waits for checks: CI / *"), 9
    )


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
    assert judge_reviews(said, "me", (7,), 0) == judge_reviews(said, "other", (), 0) == Open()


@pytest.mark.parametrize(
    ("on", "is_awaited"),
    [
        ("push", True),
        ("pull_request", True),
        ("{pull_request: {paths: ['src/**']}}", True),
        ("{pull_request: {paths-ignore: ['**.md']}}", True),
        ("{pull_request: {paths: ['docs/**']}}", False),
        ("{pull_request: {paths-ignore: ['**.md', 'src/**']}}", False),
        ("{pull_request: {branches: [main]}}", False),
        ("{pull_request: {types: [opened]}}", False),
        ("{push: {paths: ['src/**']}}", False),
        ("pull_request_target", False),
    ],
)
def test_a_workflow_is_awaited_only_if_every_head_starts_it(on, is_awaited):
    workflow = workflows.parse("ci.yml", f"on: {on}".encode())
    changed = ["README.md", "src/cart/tax.py"]
    assert workflow.is_sure_to_run("rota/task/a", "rota/integration", changed) is is_awaited
