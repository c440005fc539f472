"""The real agents with a subscription's login in place of a key, in the sandbox."""

import base64
import json
import re
import time
from datetime import UTC, datetime

import pytest

from lifecycle.settings.hosts import Address
from rota.doctor.checks import examine
from rota.project.project_file import find_project_file
from tests.support.agents import RESPONSE_USD, done, log_in
from tests.support.files import write
from tests.support.model_server import Fail, Run
from tests.support.token_server import tokens
from tests.support.waiting import until
from workshop.coders import logins

TOKEN = "dummy-access-token-of-a-login"


@pytest.fixture(params=["claude", "codex"])
def login(request, use, home, project, monkeypatch):
    """The file that holds it."""
    project.add("a")
    if request.param == "claude":
        use("claude")
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        held = {"accessToken": TOKEN, "refreshToken": "dummy-refresh", "expiresAt": 4 * 10**12}
        content = {"claudeAiOauth": {**held, "scopes": ["user:inference"]}}
        file = home / ".claude" / ".credentials.json"
        write(home / ".claude.json", '{"hasCompletedOnboarding": true}')
        write(home / ".claude" / "CLAUDE.md", "Spell the British way.")
    else:
        use("codex", login="requires_openai_auth = true")
        claims = base64.urlsafe_b64encode(b'{"email": "user@localhost"}').decode().rstrip("=")
        held = {"id_token": f"e30.{claims}.c2ln", "access_token": TOKEN, "account_id": "account"}
        content = {
            "auth_mode": "chatgpt",
            "tokens": {**held, "refresh_token": "dummy-refresh"},
            "last_refresh": datetime.now(UTC).isoformat(),
        }
        file = home / ".codex" / "auth.json"
        write(home / ".codex" / "AGENTS.md", "Spell the British way.")
    write(file, json.dumps(content))
    return file


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_a_newcomers_agent_renews_its_login_and_lands_a_task(
    project, home, server, issuer, providers, monkeypatch, agent
):
    login = log_in(agent, home)
    monkeypatch.setenv("npm_config_offline", "true")  # or opencode waits for the registry
    file = project.folder / "rota.toml"
    file.unlink()
    project.cli("init", "--coder", agent, "--qa", "test ! -e broken")
    # All tests share a database, and the server's script is for the coder alone.
    text = re.sub(r"(?m)^name = .*", f'name = "{project.name}"', file.read_text())
    file.write_text(re.sub(r"(?m)^enabled = true", "enabled = false", text))
    coder = find_project_file(project.folder).settings.coder
    server.script(Run("echo hello > greeting"), done("Done."))
    project.add("a")
    project.crew().settle()

    assert project.task("a").status == "merged", "".join(project.rota.logs("a"))
    assert "greeting" in project.repo.files()
    assert all(map(issuer.accepts, server.requests))
    assert tokens(1)["refresh_token"] in login.read_text()
    assert list(login.parent.iterdir()) == [login]
    access = logins.of(coder, "", {})
    for host in providers.reached:
        assert any(map(Address(host, 443).matches, access.hosts)), host
    for host in providers.other_hosts:
        assert any(map(Address(host, 443).matches, access.hosts + access.needless_hosts)), host


def test_a_login_works_and_its_token_reaches_no_log_event_or_commit(login, project, server):
    project.configure({"gates.secops.enabled": False, "gates.secops.allow": ["notes"]})
    server.script(
        Run(f"cat {login} | tee notes"),
        done(f"I saw {TOKEN}."),
        Run("echo clean > notes"),
        done("Done."),
    )
    project.crew().settle()

    task = project.task("a")
    assert [attempt.outcome for attempt in task.attempts] == ["secret_found", "submitted"]
    assert (task.status, task.spent_usd) == ("merged", pytest.approx(4 * RESPONSE_USD))
    assert server.requests[0].headers["authorization"] == f"Bearer {TOKEN}"
    assert "Spell the British way." in server.requests[0].text
    assert TOKEN in server.requests[1].text
    kept = [*project.rota.logs("a"), project.events(), task, project.repo.git("log", "--all", "-p")]
    assert TOKEN not in str(kept)


def test_doctor_sees_whether_there_is_a_login(login, project, monkeypatch):
    def coder():
        return next(check for check in examine(project.folder) if check.subject == "coder")

    monkeypatch.delenv("SCRIPTED_KEY", raising=False)
    assert coder().health == "ok"
    login.unlink()
    assert "finds no login or key in the sandbox" in coder().detail


def test_a_usage_limit_is_waited_out_until_it_resets(login, project, server):
    reset = int(time.time()) + 4000
    headers = {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": reset,
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
        "x-codex-primary-used-percent": 100,
        "x-codex-primary-window-minutes": 300,
        "x-codex-primary-reset-at": reset,
    }
    server.script(Fail(429, headers, {"type": "usage_limit_reached", "resets_at": reset}))
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    until(lambda: project.agent().waiting_until or working.done())

    agent = project.agent()
    assert (agent.status, "limit" in agent.waiting) == ("working", True)
    assert agent.waiting_until.timestamp() == pytest.approx(reset, abs=120)
