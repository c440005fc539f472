"""The real agent programs, each set up in a new home folder to talk to the scripted model."""

import json
from pathlib import Path

from tests.support.files import write
from tests.support.model_server import call, say
from tests.support.token_server import jwt, tokens

PROGRAMS = Path(__file__).parents[1] / "agents" / "node_modules" / ".bin"
KEY = "dummy-key-for-the-scripted-model"
RESPONSE_USD = 0.0045
"""What one scripted response costs, at $3 and $15 for a million tokens in and out."""

_CODEX_FEATURES = """
    apps plugins remote_plugin api_key_model_discovery api_key_cyber_access_programs
    daemon_auto_start daemon_updates in_app_updates tool_suggest system_proxy_fallback
"""
_OPENCODE_FEATURES = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")


def claude(home, url, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    # Or on a busy machine it begins before an MCP server has started, and lacks its tools.
    for name in ("CLAUDE_CODE_MCP_STARTUP_WAIT_MS", "MCP_CONNECT_TIMEOUT_MS", "MCP_TIMEOUT"):
        monkeypatch.setenv(name, "120000")
    return {"kind": "claude", "model": "claude-sonnet-4-6"}


def codex(home, url, monkeypatch, login='env_key = "SCRIPTED_KEY"'):
    monkeypatch.setenv("SCRIPTED_KEY", KEY)
    lines = [
        'model = "gpt-5"',
        'model_provider = "scripted"',
        f'chatgpt_base_url = "{url}"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        'otel = { exporter = "none", metrics_exporter = "none" }',
        *(f"features.{name} = false" for name in _CODEX_FEATURES.split()),
        "[model_providers.scripted]",
        'name = "scripted"',
        f'base_url = "{url}/v1"',
        "request_max_retries = 0",
        "stream_max_retries = 1",
        login,
    ]
    write(home / ".codex" / "config.toml", "\n".join(lines))
    return {"kind": "codex", "price.input": 3, "price.output": 15}


def opencode(home, url, monkeypatch):
    model = {"cost": {"input": 3, "output": 15}, "limit": {"context": 200_000, "output": 8000}}
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"other": model, "chosen": model},
    }
    configuration = {
        "$schema": "none",
        "model": "scripted/other",
        "enabled_providers": ["scripted"],
        "provider": {"scripted": provider},
        "permission": {"bash": "ask"},
    }
    write(home / ".config/opencode/opencode.json", json.dumps(configuration))
    login = {"scripted": {"type": "api", "key": KEY}}
    write(home / ".local/share/opencode/auth.json", json.dumps(login))
    for name in ("PURE", *(f"DISABLE_{feature}" for feature in _OPENCODE_FEATURES)):
        monkeypatch.setenv(f"OPENCODE_{name}", "1")
    monkeypatch.setenv("npm_config_offline", "true")
    return {"kind": "acp", "command": "opencode acp", "model": "scripted/chosen"}


def model(home, url, monkeypatch):
    monkeypatch.setenv("SCRIPTED_KEY", KEY)
    return {
        "kind": "model",
        "model": "openai-chat:chosen",
        "base_url": f"{url}/v1",
        "env.OPENAI_API_KEY": "$SCRIPTED_KEY",
        "price.input": 3,
        "price.output": 15,
    }


def log_in(agent, home, expires=1000):
    """Leaves what the agent's own login would, and returns the file. By default it has expired."""
    access, refresh = tokens(0, expires).values()
    if agent == "claude":
        file = home / ".claude/.credentials.json"
        held = {"accessToken": access, "refreshToken": refresh, "expiresAt": expires * 1000}
        content = {"claudeAiOauth": {**held, "scopes": ["user:inference", "user:profile"]}}
    elif agent == "codex":
        file = home / ".codex/auth.json"
        held = {"id_token": jwt(email="user@localhost"), "account_id": "a", **tokens(0, expires)}
        content = {"auth_mode": "chatgpt", "tokens": held, "last_refresh": "2020-01-01T00:00:00Z"}
    else:
        file = home / ".local/share/opencode/auth.json"
        held = {"access": access, "refresh": refresh, "expires": expires * 1000}
        content = {"openai": {"type": "oauth", "accountId": "a", **held}}
    write(file, json.dumps(content))
    return file


def ends(outcome, summary="", question="", follow_ups=()):
    """A result, given in the way of whichever agent asks."""
    more = [{"title": title, "description": f"About: {title}"} for title in follow_ups]
    result = {"outcome": outcome, "summary": summary, "question": question, "follow_ups": more}

    def reply(request):
        if "StructuredOutput" in request.tools:
            return call("StructuredOutput", **result)
        if "report_done" not in request.tools:
            return say(json.dumps(result))
        if outcome == "question":
            return call("report_question", question=question, summary=summary)
        if outcome == "cannot":
            return call("report_blocked", reason=summary, follow_ups=more)
        already = outcome == "already_done"
        return call("report_done", summary=summary, already_done=already, follow_ups=more)

    return reply


def done(summary):
    return ends("done", summary)
