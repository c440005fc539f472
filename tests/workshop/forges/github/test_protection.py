"""A target with branch protection or a ruleset."""

import pytest

from rota.doctor.checks import examine
from tests.support.forges import WORKERS, passed, states
from tests.support.github.tokens import OF_GH
from tests.support.repo import TARGET
from tests.support.waiting import until

STRICT = {"checks": ("rota/qa",), "up_to_date": True, "approvals": 0}


@pytest.mark.parametrize(("ruleset", "method"), [(False, "squash"), (True, "merge")])
def test_a_target_that_takes_only_pull_requests_is_merged_through_the_api(
    project, hub, server, ruleset, method
):
    hub.protect(TARGET, **STRICT, ruleset=ruleset)
    hub.merge_methods = (method,)
    passed(project, "a", "b").settle()

    assert hub.repo.landed() == ["a", "b"]
    assert [request.status for request in server.seen("PUT")] == [200, 200]
    assert hub.holds(TARGET, project.task("b").commit)
    assert hub.repo.tip(f"{TARGET}^{{tree}}") == hub.repo.tip(f"{hub.pull('b').head}^{{tree}}")


def test_a_target_that_moves_in_mid_merge_is_tested_again(project, hub, server):
    project.configure({"gates.qa.command": "test ! -e theirs -o ! -e a.txt"})
    hub.protect(TARGET, **STRICT)
    crew = passed(project, "a")
    server.before("PUT", lambda: hub.repo.commit_to(TARGET, {"theirs": "by hand\n"}))
    crew.settle("merger")

    assert [request.status for request in server.seen("PUT")] == [405]
    assert hub.repo.files() == ["README", "theirs"]
    assert (project.task("a").status, project.task("a").corrections) == ("todo", 1)


def test_a_merge_whose_answer_is_lost_is_recorded_once(project, hub, server):
    hub.protect(TARGET, **STRICT)
    crew = passed(project, "a")
    server.once("PUT", lambda answer: answer() and (502, {"message": "Bad gateway"}, {}))
    crew.settle()

    assert len(server.seen("PUT")) == len(project.events("task.merged")) == 1
    assert project.task("a").commit == hub.repo.tip()


@pytest.mark.parametrize(
    "gap", [{"up_to_date": False}, {"bypass": True}, {"bypass": True, "ruleset": True}]
)
def test_the_merge_api_is_not_used_where_it_could_merge_an_untested_tree(project, hub, server, gap):
    hub.protect(TARGET, **{**STRICT, **gap})
    crew = passed(project, "a")
    merging = crew.step_in_background("merger")
    until(lambda: "up to date" in (project.task("a").waiting or ""))
    assert not server.seen("PUT") and not project.rota.status().moving

    hub.protect(TARGET, **STRICT)
    merging.result()
    crew.settle()
    assert hub.repo.landed() == ["a"]


def test_a_merge_that_needs_the_workflow_scope_is_not_retried_and_holds_up_no_other(
    project, hub, server
):
    hub.protect(TARGET, **STRICT)
    hub.token = OF_GH
    workflow = "mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml"
    project.add("ci", command=workflow, may_change=[".github/"])
    crew = passed(project, "b")
    crew.settle()
    refused = len(server.seen("PUT")) - 1
    crew.step(*["merger"] * 3)

    assert (hub.repo.landed(), len(server.seen("PUT")) - 1) == (["b"], refused)
    assert refused in (1, 2)  # again, if it was restacked on the other
    assert "the `workflow` scope" in project.task("ci").waiting
    assert [need.subject for need in project.rota.needs().items] == ["ci"]


@pytest.mark.parametrize("ruleset", [True, False])
def test_doctor_and_the_wait_name_what_else_the_rules_ask_for(project, hub, server, ruleset):
    hub.protect(TARGET, **STRICT, conditions=True, ruleset=ruleset)
    crew = passed(project, "a")
    hub.open_threads.add(hub.pull("a").number)
    crew.settle()
    named = ["thread resolved", "code owner", *["1 approval by team 42, for *.txt"] * ruleset]
    for said in (project.task("a").waiting, str(list(examine(project.folder)))):
        assert all(text in said for text in named)
    assert not server.seen("PUT")

    hub.open_threads.clear()
    crew.settle()
    assert hub.repo.landed() == ["a"]


def test_unknown_mergeability_is_waited_for(project, hub):
    hub.protect(TARGET, **STRICT)
    crew = passed(project, "a")
    hub.mergeability_known = False
    crew.settle()
    assert "whether it can merge" in project.task("a").waiting

    hub.mergeability_known = True
    crew.settle()
    assert hub.repo.landed() == ["a"]


