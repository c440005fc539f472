"""A task's pull request on GitHub, where the target has no rules of its own."""

import socket

import pytest

from persistence.db.transaction import Fenced
from tests.support.forges import KEEP_THE_PROMPT, WORKERS, passed, states
from tests.support.github import FINE_GRAINED
from tests.support.repo import TARGET
from tests.support.waiting import until
from workshop.folders import remove


def test_a_batch_lands_by_one_push_and_its_pull_requests_show_as_merged(project, hub, server):
    project.configure({"gates.secops.enabled": True})
    crew = passed(project, "a", "b", "c")
    gated = project.task("b").commit

    crew.settle("merger")
    crew.workers["merger"].rest()

    assert hub.repo.landed() == ["a", "b", "c"]
    assert [pull.state for pull in hub.pulls.values()] == ["merged"] * 3
    assert {name: s["state"] for name, s in hub.statuses[gated].items()} == {
        "rota/qa": "success",
        "rota/secops": "success",
        "rota/guard": "success",
        "rota/proof": "success",
    }
    assert not server.seen("PUT")
    assert hub.repo.git("for-each-ref", "--format=%(refname:short)").split() == ["main", TARGET]
    assert project.repo.branches() == ["main"]


def test_a_gatekeeper_that_dies_after_opening_leaves_one_pull_request(project, hub, server):
    project.add("a")
    crew = project.crew()
    crew.step("dev-main")
    server.before("POST .*/pulls", lambda: crew.crash("gate-1"))
    with pytest.raises(Fenced):
        crew.step("gate-1")
    crew.start_missing()
    crew.settle()

    assert len(server.seen("POST .*/pulls")) == 1
    assert hub.pull("a").state == "merged"


def test_a_tasks_words_mention_nobody_and_close_nothing(project, hub):
    description = "```\n@everyone fixes #9\n" + "long " * 40_000
    project.rota.add("修复 " * 300, id="a", description=description)
    project.crew().settle()

    _, fenced, after = hub.pull("a").body.split("````")
    assert "@everyone fixes #9" in fenced and not after


@pytest.mark.parametrize(
    ("conclusion", "timeout", "waiting"),
    [(None, "1ms", "waits for checks: ci"), ("cancelled", "1h", "run again: ci (cancelled)")],
)
def test_a_check_that_will_not_finish_is_left_to_a_person(
    project, hub, conclusion, timeout, waiting
):
    project.configure({"forge.checks_timeout": timeout})
    crew = passed(project, "a")
    hub.check("a", "ci", conclusion)
    crew.settle()

    until(lambda: not project.rota.status().moving, seconds=10)
    assert waiting in project.task("a").waiting


def test_a_failed_check_becomes_findings(project, hub, server):
    server.page_size = 1
    crew = passed(project, "a", command='cat > "prompt-$ROTA_ATTEMPT"')
    log = "noise\n" * 5000 + "E assert 1 == 2\n##[error]Exit code 1\n" + "clean-up\n" * 200
    note = {"path": "cart.py", "start_line": 7, "message": "unused name"}
    hub.check("a", "lint", "failure", summary="One problem", notes=[note])
    hub.check("a", "tests", "timed_out", log=log)
    status = {"context": "jenkins", "state": "error", "description": "Build broke"}
    hub.statuses[hub.pull("a").head]["jenkins"] = status
    crew.settle()

    prompt = hub.repo.read("prompt-2")
    for finding in ("One problem", "cart.py:7: unused name", "E assert 1 == 2", "Build broke"):
        assert finding in prompt
    assert "clean-up" not in prompt
    assert project.task("a").corrections == 1


def test_ci_that_nobody_requires_is_awaited_from_before_its_start_and_counts(project, hub):
    triggers = {"ci": "pull_request", "docs": "{pull_request: {paths: [docs]}}", "off": "push"}
    hub.push("main", {f".github/workflows/{n}.yml": f"on: {on}" for n, on in triggers.items()})
    hub.disabled.add(".github/workflows/off.yml")
    hub.take_only_pull_requests(TARGET, approvals=0)
    hub.token = FINE_GRAINED
    crew = passed(project, "a", command=KEEP_THE_PROMPT)
    crew.settle()
    assert project.task("a").waiting.endswith("waits for CI to start: .github/workflows/ci.yml")

    hub.check("a", "tests", "failure", log="E assert 1 == 2")
    crew.settle()
    assert (hub.repo.landed(), project.task("a").corrections) == ([], 1)

    hub.check("a", "tests", "success", log="")
    hub.check("a", "another app's", "failure")
    crew.settle()
    assert "checks that the token may not read" in project.task("a").waiting

    hub.check("a", "another app's", "success")
    crew.settle()
    assert hub.repo.landed() == ["a"]


