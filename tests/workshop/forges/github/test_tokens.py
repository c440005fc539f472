"""Each kind of GitHub's tokens: what it can read, and what `rota doctor` says of it."""

from contextlib import closing

import pytest

from lifecycle.settings.schema import ForgeSettings
from rota.doctor.checks import examine
from rota.doctor.forge_checks import of_token
from tests.support.forges import passed
from tests.support.github import APP, FINE_GRAINED, Server
from tests.support.github.tokens import CLASSIC, OF_GH
from tests.support.repo import TARGET
from workshop.forges.connect import host_of


@pytest.fixture
def host(server, github):
    return host_of(ForgeSettings(kind="github", repository="acme/shop", api_url=server.url))


def test_a_token_for_loopback_is_not_shown_to_a_proxy(hub, server, monkeypatch):
    with closing(Server(hub)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.server_port}")
        monkeypatch.setenv("no_proxy", "")
        settings = ForgeSettings(kind="github", repository="acme/shop", api_url=server.url)
        host_of(settings).check_access()
    assert server.requests and not proxy.requests


@pytest.mark.parametrize("token", [CLASSIC, FINE_GRAINED, APP], ids=["classic", "fine", "app"])
def test_the_latest_run_of_each_job_counts_and_gives_its_log(hub, host, server, token):
    hub.token, server.page_size = token, 2
    hub.repo.git("branch", "rota/task/a-1")
    head = hub.open_pull("", "", "rota/task/a-1", "main").head
    hub.check("a", "lint", "failure", workflow=2, log="E another workflow's\n##[error]\nclean-up")
    for conclusion in ("failure", "cancelled", "success"):
        hub.check("a", "lint", conclusion, log="")
    host.check_access()

    checks = sorted(host.checks(head), key=lambda check: check.word)
    assert [(check.name, check.word) for check in checks] == [
        ("lint", "failure"),
        ("lint", "success"),
    ]
    assert list(checks[0].details())[-2:] == ["E another workflow's", "##[error]"]


@pytest.mark.parametrize(
    ("token", "expected"),
    [
        (APP, {}),
        (CLASSIC, {}),
        (OF_GH, {"the workflow scope": "warning"}),
        (FINE_GRAINED, {"Checks: read": "warning"}),
        (
            FINE_GRAINED.without("actions=read"),
            {"Checks: read": "warning", "Actions: read": "failed"},
        ),
        (
            APP.without("actions=read", "issues=write"),
            {"Actions: read": "failed", "Issues: write": "warning"},
        ),
        (APP.without("pull_requests=write"), {"Pull requests: write": "failed"}),
        (APP.without("statuses=write"), {"Commit statuses: write": "failed"}),
        (APP.without("contents=write"), {"Contents: write": "failed"}),
    ],
)
def test_each_missing_permission_is_named_and_trying_changes_nothing(hub, host, token, expected):
    hub.token = token
    found = of_token("TOKEN", list(host.permissions("main", hub.repo.tip("main"))))

    lacking = {text.split("“")[1].split("”")[0]: health for health, text in found if health != "ok"}
    assert lacking == expected
    assert not (hub.pulls or hub.issues or any(hub.statuses.values()))


def test_a_permission_that_is_missing_in_a_run_is_named_and_blocks_no_task(project, hub):
    crew = passed(project, "a")
    hub.token = FINE_GRAINED.without("actions=read")
    crew.step(*["merger"] * 4)
    assert project.statuses() == {"a": "passed"}
    assert any("needs actions=read" in str(event.data) for event in project.events())


def test_doctor_reads_the_token_the_rules_and_the_workflows(project, hub):
    hub.token = FINE_GRAINED
    hub.push("main", {".github/workflows/ci.yml": "on:\n  pull_request:\n    branches: [main]\n"})
    hub.protect(TARGET, approvals=0)
    hub.limit_pushes(force_pushes=False)
    said = "\n".join(f"{c.health} {c.subject}: {c.detail}" for c in examine(project.folder))

    assert "warning token: ROTA_GITHUB_TOKEN lacks “Checks: read”" in said
    assert "Require branches to be up to date" in said and "takes no force pushes" in said
    assert "warning CI: .github/workflows/ci.yml does not run" in said
