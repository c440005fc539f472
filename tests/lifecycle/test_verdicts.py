"""From verdicts and reports to what follows for a task."""

from hypothesis import given
from hypothesis import strategies as st

from lifecycle.gates import policy
from lifecycle.gates.guard import lost_tests
from lifecycle.gates.results import Results
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.task.feedback import Feedback, FeedbackKind, refusals
from lifecycle.task.state import GateBroke, Passed, Rejected

names = st.sampled_from(["secops", "qa", "guard", "review-qa"])
verdicts = st.lists(
    st.builds(Verdict, names | st.just(policy.TARGET), st.sampled_from(Ruling), st.just("commit")),
    unique_by=lambda verdict: verdict.gate,
)


@given(st.lists(names, unique=True), verdicts, st.sampled_from([None, "a red tip"]))
def test_a_task_passes_exactly_if_each_missing_gate_passed_and_none_objected(missing, given, red):
    rulings = {v.gate: v.ruling for v in given if v.gate != policy.TARGET}
    event = policy.outcome(missing, given, red)
    all_passed = set(rulings.values()) <= {Ruling.PASSED} and rulings.keys() >= set(missing)
    assert (event == Passed()) == all_passed
    blamed = [gate for gate, ruling in rulings.items() if ruling is Ruling.REJECTED]
    assert isinstance(event, Rejected) == any(not (red and gate == "qa") for gate in blamed)
    assert not isinstance(event, GateBroke) or Ruling.ERROR in rulings.values()


def test_only_a_reviewers_refusal_outlasts_an_unblock_or_another_check_and_none_other_settings():
    said = [
        Feedback(FeedbackKind.REFUSAL, "no", {"of": "change", "lasting": True, "under": "these"}),
        Feedback(FeedbackKind.REFUSAL, "red", {"of": "tree", "under": "these"}),
    ]

    def standing(*more, settings="these"):
        return [refusal.of for refusal in refusals([*said, *more], settings)]

    assert standing() == standing(Feedback(FeedbackKind.ANSWER)) == ["change", "tree"]
    assert standing(Feedback(FeedbackKind.HINT)) == ["change"]
    assert standing(Feedback(FeedbackKind.EDIT, data={"check": "old"})) == ["change"]
    assert standing(settings="other") == []


tests = st.lists(st.sampled_from("abcdef"))


@given(tests, tests, tests)
def test_tests_are_lost_exactly_if_fewer_pass_or_one_that_passed_is_skipped(was, now, skipped):
    report = lost_tests(
        [Results("qa", tuple(was))], [Results("qa", tuple(now), skipped=tuple(skipped))]
    )
    assert bool(report.found) == bool(len(now) < len(was) or set(was) & set(skipped) - set(now))
