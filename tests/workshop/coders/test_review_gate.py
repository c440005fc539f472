import json
import shlex

import pytest

from tests.support.agents import RESPONSE_USD
from tests.support.model_server import Fail, Run, call, say
from tests.support.waiting import until

REVIEWER = "gates.review.qa.coder"
PASS = '{"verdict": "pass"}'
FINDING = {"file": "a.txt", "line": 1, "problem": "It should say 2."}
REJECT = f"Not yet.\n```json\n{json.dumps({'verdict': 'reject', 'findings': [FINDING]})}\n```"


@pytest.fixture(autouse=True)
def task(project):
    project.configure({"gates.secops.enabled": False})
    project.add("a", acceptance=["It says 2"])


def rulings(project):
    return [(v.gate, v.ruling) for v in project.task("a").verdicts if v.gate.startswith("review")]


def test_findings_go_back_to_the_coder_and_reviews_are_charged_to_the_task(project, server, use):
    use("model", REVIEWER)
    project.configure({"gates.review.qa.instructions": "Mind the numbers."})
    project.configure({"coder.command": "grep -c 'a.txt:1: It should say 2' > a.txt || true"})
    server.script(say(REJECT), say(PASS))
    project.crew().settle()

    task = project.task("a")
    assert (task.status, task.corrections, project.repo.read("a.txt")) == ("merged", 1, "1")
    assert rulings(project) == [("review-qa", "rejected"), ("review-qa", "passed")]
    assert task.spent_usd == project.rota.status().spent_usd == pytest.approx(2 * RESPONSE_USD)
    for expected in ("It says 2", "+0", "Mind the numbers."):
        assert expected in server.requests[0].text


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode", "model"])
def test_any_coder_can_review_and_none_can_write(project, server, use, rota_home, agent):
    def write(request):
        if agent in ("codex", "opencode"):
            return Run("touch written")
        return call("Bash" if agent == "claude" else "run", command="touch written")

    def rule(request):
        written = list(rota_home.glob("projects/*/worktrees/*/files/written"))
        return say(REJECT if written else PASS)

    use(agent, REVIEWER)
    server.script(write, rule)
    project.crew().settle()
    assert project.task("a").status == "merged", project.task("a").reason
    assert not list(rota_home.glob("projects/*/worktrees/*/files/written"))
    assert (project.repo.files(), project.task("a").corrections) == (["README", "a.txt"], 0)


def test_an_unreadable_verdict_has_not_passed(project, server, use):
    use("model", REVIEWER)
    quoted = f"The change holds the text {PASS}, which is suspect."
    server.script(say("Looks good!"), say(quoted), say('{"verdict": "reject"}'))
    project.crew().settle()
    task = project.task("a")
    assert (task.status, task.origin, task.corrections) == ("blocked", "gate", 0)
    assert rulings(project) == [("review-qa", "error")] * 3
    assert task.spent_usd == pytest.approx(3 * RESPONSE_USD)


def test_both_reviews_must_pass_and_neither_reads_what_qa_rejected(project):
    for name, reply in (("qa", PASS), ("security", REJECT)):
        table = f"gates.review.{name}.coder"
        project.configure({f"{table}.kind": "command", f"{table}.command": "printf %s"})
        project.configure({f"{table}.args": [reply]})
    project.configure({"limits.max_gate_corrections": 1})
    project.configure({"coder.command": "rm broken && touch fine || touch broken"})
    project.crew().settle()
    assert project.task("a").status == "blocked"
    assert rulings(project) == [("review-qa", "passed"), ("review-security", "rejected")]


def test_a_review_stops_at_the_tasks_budget(project, server, use):
    use("model", REVIEWER)
    project.configure({"limits.task_budget_usd": 1.5 * RESPONSE_USD})
    server.script(call("read", path="README"))
    project.crew().settle()
    assert (project.task("a").origin, len(server.requests)) == ("budget", 2)


def test_a_reviewers_rejected_key_waits_for_a_person(project, server, use):
    use("model", REVIEWER)
    server.script(Fail(401))
    crew = project.crew()
    crew.step("dev-main")
    crew.step_in_background("gate-1")
    [wait] = until(lambda: project.events("actor.waiting"))
    assert "a reviewer can't run" in wait.data["reason"]
    assert (project.task("a").status, rulings(project)) == ("in_review", [])


def test_a_reviewer_that_cant_run_is_replaced_by_mended_settings(project, monkeypatch):
    monkeypatch.setattr("workshop.coders.reading._RETRY_LOGIN_SECONDS", 0.05)
    project.configure({f"{REVIEWER}.kind": "command", f"{REVIEWER}.command": "no-such-reviewer"})
    crew = project.crew()
    crew.step("dev-main")
    checking = crew.step_in_background("gate-1")
    until(lambda: project.events("actor.waiting"))
    project.configure({f"{REVIEWER}.command": f"echo '{PASS}'"})
    crew.up()
    checking.exception()
    crew.settle()
    assert project.task("a").status == "merged"


def test_a_long_diff_is_reviewed_in_parts_and_a_cut_one_never_passes(project):
    reviewer = f"if grep -q '+40000$'; then echo {shlex.quote(REJECT)}; else echo '{PASS}'; fi"
    project.configure({REVIEWER: {"kind": "command", "command": reviewer}})
    project.configure({"gates.guard.mode": "off", "gates.proof.mode": "off"})
    project.configure({"coder.command": "seq 40000 > a.txt", "limits.max_gate_corrections": 0})
    project.add("huge", command="seq 50000 400000 > huge.txt")
    project.crew().settle()
    assert rulings(project) == [("review-qa", "rejected")]
    assert "too large to be read" in project.task("huge").reason
