"""Gitea as few set it up."""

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
