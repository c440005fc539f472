"""What the user's own configuration opens for an agent, and what it does not."""

import json
import os

import pytest

from lifecycle.settings.hosts import Address
from lifecycle.settings.schema import CoderSettings
from tests.support.agents import done, log_in
from tests.support.files import write
from tests.support.model_server import Run
from workshop.coders import logins, profiles

ROLE = "169.254.169.254:80"


@pytest.fixture(autouse=True)
def no_variables(home, monkeypatch):
    prefixes = ("AWS_", "AZURE_", "CLOUDSDK_", "GOOGLE_", "OLLAMA_")
    for name in [n for n in os.environ if n.startswith(prefixes) or n.endswith("_API_KEY")]:
        monkeypatch.delenv(name)


def access(kind, env=None, checkout=None, **more):
    env = env or {}
    coder = CoderSettings(kind=kind, env=env, **more)
    granted = logins.of(coder, "", env)
    if not coder.mcp_servers:
        return granted
    return granted | profiles.of(coder, "", os.environ, checkout, is_sandboxed=True).access


def reaches(granted, url):
    return any(map(Address.in_url(f"https://{url}").matches, granted.hosts))


def shown(granted, home):
    return {str(path.relative_to(home)) for path in granted.readable if path.exists()}


def test_a_command_reaches_the_providers_whose_keys_are_set(monkeypatch):
    assert access("command", command="aider").hosts == ()
    monkeypatch.setenv("DEEPSEEK_API_KEY", "dummy")
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1")
    monkeypatch.setenv("UNRELATED_URL", "https://unrelated.example")
    own = {"OPENAI_API_KEY": "$WORK_KEY", "MY_BASE_URL": "http://localhost:4000/v1"}
    assert set(access("command", own, command="aider --api-base https://a.example").hosts) == {
        *("api.deepseek.com", "api.openai.com", "localhost:11434", "localhost:4000", "a.example")
    }
    from_a_task = logins.of(CoderSettings(kind="command"), "x --base-url https://b.example", {})
    assert not reaches(from_a_task, "b.example")


def test_claude_reaches_its_gateway_and_the_servers_of_this_project(home):
    def servers(name):
        return {"mcpServers": {name: {"type": "http", "url": f"https://${{HOST:-{name}}}/mcp"}}}

    projects = {"/this": servers("this.example"), "/other": servers("other.example")}
    env = {"ANTHROPIC_BASE_URL": "https://gate.example:8443", "HTTPS_PROXY": "http://out.example"}
    write(home / ".claude.json", json.dumps({**servers("all.example"), "projects": projects}))
    write(home / ".claude/settings.json", json.dumps({"$schema": "https://s.example", "env": env}))
    assert not reaches(access("claude"), "all.example")
    named = ["all.example", "this.example", "other.example"]
    assert set(access("claude", checkout="/this", mcp_servers=named).hosts) == {
        *("api.anthropic.com", "platform.claude.com", "console.anthropic.com"),
        *("gate.example:8443", "all.example", "this.example"),
    }


def test_codex_reaches_what_its_settings_name(home, monkeypatch):
    monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", "https://renew.example/token")
    settings = """
        openai_base_url = "https://a.example/v1"
        model_providers.own = { base_url = "http://127.0.0.1:1234/v1", env_key = "OWN_KEY" }
        mcp_servers.on.url = "https://on.example"
        mcp_servers.off = { url = "https://off.example", enabled = false }
    """
    write(home / ".codex/config.toml", settings)
    granted = access(
        "codex", mcp_servers=["on", "off"], args=["-c", 'chatgpt_base_url="https://b.example"']
    )
    assert set(granted.hosts) == {
        *("api.openai.com", "chatgpt.com", "auth.openai.com", "renew.example"),
        *("a.example", "b.example", "localhost:1234", "on.example"),
    }
    assert "OWN_KEY" in granted.variables


