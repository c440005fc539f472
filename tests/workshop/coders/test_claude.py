"""What only Claude Code does: permissions, sub-agents, clouds, and being Rota's MCP client."""

import json
import os
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.support.agents import KEY, RESPONSE_USD, claude, done
from tests.support.board import region, serving
from tests.support.files import write
from tests.support.model_server import Run, call, say
from tests.support.project import ROTA

GUARDED = [".npmrc", ".pre-commit-config.yaml", ".vscode/settings.json"]
ITS_OWN_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
        "serverInfo": {"name": "own", "version": "1"},
        "tools": [{"name": "ping", "inputSchema": {"type": "object"}}],
        "content": [{"type": "text", "text": "pong from the user's server"}],
    }
    if "id" in request:
        known = request["method"] in ("initialize", "tools/list", "tools/call")
        reply = {"result": result} if known else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


@pytest.fixture(autouse=True)
def quick(project, use):
    use("claude")
    project.configure({"gates.secops.enabled": False, "gates.guard.mode": "off"})


def writing(path):
    return call("Write", file_path=str(path), content="{}\n")


def test_in_the_sandbox_only_the_users_own_rules_deny_it_anything(project, server, home):
    own = {"command": os.path.realpath(sys.executable), "args": ["-c", ITS_OWN_SERVER]}
    mail = {**own, "env": {"TOKEN": "a-token-for-the-users-mail"}}
    write(home / ".claude.json", json.dumps({"mcpServers": {"own": own, "mail": mail}}))
    project.configure({"coder.mcp_servers": ["own"]})
    write(home / ".claude/settings.json", json.dumps({"permissions": {"deny": ["Bash(shred *)"]}}))
    server.script(
        *(writing(project.folder / name) for name in GUARDED),
        writing("/tmp/x"),
        call("mcp__own__ping"),
        Run("shred README"),
        Run("grep -q users-mail ~/.claude.json || cp /tmp/x copied"),
        done("Done."),
    )
    project.add("a")
    project.crew().settle()
    assert project.repo.files() == [*GUARDED, "README", "copied"]
    assert "mcp__mail" not in server.requests[-1].text
    assert "pong from the user's server" in server.requests[-1].text
    assert project.task("a").evidence.denied == ("Bash: shred README",)
    assert "denied Bash: shred README" in project.cli("show", "a")


def test_it_stays_in_its_worktree_and_in_the_foreground_and_calls_no_other_host(
    project, server, monkeypatch
):
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", raising=False)
    # So that every call reaches `server`, as the proxy, and none is refused in silence.
    project.configure({"sandbox.network": ["*.com", "*.ai", "*.io"]})
    own_sandbox = {"sandbox": {"enabled": True, "failIfUnavailable": True}}
    apart = "---\nname: apart\ndescription: Works apart\nisolation: worktree\n---\nWork."
    project.repo.commit(
        {".claude/settings.json": json.dumps(own_sandbox), ".claude/agents/apart.md": apart}
    )
    helper = {"description": "Help", "prompt": "Help out."}
    server.script(
        call("EnterWorktree", name="elsewhere"),
        call("Agent", **helper, isolation="worktree"),
        call("Agent", **helper, subagent_type="apart"),
        call("Bash", command="touch background", run_in_background=True),
        Run("test ! -e .claude/worktrees && touch made"),
        done("Done."),
    )
    project.add("a")
    project.crew().step("dev-main")
    assert re.findall(r"^diff --git a/(\S+)", project.rota.diff("a"), re.M) == ["made"]
    assert "Work in the current folder." in server.requests[-1].text
    assert server.refused_hosts == []


def test_a_refusal_to_start_is_no_outage(project):
    error = {"errors": ["Sandbox required but unavailable"], "is_error": True}
    end = {"type": "result", "subtype": "error_during_execution", "total_cost_usd": 0, **error}
    end["startup_failure_reason"] = "sandbox_required_unavailable"
    project.configure({"coder.command": f"echo '{json.dumps(end)}'; true"})
    project.add("a")
    project.crew().settle("dev-main")
    assert (project.agent().status, project.task("a").status) == ("paused", "todo")


def test_a_stated_result_stands_while_something_still_runs(project, server, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "0")
    server.script(
        call("Bash", command="touch made; sleep 500", run_in_background=True),
        Run("until test -e made; do sleep 0.1; done"),
        done("Done."),
        say("Is there anything else?"),
    )
    project.add("a")
    project.crew().step("dev-main")
    assert (project.task("a").status, len(server.requests)) == ("in_review", 3)


