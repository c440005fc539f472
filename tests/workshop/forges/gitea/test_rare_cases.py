"""Gitea as few set it up or use it."""

import pytest

from tests.support.forges import passed, states
from tests.support.repo import TARGET

pytestmark = [pytest.mark.gitea, pytest.mark.long]


def test_a_pull_request_that_gitea_closes_with_its_base_is_opened_again(project, hub, request):
    hub.server.restart("[repository.pull-request]\nRETARGET_CHILDREN_ON_MERGE = false\n")
    request.addfinalizer(hub.server.restart)
    crew = passed(project, "a")
    hub.delete_branch(TARGET)
    assert states(hub) == ["closed"]
    crew.settle()
    assert (project.statuses(), states(hub)) == ({"a": "merged"}, ["merged"])


def test_a_correction_lands_where_tasks_branches_may_not_be_force_pushed(project, hub):
    hub.call("POST", "branch_protections", rule_name="rota/task/*", enable_push=True)
    project.add("a", command='if [ "$ROTA_ATTEMPT" = 1 ]; then touch broken; else mv broken a; fi')
    project.crew().settle()
    assert hub.repo.landed() == ["a"] and hub.repo.git("rev-list", "--count", TARGET) == "2"
    assert hub.pull("a").body.startswith("Landed on")


def test_a_pushed_pull_request_is_marked_as_merged_where_that_is_allowed_and_else_closed(
    project, hub
):
    hub.allow(allow_manual_merge=True)
    crew = passed(project, "a")
    crew.settle()
    hub.allow(allow_manual_merge=False, allow_fast_forward_only_merge=False)
    project.add("b")
    crew.settle()
    assert (hub.repo.landed(), states(hub)) == (["a", "b"], ["merged", "closed"])
    assert hub.pull("b").body.startswith(f"Landed on {TARGET} as {hub.repo.tip()}")


def test_a_pull_request_that_is_deleted_ends_its_task(project, hub):
    crew = passed(project, "a")
    hub.call("DELETE", "issues/1")
    crew.settle()
    assert project.statuses() == {"a": "cancelled"} and not project.rota.status().moving