def test_opencode_reaches_the_providers_that_it_has_a_way_into(home):
    settings = """{ // with a comment
        "provider": {"own": {"options": {"baseURL": "https://own.example", "apiKey": "{env:K}",}}},
        "agent": {"a": {"prompt": "{file:../prompt.txt}"}}
    }"""
    catalogue = {name: {"api": f"https://{name}.example/v1"} for name in ("rare", "unused")}
    write(home / ".config/opencode/opencode.jsonc", settings)
    write(home / ".config/prompt.txt", "")
    write(home / ".local/share/opencode/auth.json", '{"rare": {}, "openai": {"type": "api"}}')
    write(home / ".cache/opencode/models.json", json.dumps(catalogue))
    granted = access("acp", command="opencode acp")
    assert all(reaches(granted, host) for host in ("own.example", "rare.example", "api.openai.com"))
    assert not any(reaches(granted, h) for h in ("unused.example", "chatgpt.com", "openrouter.ai"))
    assert "K" in granted.variables
    assert ".config/prompt.txt" in shown(granted, home)


def test_opencodes_free_models_serve_only_a_user_who_has_no_other_or_names_one(home):
    def is_open(**more):
        coder = CoderSettings(kind="acp", command="opencode acp", **more)
        is_listed = reaches(logins.of(coder, "", {}), "opencode.ai")
        assert is_listed != bool(logins.default_variables(coder, {}))
        return is_listed

    assert is_open()
    log_in("opencode", home)
    assert not is_open()
    assert is_open(model="opencode/free")
    write(home / ".config/opencode/opencode.json", '{"model": "opencode/free"}')
    assert is_open()


@pytest.mark.parametrize(
    ("cloud", "env", "host", "role"),
    [
        ("BEDROCK", {"AWS_REGION": "eu-west-1"}, "bedrock-runtime.eu-west-1.amazonaws.com", ROLE),
        ("BEDROCK", {"AWS_ACCESS_KEY_ID": "$A"}, "bedrock-runtime.us-east-1.amazonaws.com", None),
        ("BEDROCK", {"AWS_EC2_METADATA_DISABLED": "true"}, "sts.amazonaws.com", None),
        (
            "BEDROCK",
            {"AWS_CONTAINER_CREDENTIALS_FULL_URI": "http://10.0.0.5/v1"},
            "sts.us-east-1.amazonaws.com",
            "10.0.0.5:80",
        ),
        ("VERTEX", {}, "us-east5-aiplatform.googleapis.com", ROLE),
        ("FOUNDRY", {"ANTHROPIC_FOUNDRY_RESOURCE": "mine"}, "mine.services.ai.azure.com", ROLE),
    ],
)
def test_a_cloud_and_its_role_are_listed_only_once_it_is_switched_on(cloud, env, host, role):
    off, on = (access("claude", {**env, f"CLAUDE_CODE_USE_{cloud}": switch}) for switch in "01")
    assert (reaches(off, host), reaches(on, host)) == (False, True)
    assert not any(pattern[0].isdigit() for pattern in off.hosts)
    assert [pattern for pattern in on.hosts if pattern[0].isdigit()] == ([role] if role else [])
    assert not reaches(on, "bedrock-runtime.s3.amazonaws.com")


def test_of_what_settings_name_only_files_and_code_are_shown(home):
    wanted = {"notes/codex.md", "notes/role.md", "mcp/dist", "mcp/dist/main.js", "mcp/package.json"}
    wanted |= {"tools/notify.py", "tools/helper.py"}
    others = {".ssh/key", "Documents/a", "mcp/.env", "tools/diary.txt", "denied", "token"}
    for name in (wanted | others) - {"mcp/dist"}:
        write(home / name, "")
    settings = """
        model_instructions_file = "../notes/codex.md"
        notify = ["python3", "~/tools/notify.py"]
        permissions.deny_read = ["~/denied"]
        [mcp_servers.own]
        command = "node"
        args = ["$HOME/mcp/dist/main.js", "~/Documents", "-i", "~/.ssh/key"]
        env.TOKEN = "~/token"
    """
    write(home / ".codex/config.toml", settings)
    write(home / ".codex/agents/role.toml", 'model_instructions_file = "~/notes/role.md"')
    assert shown(access("codex", mcp_servers=["own"]), home) == {
        *wanted,
        ".codex/config.toml",
        ".codex/agents",
    }