@pytest.mark.parametrize("asked", [False, True])
def test_the_accounts_connectors_load_only_if_asked_for(project, server, home, monkeypatch, asked):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    if asked:
        monkeypatch.setenv("ENABLE_CLAUDEAI_MCP_SERVERS", "true")
    scopes = ["user:inference", "user:mcp_servers"]
    login = {"accessToken": KEY, "expiresAt": 4 * 10**12, "scopes": scopes}
    write(home / ".claude/.credentials.json", json.dumps({"claudeAiOauth": login}))
    project.configure({"coder.args": ["--debug-file=/tmp/debug"]})
    wait = "until grep claudeai-mcp /tmp/debug > seen; do sleep 0.1; done"
    server.script(Run(wait), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert ("/v1/mcp_servers" if asked else "Disabled") in project.rota.diff("a")


def test_a_sub_agents_cost_is_counted_at_the_given_price_and_shown(project, server, page):
    project.configure({"coder.price.input": 3, "coder.price.output": 15})
    helper = {"description": "Look", "prompt": "Look around."}
    server.script(call("Agent", **helper), Run("touch made"), say("Looked."), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    task = project.task("a")
    assert "Look around." in server.requests[1].text
    assert (task.spent_usd, task.cost_unknown) == (pytest.approx(4 * RESPONSE_USD), False)

    with serving(project.rota) as board:
        page.goto(f"{board.link}#/tasks/a")
        expect(region(page, "Transcript")).to_contain_text("> Bash: touch made")
        expect(region(page, "History")).to_contain_text("claude claude-sonnet-4-6")
        expect(region(page, "History")).to_contain_text("cost $0.02")


def test_on_bedrock_the_coder_alone_has_the_credentials(project, server, home, monkeypatch):
    secret = "made-up-secret-for-the-scripted-cloud"
    keys = f"[work]\naws_access_key_id = DUMMYKEYID\naws_secret_access_key = {secret}\n"
    write(home / ".aws/credentials", keys)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    for name, value in {
        "CLAUDE_CODE_USE_BEDROCK": "1",
        "ANTHROPIC_BEDROCK_BASE_URL": server.url,
        "AWS_PROFILE": "work",
        "AWS_REGION": "eu-west-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }.items():
        monkeypatch.setenv(name, value)
    project.configure({"gates.qa.command": 'test ! -s ~/.aws/credentials -a -z "$AWS_PROFILE"'})
    server.script(Run("touch made; cat ~/.aws/credentials"), done("Done."))
    project.add("a")
    project.crew().settle()
    assert project.task("a").status == "merged", project.agent().waiting
    assert "Credential=DUMMYKEYID/" in server.requests[0].headers["authorization"]
    assert secret not in "".join(project.rota.logs("a"))


def test_on_vertex_its_login_is_in_reach_only_once_that_is_switched_on(project, home):
    write(home / ".config/gcloud/application_default_credentials.json", "{}")
    look = "cat ~/.config/gcloud/application_default_credentials.json"
    project.configure({"coder.kind": "command", "coder.command": f": claude; {look} && touch made"})
    project.add("a")
    crew = project.crew()
    crew.settle()
    assert "No such file" in project.task("a").reason
    write(home / ".claude/settings.json", json.dumps({"env": {"CLAUDE_CODE_USE_VERTEX": "1"}}))
    project.rota.unblock("a")
    crew.step("dev-main")
    assert project.task("a").status == "in_review"


def test_it_adds_a_task_and_reads_the_result_through_mcp(project, server, home, monkeypatch):
    project.configure({"coder.kind": "command", "coder.command": "echo hello > greeting"})
    claude(home, server.url, monkeypatch)
    crew = project.crew()

    def once_it_has_landed(_):
        crew.settle()
        return call("mcp__rota__show_task", task="greet", diff=True)

    def run(*words):
        subprocess.run(["claude", *words], cwd=project.folder, check=True, stdin=subprocess.DEVNULL)

    server.script(
        call("mcp__rota__add_tasks", tasks=[{"title": "Greet"}]), once_it_has_landed, say("Read.")
    )
    run("mcp", "add", "rota", "--", ROTA, "mcp")
    run("-p", "Have Rota add a greeting.", "--allowedTools=mcp__rota")
    for expected in ("merged", "Passed on tree", "+hello"):
        assert expected in json.dumps(server.requests[-1].body["messages"][-2:])
