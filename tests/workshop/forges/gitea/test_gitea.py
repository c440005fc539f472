"""What is Gitea's own."""

import pytest

from lifecycle.settings.schema import ForgeSettings
from rota.doctor.checks import examine
from tests.support.forges import KEEP_THE_PROMPT, passed, states
from tests.support.gitea.runner import Runner
from tests.support.repo import TARGET
from tests.support.waiting import until
from workshop.forges import workflows
from workshop.forges.connect import host_of

pytestmark = pytest.mark.gitea

WORKFLOW = """\
name: CI
on:
  pull_request:
    branches: [{}]
jobs:
  test:
    runs-on: linux
    steps: [{{run: make}}]
"""


def findings(project):
    return "\n".join(f"{c.health} {c.subject}: {c.detail}" for c in examine(project.folder))


@pytest.mark.long
def test_a_batch_shows_as_merged_where_gitea_looks_for_that(project, hub):
    hub.allow(autodetect_manual_merge=True)
    crew = passed(project, "a", "b")
    crew.settle()
    assert [event.data["tip"] for event in project.events("task.landing")] == [hub.repo.tip()] * 2
    assert states(hub) == ["merged"] * 2


def test_a_failed_job_of_actions_gives_its_log_and_a_cancelled_one_waits(project, hub, monkeypatch):
    monkeypatch.setenv("ROTA_GITEA_TOKEN", hub.server.tokens["owner"])
    hub.push("main", {".gitea/workflows/ci.yml": WORKFLOW.format(f"main, {TARGET}")})
    hub.protect(TARGET, checks=("CI / *",))
    runner = Runner(hub)
    crew = passed(project, "a", command=KEEP_THE_PROMPT)

    def finish_job(*outcome):
        runner.finish_next_job(*outcome)
        until(lambda: hub.statuses_of(hub.pull("a").head)["CI / test (pull_request)"] != "pending")
        crew.settle()

    finish_job("FAILURE", ["E assert 1 == 2", "  ❌  Failure - Main make", "Cleaning up"])
    prompt = hub.repo.read("prompt-2", hub.pull("a").branch)
    assert "E assert 1 == 2" in prompt and "Cleaning up" not in prompt

    finish_job("CANCELLED")
    assert "run again: CI / test (pull_request) (cancelled)" in project.task("a").waiting


def test_doctor_tries_the_token_and_reads_the_rules(project, hub, monkeypatch):
    hub.push("main", {".gitea/workflows/ci.yml": WORKFLOW.format("main")})
    hub.protect(TARGET, checks=("rota/lint",), approvals=1)
    hub.allow(allow_fast_forward_only_merge=False)
    said = findings(project)
    assert "ok token: ROTA_GITEA_TOKEN has repository: Read and Write; issue: Read;" in said
    assert "Allow “Fast-forward only”" in said and "requires rota/lint" in said
    assert "warning token: ROTA_GITEA_TOKEN lacks “Owner of the repository”" in said
    assert f'branches: ["main", "{TARGET}"]' in said

    monkeypatch.setenv("ROTA_GITEA_TOKEN", hub.server.new_token("rota", "read:repository"))
    said = findings(project)
    assert "failed token: ROTA_GITEA_TOKEN lacks “repository: Read and Write”" in said
    assert "failed token: ROTA_GITEA_TOKEN lacks “issue: Read”" in said
    assert not hub.statuses_of(hub.repo.tip()) and not hub.call("GET", "issues?state=all")


def test_every_status_is_read_although_gitea_links_to_no_next_page(project, hub):
    for number in range(51):
        hub.call("POST", f"statuses/{hub.repo.tip('main')}", context=str(number), state="success")
    keys = {"api_url": f"{hub.server.url}/api/v1", "repository": hub.name}
    host = host_of(ForgeSettings(kind="gitea", **keys))
    assert len({check.name for check in host.checks(hub.repo.tip("main"))}) == 51


def test_a_workflow_is_expected_until_it_reports_unless_it_is_off(project, hub):
    named = WORKFLOW.format("main").replace("pull_request", "push")
    texts = {".gitea/workflows/a.yml": named, ".gitea/workflows/b.yml": named.partition("\n")[2]}
    expected = [workflows.parse(path, text.encode()) for path, text in texts.items()]
    keys = {"api_url": f"{hub.server.url}/api/v1", "repository": hub.name}
    host, before = host_of(ForgeSettings(kind="gitea", **keys)), hub.repo.tip("main")
    hub.push("main", texts)

    def words(commit):
        return [check.word for check in host.checks(commit, expected)]

    until(lambda: words(hub.repo.tip("main")) == ["pending"] * 2)
    assert words(before) == ["expected"] * 2
    hub.call("PUT", "actions/workflows/a.yml/disable")
    assert words(before) == ["expected"]
    hub.allow(has_actions=False)
    assert not words(before)