@pytest.mark.parametrize(
    "content", ["[]", '{"env": 1}', '{"a": "\\u0000 \'~nobody/x"}', "[" * 9999], ids=len
)
def test_broken_settings_open_nothing(home, content):
    before = access("claude")
    write(home / ".claude/settings.json", content)
    assert access("claude") == before


def test_a_file_that_a_coder_can_write_opens_nothing(home):
    for name in ("private.md", "repo/.git/HEAD", "repo/rota.toml", "repo/untracked.md"):
        write(home / name, "")
    write(home / "repo/AGENTS.md", "@untracked.md @~/private.md")
    write(home / "repo/settings.json", '{"url": "https://a.example"}')
    write(home / "writable/notes.md", "@../private.md @link.md")
    for link in ("repo/link.md", "writable/link.md"):
        (home / link).symlink_to(home / "private.md")
    imports = "@~/repo/AGENTS.md @~/repo/link.md @~/writable/notes.md, but not `@~/private.md`"
    write(home / ".claude/CLAUDE.md", imports)
    (home / ".claude/settings.json").symlink_to(home / "repo/settings.json")
    (home / ".claude/skills").symlink_to(home / "repo/link.md")
    granted = access("claude")
    own = {".claude/CLAUDE.md", ".claude/settings.json"}
    assert shown(granted, home) == {*own, "repo/AGENTS.md", "writable/notes.md"}
    assert not reaches(granted, "a.example")


def test_claude_has_its_imports_hooks_and_variables(project, use, home, server, monkeypatch):
    use("claude")
    hook = {"type": "command", "command": "sh ~/.scripts/start.sh"}
    write(home / ".claude/CLAUDE.md", "See @~/.notes/style.md")
    write(home / ".notes/style.md", "@more/spelling.md")
    write(home / ".notes/more/spelling.md", "Spell the British way.")
    write(home / ".scripts/start.sh", "echo The hook ran.")
    write(home / ".dotfiles/skill/SKILL.md", "---\ndescription: Folds a linked crane\n---\n")
    settings = {"hooks": {"SessionStart": [{"hooks": [hook]}]}}
    write(home / ".claude/settings.json", json.dumps(settings))
    (home / ".claude/skills").mkdir()
    (home / ".claude/skills/fold").symlink_to(home / ".dotfiles/skill")
    variables = {"ENABLE_CLAUDEAI_MCP_SERVERS": "false", "DO_NOT_TRACK": "1"}
    for name in ("API_TIMEOUT_MS", "BASH_DEFAULT_TIMEOUT_MS", "MCP_TIMEOUT", "MCP_TOOL_TIMEOUT"):
        variables[name] = "654321"
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    server.script(Run(f"env | grep -E '^({'|'.join(variables)})='"), done("Done."))
    project.add("a")
    project.crew().step("dev-main")

    for expected in ("Spell the British way.", "The hook ran.", "Folds a linked crane"):
        assert expected in server.requests[0].text
    assert all(f"{name}={value}" in server.requests[1].text for name, value in variables.items())


def test_codex_has_the_instructions_that_its_settings_name(project, use, home, server):
    use("codex")
    settings = home / ".codex/config.toml"
    write(settings, f'model_instructions_file = "{home}/.notes/own.md"\n{settings.read_text()}')
    write(home / ".notes/own.md", "Spell the British way.")
    role = 'name = "folder"\ndescription = "Folds a crane"\ndeveloper_instructions = "Fold."'
    write(home / ".codex/agents/folder.toml", role)
    server.script(done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert "Spell the British way." in server.requests[0].text
    assert "Folds a crane" in server.requests[0].text
