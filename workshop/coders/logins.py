"""What each agent's program needs in the sandbox to be logged in and configured as it is outside.

It gets a folder of its own, with a copy of the login, because using a login renews it. Its
configuration is read-only: that names hooks and servers which the user's own sessions would run.
Past conversations stay out of sight.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from lifecycle.settings import hosts
from lifecycle.settings.schema import CoderSettings
from workshop.coders import clouds, configuration, provider_hosts
from workshop.coders.configuration import read, strings, table
from workshop.sandbox.access import Access

Variables = Mapping[str, str]
"""The coder's own, which may move its folder."""

_PROVIDER_VARIABLES = (
    *("ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "GEMINI_*", "GOOGLE_API_KEY"),
    *("OPENROUTER_*", "DEEPSEEK_*", "GROQ_*", "MISTRAL_*", "XAI_*", "OLLAMA_*"),
    *("GOOGLE_GENERATIVE_AI_API_KEY", "CEREBRAS_*", "TOGETHER_*"),
)
# Switches and limits that carry no agent's name.
_TUNING_VARIABLES = (
    *("DO_NOT_TRACK", "DISABLE_*", "ENABLE_*", "FORCE_PROMPT_CACHING_*", "USE_BUILTIN_RIPGREP"),
    *("API_*TIMEOUT*", "BASH_*_TIMEOUT_MS", "MCP_*TIMEOUT*", "MCP_*CONNECTION_*"),
    *("MAX_*_TOKENS", "MAX_*_RETRIES", "*_MAX_OUTPUT_LENGTH", "SLASH_COMMAND_*"),
)
_CLAUDE_CONFIGURATION = (
    *("settings.json", "CLAUDE.md", "agents", "commands", "hooks", "output-styles", "plugins"),
    *("rules", "skills", "local"),
)
_CLAUDE_NEEDLESS = (
    *("http-intake.logs.*.datadoghq.com", "browser-intake-*-datadoghq.com", "*.sentry.io"),
    *("statsig.anthropic.com", "downloads.claude.ai"),
)
_CLAUDE_CONNECTORS = "mcp-proxy.anthropic.com"
_CODEX_CONFIGURATION = (
    *("AGENTS.md", "AGENTS.override.md", "agents", "hooks.json", "hooks", "rules", "skills"),
    "packages",
)
_OPENCODE_SETTINGS = ("opencode.json", "opencode.jsonc", "config.json")
_OPENCODE_CONFIGURATION = ("AGENTS.md", "agent", "agents", "command", "commands", "skill", "skills")
_URL_ARGUMENT = re.compile(r"""(?:base[_-]?url|api[_-]base)["']?[= ]+["']?([^\s"',}]+)""", re.I)
_TOKEN = re.compile(r'"\w*(?:token|key|access|refresh|secret)"\s*:\s*"([^"]{8,})"', re.IGNORECASE)
_INI_TOKEN = re.compile(r"^aws_\w*(?:key|token) *= *(\S{8,})", re.IGNORECASE | re.MULTILINE)


def claude(own: Variables) -> Access:
    folder, account = claude_places(own)
    in_settings = table(read(folder / "settings.json"), "env")
    env = {**os.environ, **own, **{name: str(value) for name, value in in_settings.items()}}
    connectors = (_CLAUDE_CONNECTORS,) if clouds.is_on(env, "ENABLE_CLAUDEAI_MCP_SERVERS") else ()
    return (
        Access(
            hosts=(*provider_hosts.of(["anthropic"], login=True), *connectors),
            needless_hosts=(*_CLAUDE_NEEDLESS, *(() if connectors else (_CLAUDE_CONNECTORS,))),
            variables=("ANTHROPIC_*", "CLAUDE_*"),
            readable=(account, *clouds.files_in(env, "CLAUDE_CODE_CLIENT_CERT")),
            credentials=clouds.files_in(env, "CLAUDE_CODE_CLIENT_KEY"),
        )
        | clouds.for_claude(env)
        | _own_copy(folder, ".credentials.json")
        | configuration.needs(folder, _CLAUDE_CONFIGURATION, env)
    )


def claude_places(own: Variables) -> tuple[Path, Path]:
    """Its folder, and the file with its account."""
    account = _folder(own, "CLAUDE_CONFIG_DIR", "") / ".claude.json"
    return _folder(own, "CLAUDE_CONFIG_DIR", ".claude"), account


def codex(own: Variables) -> Access:
    folder = codex_folder(own)
    files = codex_settings(folder)
    settings = [read(folder / name) for name in files]
    keys = [text for key, text in strings(settings) if key == "env_key" and text.isidentifier()]
    return (
        Access(
            hosts=provider_hosts.of(["openai"], login=True),
            needless_hosts=("ab.chatgpt.com", "*.oaistatic.com", "*.sentry.io"),
            variables=("OPENAI_*", "AZURE_OPENAI_*", "CODEX_*", *keys),
        )
        | _own_copy(folder, "auth.json")
        | configuration.needs(folder, (*files, *_CODEX_CONFIGURATION), {**os.environ, **own})
    )


def codex_settings(folder: Path) -> list[str]:
    return ["config.toml", *(path.name for path in folder.glob("*.config.toml"))]


def codex_folder(env: Variables) -> Path:
    return _folder(env, "CODEX_HOME", ".codex")


def opencode(own: Variables) -> Access:
    folder, files = opencode_settings(own)
    login = opencode_login(own)
    logged_in = read(login)
    subscribed = [name for name in logged_in if table(logged_in, name).get("type") == "oauth"]
    providers = _opencode_providers(own) or ["opencode"]  # its maker's free models need no key
    configured = [table(read(folder / name), "provider") for name in files]
    variables = (*_PROVIDER_VARIABLES, "OPENCODE_*", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
    return (
        Access(
            hosts=(
                *("models.opencode.ai", "models.dev"),  # the catalogue, for newer models
                *provider_hosts.of(providers, login=False),
                *provider_hosts.of(subscribed, login=True),
                *_in_opencodes_catalogue(own, providers),
            ),
            variables=(*variables, *configuration.inserted_variables(configured)),
            private=(folder,),
        )
        | _own_copy(login.parent, login.name)
        | configuration.needs(folder, (*files, *_OPENCODE_CONFIGURATION), {**os.environ, **own})
    )


def opencode_login(own: Variables) -> Path:
    return _folder(own, "XDG_DATA_HOME", ".local/share") / "opencode" / "auth.json"


def opencode_settings(own: Variables) -> tuple[Path, list[str]]:
    elsewhere = map(str, clouds.files_in({**os.environ, **own}, "OPENCODE_CONFIG"))
    folder = _folder(own, "XDG_CONFIG_HOME", ".config") / "opencode"
    return folder, [*_OPENCODE_SETTINGS, *elsewhere]


def _opencode_providers(own: Variables) -> list[str]:
    """Those for which the user has a login, a key, settings or a chosen model."""
    folder, files = opencode_settings(own)
    settings = [read(folder / name) for name in files]
    return [
        *read(opencode_login(own)),
        *provider_hosts.with_keys({**os.environ, **own}),
        *(name for each in settings for name in table(each, "provider")),
        *(text.partition("/")[0] for key, text in strings(settings) if key.endswith("model")),
    ]


def _in_opencodes_catalogue(own: Variables, providers: list[str]) -> tuple[str, ...]:
    """It knows some two hundred providers, and keeps the list where no coder can write."""
    others = [name for name in providers if name not in provider_hosts.PROVIDERS]
    file = _folder(own, "XDG_CACHE_HOME", ".cache") / "opencode" / "models.json"
    catalogue = read(file) if others else {}
    return hosts.in_urls(str(table(catalogue, name).get("api")) for name in others)


def gemini(own: Variables) -> Access:
    env, folder = {**os.environ, **own}, Path.home() / ".gemini"
    names = ("settings.json", "google_accounts.json", "GEMINI.md", ".env")
    vertex = clouds.VERTEX_HOSTS if clouds.is_on(env, "GOOGLE_GENAI_USE_VERTEXAI") else ()
    variables = ("GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GENAI_*", "GOOGLE_*_BASE_URL")
    return (
        Access(
            hosts=(*provider_hosts.of(["google"], login=True), *vertex),
            needless_hosts=("play.googleapis.com",),
            variables=("GEMINI_*", "CODE_ASSIST_ENDPOINT", *variables),
        )
        | _own_copy(folder, "oauth_creds.json")
        | configuration.needs(folder, names, env)
    )


_KNOWN: dict[str, Callable[[Variables], Access]] = {
    "claude": claude,
    "codex": codex,
    "opencode": opencode,
    "gemini": gemini,
}


def of(settings: CoderSettings, own_command: str, env: Variables) -> Access:
    """A command line gets the providers' keys, and the login of each agent that it names."""
    if settings.kind == "model":
        return Access(network=True)
    command, every = _command_line(settings, own_command), {**os.environ, **env}
    access = Access(network=True, variables=_TUNING_VARIABLES) | Access.to_run(command)
    if settings.kind not in _KNOWN:
        apis = provider_hosts.of(provider_hosts.with_keys(every), login=False)
        access |= Access(hosts=apis, variables=_PROVIDER_VARIABLES)
    for name in agents_of(settings, own_command):
        access |= _KNOWN[name](env)
    if _names(command, "opencode"):
        access |= Access(hosts=provider_hosts.of([settings.model.partition("/")[0]], login=False))
    # A task's own command line names no host: it need not come from the user.
    in_arguments = _URL_ARGUMENT.findall(" ".join([settings.program, *settings.args]))
    return access | Access(
        hosts=(
            *provider_hosts.in_variables(every, (*access.variables, *settings.env)),
            *hosts.in_urls(in_arguments),
        )
    )


def agents_of(settings: CoderSettings, own_command: str) -> list[str]:
    if settings.kind in _KNOWN:
        return [settings.kind]
    return [name for name in _KNOWN if _names(_command_line(settings, own_command), name)]


def _command_line(settings: CoderSettings, own_command: str) -> str:
    return own_command if own_command and settings.kind == "command" else settings.program


def default_variables(settings: CoderSettings, own: Variables) -> dict[str, str]:
    """`opencode acp` would send the code to its maker's free model, whoever its user pays."""
    name = "OPENCODE_CONFIG_CONTENT"
    if not _names(settings.program, "opencode") or settings.model or name in {**os.environ, **own}:
        return {}
    providers = _opencode_providers(own)
    if not providers or "opencode" in providers:
        return {}
    folder, files = opencode_settings(own)
    disabled = strings([read(folder / file).get("disabled_providers") for file in files])
    return {name: json.dumps({"disabled_providers": ["opencode", *(v for _, v in disabled)]})}


def variables_of_program(settings: CoderSettings) -> list[str]:
    """Those that its agent reads by itself. One that serves any provider has none of its own."""
    every = (v for name in agents_of(settings, "") for v in _KNOWN[name](settings.env).variables)
    is_neutral = _names(settings.program, "opencode")
    return [name for name in every if not (is_neutral and name in _PROVIDER_VARIABLES)]


def _names(command: str, agent: str) -> bool:
    return bool(re.search(rf"\b{agent}\b", command))


def tokens(access: Access) -> Iterator[str]:
    """The secrets in the logins that this access opens, to keep them out of logs and commits."""
    for file in (*access.logins, *access.credentials):
        with suppress(OSError):
            if file.is_file():
                text = file.read_text(errors="replace")
                yield from (*_TOKEN.findall(text), *_INI_TOKEN.findall(text))


def _own_copy(folder: Path, login: str) -> Access:
    return Access(private=(folder,), logins=(folder / login,))


def _folder(env: Variables, variable: str, in_home: str) -> Path:
    return Path(env.get(variable) or os.environ.get(variable) or Path.home() / in_home).absolute()
