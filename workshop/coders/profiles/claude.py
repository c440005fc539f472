"""Claude Code. A key of any kind comes before a subscription's login."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from lifecycle.text import one_line
from workshop.coders import Unusable, clouds, configuration, provider_hosts
from workshop.coders.configuration import read, table
from workshop.coders.profiles.profile import Key, Profile, Variables, folder_in, own_copy
from workshop.coders.profiles.variables import ADDRESSES, ANTHROPIC, address
from workshop.network.upstream import is_proxy_variable
from workshop.processes.environment import is_secret_name
from workshop.processes.shell import run_outside
from workshop.sandbox.access import Access

_LOGIN_VARIABLE = "CLAUDE_CODE_OAUTH_TOKEN"
_HELPER_SECONDS = 300
"""For which Claude Code itself keeps a helper's key."""
_CONFIGURATION = (
    *("settings.json", "CLAUDE.md", "agents", "commands", "hooks", "output-styles", "plugins"),
    *("rules", "skills", "local"),
)
_NEEDLESS = (
    *("http-intake.logs.*.datadoghq.com", "browser-intake-*-datadoghq.com", "*.sentry.io"),
    *("statsig.anthropic.com", "downloads.claude.ai"),
)
_CONNECTORS = "mcp-proxy.anthropic.com"


def access(own: Variables) -> Access:
    folder, account = _places(own)
    in_settings = table(read(folder / "settings.json"), "env")
    env = {**os.environ, **own, **{name: str(value) for name, value in in_settings.items()}}
    connectors = (_CONNECTORS,) if clouds.is_on(env, "ENABLE_CLAUDEAI_MCP_SERVERS") else ()
    return (
        Access(
            hosts=(*provider_hosts.of(["anthropic"], login=True), *connectors),
            needless_hosts=(*_NEEDLESS, *(() if connectors else (_CONNECTORS,))),
            variables=("ANTHROPIC_*", "CLAUDE_*"),
            readable=(account, *clouds.files_in(env, "CLAUDE_CODE_CLIENT_CERT")),
            credentials=clouds.files_in(env, "CLAUDE_CODE_CLIENT_KEY"),
        )
        | clouds.for_claude(env)
        | own_copy(folder, ".credentials.json")
        | configuration.needs(folder, _CONFIGURATION, env)
    )


def _places(own: Variables) -> tuple[Path, Path]:
    """Its folder, and the file with its account."""
    account = folder_in(own, "CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return folder_in(own, "CLAUDE_CONFIG_DIR", ".claude"), account


def conversations(own: Variables) -> tuple[Path, list[str]]:
    return _places(own)[0], ["projects"]


def prepare(profile: Profile) -> None:
    folder, account_file = _places(profile.given)
    settings, account = profile.edit(folder / "settings.json"), profile.edit(account_file)
    # Its settings outrank its variables, so those that Rota must change become variables.
    env = table(settings, "env")
    for name in list(env):
        if is_secret_name(name) or is_proxy_variable(name) or name in ADDRESSES:
            profile.variables[name] = profile.given[name] = str(env.pop(name))
    here = {
        name: each
        for name, each in table(account, "projects").items()
        if name == str(profile.checkout)
    }
    if "projects" in account:
        account["projects"] = here  # the others hold their own servers, and what was typed there
    for servers in (account, *map(table, here.values())):
        profile.keep_servers(servers, "mcpServers", folder)

    login = folder / ".credentials.json"
    profile.left_out[login] = () if profile.settings.mcp_servers else ("mcpOAuth", "pluginSecrets")
    helper, stored = settings.pop("apiKeyHelper", ""), account.pop("primaryApiKey", "")
    if clouds.for_claude({**profile.given, **env}).hosts:
        profile.uses_cloud = True
        return
    profile.has_login = bool(table(read(login), "claudeAiOauth") or profile.get(_LOGIN_VARIABLE))
    if profile.settings.auth == "login":
        return
    if named := next(filter(profile.get, ANTHROPIC.keys), None):
        profile.key_source = named
    elif helper:
        profile.key_source = "apiKeyHelper"
        _give(profile, _Helper(str(helper)), *ANTHROPIC.keys)  # it sends that key in both ways
    elif stored and (not profile.has_login or profile.settings.auth == "key"):
        profile.key_source = str(account_file)
        _give(profile, str(stored), "ANTHROPIC_API_KEY")
    if profile.key_source:
        profile.left_out[login] += ("claudeAiOauth",)
        profile.variables[_LOGIN_VARIABLE] = None


def _give(profile: Profile, key: Key, *names: str) -> None:
    if profile.is_sandboxed:
        fake, url = profile.stand_in(key, address(profile, ANTHROPIC))
        profile.variables |= {**dict.fromkeys(names, fake), "ANTHROPIC_BASE_URL": url}


@dataclass(eq=False)
class _Helper:
    """The user's own command, run outside the sandbox, where their keyring or vault is."""

    command: str
    _key: str = ""
    _until: float = 0
    _lock: Lock = field(default_factory=Lock)

    def __call__(self) -> str:
        with self._lock:
            if time.monotonic() >= self._until:
                self._key, self._until = self._run(), time.monotonic() + _HELPER_SECONDS
            return self._key

    def _run(self) -> str:
        done = run_outside(self.command, Path.home(), {})
        if done.returncode or len(words := os.fsdecode(done.stdout).split()) != 1:
            said = one_line(os.fsdecode(done.stderr))
            raise Unusable(
                f"apiKeyHelper gave no key, and exited with {done.returncode}. {said}".strip()
            )
        return words[0]