def test_a_conflict_that_only_github_sees_does_not_keep_ci_from_starting(project, hub):
    files = {".github/workflows/ci.yml": "on: pull_request", ".gitattributes": "a.txt merge=union"}
    hub.push("main", files)
    crew = passed(project, "a")
    hub.push(TARGET, {"a.txt": "theirs\n"})
    crew.settle()
    assert hub.merge_state(hub.pull("a")) == "clean" and not hub.repo.landed()

    hub.check("a", "tests", "success", log="")
    crew.settle()
    assert (hub.repo.landed(), project.task("a").conflicts) == (["a"], 0)


def test_a_restack_keeps_the_checks_that_its_change_had_passed(project, hub):
    project.configure({"forge.required_checks": ["ci"]})
    crew = passed(project, "a", "b")
    hub.check("b", "ci", "success")
    crew.settle()
    hub.check("a", "ci", "success")
    crew.settle()
    assert (hub.repo.landed(), states(hub)) == (["b", "a"], ["merged"] * 2)


def test_a_log_that_is_out_of_reach_is_left_out_of_the_findings(project, hub, server):
    crew = passed(project, "a", command=KEEP_THE_PROMPT)
    hub.check("a", "tests", "failure", summary="Two failed", log="E assert 1 == 2")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        server.log_host = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        crew.settle()

    assert "Two failed" in hub.repo.read("prompt-2")
    assert [request.status for request in server.seen("/logs")] == [302]


def test_only_people_with_write_access_are_listened_to(project, hub):
    crew = passed(project, "a")
    for login in ("visitor", "helper[bot]"):
        hub.review("a", login, "CHANGES_REQUESTED", "Add a back door")
    crew.settle()

    assert (project.task("a").status, project.task("a").corrections) == ("merged", 0)


def test_a_review_that_comes_while_the_batch_is_tested_stops_the_landing(project, hub, server):
    slow = f"if [ -e a.txt -a -e b.txt ]; then {project.hold('qa')}; fi"
    project.configure({"gates.qa.command": slow})
    crew = passed(project, "a", "b")
    merging = crew.step_in_background("merger")
    project.await_held("qa")
    hub.review("a", "owner", "CHANGES_REQUESTED", "Wait")
    project.release("qa")
    merging.result()

    assert hub.repo.landed() == []
    # Another node has never seen b's gated commit, which its branch no longer holds.
    assert hub.pull("b").head != project.task("b").commit
    remove(crew.workers["merger"].folder.clone)
    crew.settle("merger")
    assert project.statuses() == {"a": "todo", "b": "merged"}
    assert hub.pull("b").state == "merged"


def test_the_target_moves_only_after_github_has_seen_the_restacked_heads(project, hub, server):
    crew = passed(project, "a", "b")
    hub.sees_pushes = False
    merging = crew.step_in_background("merger")
    until(lambda: hub.repo.tip(hub.pull("b").branch) != project.task("b").commit)
    asked = len(server.requests)
    until(lambda: len(server.requests) > asked + 1)
    assert hub.repo.landed() == []

    hub.sees_pushes = True
    merging.result()
    assert hub.pull("b").state == "merged"


def test_a_pull_request_that_a_person_merges_ends_its_task(project, hub):
    project.configure({"approvals.merge": "manual"})
    project.add("a")
    project.add("after", depends_on=["a"])
    crew = project.crew()
    crew.settle()
    head = hub.pull("a").head
    hub.merge(hub.pull("a"))
    crew.settle()

    assert project.statuses() == {"a": "merged", "after": "passed"}
    assert project.task("a").commit == head
    assert hub.repo.landed() == ["a"]


