"""GitHub when it counts requests, refuses them or does not answer."""

import time

import pytest

from lifecycle.errors import BadInput
from lifecycle.settings.schema import ForgeSettings
from tests.support.github import TOKEN
from tests.support.waiting import until
from workshop.errors import Outage
from workshop.forges.connect import host_of


def test_open_pull_requests_are_polled_conditionally_and_not_before_a_reset(project, hub, server):
    server.page_size = 2
    project.configure({"forge.required_checks": ["ci"]})
    project.add(*(f"t{number}" for number in range(5)))
    crew = project.crew()
    crew.settle()
    server.requests.clear()
    crew.step("merger")
    assert len(server.seen("GET .*/pulls$")) == 3
    assert {request.status for request in server.requests} == {304}

    for status in (403, 429):
        server.requests.clear()
        reset = int(server.now()) + 3
        due = time.monotonic() + reset - server.now()
        spent = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": reset}
        server.fail("GET", status, "API rate limit exceeded", spent)
        polling = crew.step_in_background("merger")
        until(lambda: "rate limit" in _merger_wait(project))
        polling.result()
        assert server.requests[0].status == status and server.requests[1].at >= due

    assert {(task.status, task.corrections) for task in project.rota.status().tasks} == {
        ("passed", 0)
    }


def _merger_wait(project):
    return next(s.waiting for s in project.rota.status().services if s.name == "merger") or ""


SECONDARY = {"message": "You have exceeded a secondary rate limit"}
TOO_QUICKLY = {"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}


@pytest.mark.parametrize(
    ("reply", "pause"),
    [
        ((403, SECONDARY, {"retry-after": 300}), 300),
        ((403, SECONDARY, {}), 60),
        ((422, TOO_QUICKLY, {}), 60),
    ],
)
def test_a_secondary_limit_silences_every_request(server, monkeypatch, reply, pause):
    monkeypatch.setenv("ROTA_GITHUB_TOKEN", TOKEN)
    api = host_of(ForgeSettings(kind="github", repository="acme/shop", api_url=server.url))
    server.once("GET", lambda answer: reply)
    with pytest.raises(Outage) as first:
        api.check_access()
    with pytest.raises(Outage):
        api.check_access()

    assert first.value.seconds == pause
    assert len(server.requests) == 1


def test_outages_cost_nothing_and_a_lost_answer_doubles_no_pull_request(project, hub, server):
    project.configure({"forge.timeout": "2s"})
    project.add("a")
    crew = project.crew()
    server.stall("POST .*/pulls", after_acting=True)
    server.fail("POST .*/statuses", 503)
    server.once("GET .*/reviews", lambda answer: (200, "<html>Maintenance</html>", {}))
    crew.settle()

    assert [pull.state for pull in hub.pulls.values()] == ["merged"]
    assert len(project.task("a").attempts) == 1


def test_a_server_that_fails_or_lags_behind_a_push_costs_nothing(project, hub, server):
    project.add("a")
    crew = project.crew()
    hub.fail_next_push("Internal Server Error")
    unknown = {"message": "Validation Failed", "errors": [{"field": "head", "code": "invalid"}]}
    server.once("POST .*/pulls", lambda answer: (422, unknown, {}))
    server.fail("POST .*/statuses", 422, "No commit found for SHA: 1234")
    crew.settle()

    task = project.task("a")
    assert (task.status, len(task.attempts)) == ("merged", 1)
    assert {verdict.ruling for verdict in task.verdicts} == {"passed"}


def test_a_revoked_token_blocks_no_task(project, hub, server):
    project.add("a")
    crew = project.crew()
    server.token = "another"
    crew.step("dev-main", *["gate-1"] * 5)
    assert project.statuses() == {"a": "in_review"}

    server.token = TOKEN
    crew.settle()
    assert project.statuses() == {"a": "merged"}


@pytest.mark.parametrize(
    ("token", "cause"), [("", "is not set"), ("revoked", "401"), ("one\ntwo", "more than a token")]
)
def test_a_bad_token_is_refused_before_anything_starts(project, monkeypatch, token, cause):
    monkeypatch.setenv("ROTA_GITHUB_TOKEN", token)
    with pytest.raises(BadInput, match=cause):
        project.crew()


def test_the_token_does_not_reach_a_coder(project, hub):
    project.add("a", command="env > seen")
    project.crew().step("dev-main")

    seen = hub.repo.read("seen", project.task("a").branch)
    assert "ROTA_TASK_ID=a" in seen and TOKEN not in seen
