"""What only Codex does: its shell, its other hosts, and being Rota's MCP client."""

import json
import os
import re
import subprocess

import pytest

from tests.support.agents import claude, codex, done
from tests.support.files import write
from tests.support.model_server import Run, say
from tests.support.model_wire import Turn
from tests.support.project import ROTA
from workshop.coders.codex_quiet import quiet_options


def test_it_finds_the_projects_tools_and_calls_no_other_host(project, server, use, home):
    use("codex")
    config = home / ".codex/config.toml"
    quieting = r"^(features|analytics|otel|feedback|check_for|chatgpt_base).*\n"
    config.write_text(re.sub(quieting, "", config.read_text(), flags=re.M))
    # So that every call reaches `server`, as the proxy, and none is refused in silence.
    project.configure({"sandbox.network": ["*.com", "*.ai", "*.io"]})
    path = f"/project/tools:{os.environ['PATH']}"
    project.configure({"coder.env.PATH": path, "gates.secops.enabled": False})
    server.script(Run('echo "$PATH" > path; shopt login_shell >> path'), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert re.search(r"/project/tools:.*\n.login_shell\s+off", project.rota.diff("a"))
    assert server.refused_hosts == []


@pytest.mark.parametrize(
    ("config", "args", "left_on"),
    [
        ("not = toml =", [], None),
        ('[plugins."notes@local"]\nenabled = false', [], None),
        ('[plugins."notes@local"]\nenabled = true', [], "features.plugins"),
        ("[analytics]\nenabled = true", [], "analytics.enabled"),
        ("", ["--profile=work"], "features.apps"),
    ],
)
def test_what_the_user_turned_on_stays_on(tmp_path, config, args, left_on):
    every = set(quiet_options(tmp_path, []))
    write(tmp_path / "config.toml", config)
    write(tmp_path / "work.config.toml", "features.apps = true")
    assert every - set(quiet_options(tmp_path, args)) == (
        {f"{left_on}=false"} if left_on else set()
    )


def test_as_an_mcp_client_it_adds_a_task_and_is_told_which_keys_it_held_back(
    project, server, use, home, monkeypatch
):
    use("codex")
    built_in = {"kind": "model", "model": "openai:gpt-5", "env": {"OPENAI_API_KEY": "$WORK_KEY"}}
    project.configure({"coder.fallback": [claude(home, server.url, monkeypatch), built_in]})
    monkeypatch.setenv("WORK_KEY", "a-key-for-work")
    codex(home, server.url, monkeypatch)
    served = {
        "command": str(ROTA),
        "args": ["mcp", "--allow-decisions"],
        "env_vars": ["ROTA_HOME", "ROTA_DATABASE_URL"],
        "default_tools_approval_mode": "approve",
        "required": True,
        "startup_timeout_sec": 120,
    }
    options = [f"--config=mcp_servers.rota.{key}={json.dumps(v)}" for key, v in served.items()]
    server.script(
        Turn(namespace="mcp__rota", tool="add_tasks", arguments={"tasks": [{"title": "Greet"}]}),
        Turn(namespace="mcp__rota", tool="start_fleet", arguments={}),
        say("Told."),
    )
    command = ["codex", "exec", *options, "Have Rota add a greeting."]
    subprocess.run(command, cwd=project.folder, check=True, stdin=subprocess.DEVNULL)
    told = json.dumps(server.requests[-1].body["input"][-1])
    for expected in ("SCRIPTED_KEY", "ANTHROPIC_API_KEY", "WORK_KEY", "env_vars"):
        assert expected in told
    assert (project.statuses(), project.rota.overview().fleet) == ({"greet": "todo"}, "down")