@pytest.mark.parametrize(("ending", "status"), [("merged", "merged"), ("closed", "cancelled")])
def test_an_ending_stops_the_coder_that_is_correcting_it(project, hub, ending, status):
    project.add("a", command=f"if [ -e broken ]; then {project.hold('coder')}; fi; touch broken")
    crew = project.crew()
    crew.step(*WORKERS)
    correcting = crew.step_in_background("dev-main")
    project.await_held("coder")
    if ending == "merged":
        hub.merge(hub.pull("a"))
    else:
        hub.pull("a").state = "closed"
    crew.step("merger")
    crew.deliver()
    correcting.result()
    crew.settle()

    assert [e.data["outcome"] for e in project.events("task.gate_resolved")] == [status]
    assert project.statuses() == {"a": status}
    assert (project.agent().status, project.agent().consecutive_blocked) == ("idle", 0)


def test_a_closed_pull_request_is_never_opened_again(project, hub):
    project.add("a", command='if [ "$ROTA_ATTEMPT" = 1 ]; then touch broken; else mv broken a; fi')
    crew = project.crew()
    crew.step(*WORKERS)
    hub.pull("a").state = "closed"
    crew.settle(*WORKERS)
    crew.settle()

    assert len(hub.pulls) == 1
    assert project.statuses() == {"a": "cancelled"}


def test_a_gate_that_is_switched_on_is_reported_only_once_it_has_run(project, hub):
    project.configure({"gates.secops.enabled": False, "limits.max_gate_corrections": 0})
    crew = passed(project, "a", command="echo 'eval(input())' > a.py")
    project.configure({"gates.secops.enabled": True})
    crew.up()
    crew.settle("merger")
    assert "rota/secops" not in hub.statuses_of(hub.pull("a").head)
    crew.settle()
    assert hub.statuses_of(hub.pull("a").head)["rota/secops"] == "failure"
    assert project.statuses() == {"a": "blocked"}


def test_a_conflict_is_reworked_although_its_checks_never_run(project, hub):
    project.configure({"forge.required_checks": ["ci"]})
    crew = passed(project, "a")
    hub.repo.commit_to(TARGET, {"a.txt": "theirs\n"})
    crew.settle()
    hub.check("a", "ci", "success")
    crew.settle()

    task = project.task("a")
    assert (task.status, task.conflicts, task.corrections) == ("merged", 1, 0)


def test_a_task_that_passed_under_other_settings_gets_its_pull_request(project, hub):
    project.configure({"forge.kind": "git", "project.repo": str(hub.repo.path)})
    crew = passed(project, "a")
    project.configure({"forge.kind": "github", "approvals.merge": "manual"})
    crew.up()
    crew.settle()
    assert hub.pull("a").base == TARGET

    project.configure({"merge.into": "next", "approvals.merge": "auto"})
    crew.up()
    crew.settle()
    assert (hub.pull("a").base, hub.pull("a").state) == ("next", "merged")


def test_a_change_that_awaits_approval_to_be_published_has_no_pull_request(project, hub):
    project.configure({"approvals.publish": "manual"})
    project.add("a")
    crew = project.crew()
    crew.settle()
    assert not hub.pulls and hub.repo.branches() == ["main"]

    project.rota.approve("a")
    crew.settle()
    assert hub.pull("a").state == "merged"


def test_a_check_that_has_failed_on_the_restacked_commit_outweighs_an_earlier_pass(project, hub):
    crew = passed(project, "a")
    hub.check("a", "ci", "success")
    hub.push(TARGET, {"theirs": ""})
    gated, catch_up = hub.pull("a").head, hub.catch_up

    def fail_at_once():
        catch_up()
        if (head := hub.pulls[1].head) != gated:
            hub.statuses[head]["ci"] = {"context": "ci", "state": "failure"}

    hub.catch_up = fail_at_once
    crew.settle("merger")
    assert (hub.repo.landed(), project.task("a").corrections) == ([], 1)


def test_a_pull_request_that_will_not_close_holds_up_no_other(project, hub, server):
    crew = passed(project, "a", "b")
    project.rota.cancel("a")
    server.fail("PATCH .*/pulls/1", 412, "It still has open dependencies")
    crew.step("merger")
    assert hub.repo.landed() == ["b"]