def test_where_a_push_dismisses_approvals_each_pull_request_asks_for_one(project, hub):
    hub.protect(TARGET, **{**STRICT, "approvals": 1}, dismisses=True, ruleset=True)
    crew = passed(project, "a", "b", "c")
    asked = []
    crew.settle()
    while needs := project.rota.needs().items:
        assert not project.rota.status().moving
        for need in needs:
            asked.append(need.subject)
            hub.review(need.subject, "maintainer", "APPROVED")
        crew.settle()

    assert asked == hub.repo.landed() == ["a", "b", "c"]


@pytest.mark.parametrize("ending", ["closed", "merged"])
def test_tasks_are_corrected_and_land_where_no_branch_may_be_force_pushed(project, hub, ending):
    if ending == "merged":
        hub.protect(TARGET, **STRICT)
    hub.limit_pushes(force_pushes=False)
    project.add("a")
    project.add("b", command='if [ "$ROTA_ATTEMPT" = 1 ]; then touch broken; else mv broken b; fi')
    crew = project.crew()
    crew.settle(*WORKERS)
    assert hub.statuses_of(hub.pull("b").head)["rota/qa"] == "success"
    crew.settle()

    assert (hub.repo.landed(), states(hub)) == (["a", "b"], ["merged", ending])
    assert hub.repo.git("rev-list", "--count", TARGET) == "3"
    assert not project.events("task.reopened")


def test_a_batch_lands_where_one_push_may_move_only_two_branches(project, hub):
    hub.limit_pushes(most_refs=2)
    crew = passed(project, "a", "b", "c", "d")
    crew.settle()
    crew.workers["merger"].rest()

    assert states(hub) == ["merged"] * 4
    assert hub.repo.git("for-each-ref", "--format=%(refname:short)").split() == ["main", TARGET]


@pytest.mark.parametrize("rules", [STRICT, {"checks": ("rota/qa",)}], ids=["merge", "push"])
def test_a_merge_queue_that_only_a_refusal_shows_is_named(project, hub, rules):
    hub.protect(TARGET, **rules, merge_queue=True)
    passed(project, "a").step_in_background("merger")
    until(lambda: "requires a merge queue" in (project.task("a").waiting or ""))
    assert not project.rota.status().moving


def test_a_target_that_may_not_be_created_blocks_no_task(project, hub):
    hub.protect(TARGET, **STRICT)
    hub.delete_branch(TARGET)
    project.add("a")
    crew = project.crew()
    crew.step("dev-main", *["gate-1"] * 4)
    assert project.statuses() == {"a": "in_review"}

    hub.repo.git("branch", TARGET, "main")
    crew.settle()
    assert hub.repo.landed() == ["a"]


def test_a_pull_request_that_is_aimed_at_the_base_at_the_last_moment_is_not_merged(
    project, hub, server
):
    hub.protect(TARGET, **STRICT)
    crew = passed(project, "a")

    def aim_at_the_base():
        if project.events("task.landing"):
            hub.pull("a").base = "main"
        else:
            server.before("GET .*/pulls/1$", aim_at_the_base)

    aim_at_the_base()
    merging = crew.step_in_background("merger")
    until(lambda: merging.done() or "aimed at main" in str(project.events()))
    assert not server.seen("PUT") and project.statuses() == {"a": "passed"}


def test_the_base_is_followed_where_no_branch_may_be_force_pushed(project, hub):
    hub.take_only_pull_requests(TARGET, approvals=1)
    hub.limit_pushes(force_pushes=False)
    hub.push(TARGET, {"ours": ""})
    crew = project.crew()
    for name in ("first", "second"):
        base = hub.push("main", {name: ""})
        crew.step("merger")
    [pull] = hub.every_pull()
    head = pull.head
    hub.review(pull.branch, "owner", "APPROVED")
    crew.step("merger")

    assert hub.holds(TARGET, base) and hub.repo.tip(f"{TARGET}^2") == head
    assert hub.repo.files() == ["README", "first", "ours", "second"]


def test_a_catch_up_is_not_merged_past_a_status_that_only_tasks_get(project, hub, server):
    hub.protect(TARGET, **{**STRICT, "checks": ("rota/qa", "rota/guard")})
    hub.push("main", {"theirs": ""})
    project.crew().step("merger")

    [need] = project.rota.needs().items
    assert need.cause.endswith("only tasks get rota/guard") and not server.seen("PUT")
