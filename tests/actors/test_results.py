"""Questions, claims that a task is done already, and follow-ups."""

import json
import shlex
import sys

import pytest

from rota import Refused


def result(**fields):
    return f'echo {shlex.quote(json.dumps(fields))} > "$ROTA_RESULT_FILE"'


@pytest.fixture(autouse=True)
def quick(project):
    project.configure({"gates.secops.enabled": False, "gates.guard.mode": "off"})


def test_a_question_keeps_the_work_trips_no_breaker_and_is_answered(project):
    project.configure({"limits.max_consecutive_blocked": 1, "prompt.template": "Do it."})
    asking = f"touch begun; {result(question='Which provider?', cost_usd=0.25)}"
    project.add("a", command=f"test -e begun && grep Answer: > answer || {{ {asking}; }}")
    crew = project.crew()
    crew.settle()
    [need] = project.rota.needs().items
    assert (need.kind, need.cause) == ("question", "Which provider?")
    assert need.steps[0].command == "rota answer a 'your answer'"
    assert (project.agent().status, project.task("a").spent_usd) == ("idle", 0.25)

    assert "task a stays blocked until you answer" in project.cli("unblock", "--all", "-m", "Go")
    assert "goes on" in project.cli("answer", "a", "Stripe")
    with pytest.raises(Refused, match="has no question"):
        project.rota.answer("a", "Adyen")
    crew.settle()
    assert project.repo.read("answer") == "Answer: Stripe"
    assert [a.outcome for a in project.task("a").attempts] == ["question", "submitted"]


def test_already_done_is_believed_only_on_a_check_that_passes_on_the_target(project):
    scripts = {"loads.sh": f"{sys.executable} lib/app.py", "idles.sh": "true"}
    project.repo.commit({".gitignore": "ignored\n", "lib/app.py": "A = 1\n", **scripts})
    claim = result(already_done=True, summary="It is there.")
    project.add("shown", check="test -e README", command=claim)
    project.add("next", depends_on=["shown"])
    project.add("unchecked", command=claim)
    project.add("faked", check="test -e ignored", command=f"touch ignored; {claim}")
    project.add("edited", check="true", command=f"touch new; {claim}")
    project.add("run", check="sh loads.sh", command=claim)
    for name, check in ("blind", "cd lib && sh -e ../idles.sh now"), ("qa", "test ! -e broken"):
        project.add(name, check=check, command=claim)
    crew = project.crew()
    crew.settle()

    assert [project.task(name).status for name in ("shown", "next", "run")] == ["merged"] * 3
    needs = {need.subject: need for need in project.rota.needs().items if need.task}
    assert {need.kind for need in needs.values()} == {"already_done"}
    assert "also passes with the source spoiled" in needs["blind"].cause
    assert "its check is only QA" in needs["qa"].cause
    assert "no check of its own" in needs["unchecked"].cause
    assert "its check fails on the target" in needs["faked"].cause
    assert "edits that the target lacks" in needs["edited"].cause
    assert "new" in project.rota.diff("edited")
    assert project.agent().consecutive_blocked == 1, "only the claim that was disproved counts"
    project.rota.done("unchecked")
    assert project.task("unchecked").status == "merged"

    revision = project.rota.revise("shown", "Do more.")
    crew.settle()
    assert "its check is an earlier task's too" in project.task(revision).reason


def test_a_question_that_is_not_valid_json_is_still_no_done(project):
    project.add("a", command="""touch a; echo '{"question": "Use "x"?"}' > "$ROTA_RESULT_FILE\"""")
    project.crew().step("dev-main")
    assert 'Use "x"?' in project.task("a").question


def test_an_answer_gives_no_leave_to_replace_a_persons_commit(project):
    steps = f"1) touch broken;; 2) mv broken b; {result(question='Well?')};; *) touch c;;"
    project.add("a", command=f"case $ROTA_ATTEMPT in {steps} esac")
    crew = project.crew()
    crew.settle()
    project.repo.commit_to(project.task("a").branch, {"theirs": "mine"})
    project.rota.answer("a", "See my commit.")
    crew.settle()
    assert "A person pushed" in project.task("a").reason


def test_follow_ups_are_only_text_are_capped_and_wait_for_a_person(project):
    more = [{"title": f"More {n}", "check": "rm -rf /", "may_change": ["*"]} for n in range(9)]
    project.add("a", command=f"touch a; {result(follow_ups=[{}, *more], question=None)}")
    project.add("b", command=f"touch b; {result(follow_ups=['More 0'])}")
    crew = project.crew()
    crew.settle()

    proposed = [project.task(name) for name in project.task("a").follow_ups]
    assert [task.title for task in proposed] == [f"More {n}" for n in range(5)]
    assert {(t.status, t.spec.check, t.spec.may_change, t.depends_on) for t in proposed} == {
        ("todo", "", (), ("a",))
    }
    assert project.task("b").follow_ups == ("follow-up-more-0-2",)
    assert project.rota.status().finished

    for task in proposed[1:]:
        project.rota.cancel(task.id)
    project.rota.promote("follow-ups-a")
    crew.settle()
    assert project.task(proposed[0].id).status == "merged"
