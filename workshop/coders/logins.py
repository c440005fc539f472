"""What each agent's program needs in the sandbox to be logged in and configured as it is outside.

A login is writable, because using it renews it. Configuration is not: it names hooks and servers
that the user's own sessions would then run. Past conversations stay out of sight.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from operator import or_
from pathlib import Path

from lifecycle.settings import CoderSettings
from workshop.coders import clouds
from workshop.sandbox.access import Access

Variables = Mapping[str, str]
"""The coder's own, which may move its folder."""

_PROVIDER_VARIABLES = (
    *("ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "GEMINI_*", "GOOGLE_API_KEY"),
    *("OPENROUTER_*", "DEEPSEEK_*", "GROQ_*", "MISTRAL_*", "XAI_*", "OLLAMA_*"),
)
_CLAUDE_LOGIN = ".credentials.json"
_CLAUDE_FILES = {"settings.json": "{}\n", "CLAUDE.md": ""}
_CLAUDE_FOLDERS = ("agents", "commands", "hooks", "plugins", "rules", "skills")
_CLAUDE_STATE = (
    *("projects", "shell-snapshots", "session-env", "sessions", "file-history", "paste-cache"),
    *("backups", "debug", "plans", "tasks", "todos", "ide", "telemetry"),
)
_ENV_KEY = re.compile(r"""\benv_key\s*=\s*["'](\w+)""")
_TOKEN = re.compile(r'"\w*(?:token|key|access|refresh|secret)"\s*:\s*"([^"]{8,})"', re.IGNORECASE)
_INI_TOKEN = re.compile(r"^aws_\w*(?:key|token) *= *(\S{8,})", re.IGNORECASE | re.MULTILINE)


def claude(env: Variables) -> Access:
    """Its folder is shared, not copied: sessions take turns to renew, by a lock in there."""
    folder = _folder(env, "CLAUDE_CONFIG_DIR", ".claude")
    account = _folder(env, "CLAUDE_CONFIG_DIR", "") / ".claude.json"
    access = Access(variables=("ANTHROPIC_*", "CLAUDE_*", "DISABLE_*"), readable=(account,))
    access |= clouds.for_claude(env, folder / "settings.json")
    if not (folder / _CLAUDE_LOGIN).exists():
        return access | _own_copy(folder, "", *_CLAUDE_FILES, *_CLAUDE_FOLDERS, "local")
    # What is not there can't be made read-only.
    for name in (*_CLAUDE_FOLDERS, "shell-snapshots", "session-env", "projects"):
        (folder / name).mkdir(exist_ok=True)
    for name, empty in _CLAUDE_FILES.items():
        if not os.path.lexists(folder / name):
            (folder / name).write_text(empty)
    state = tuple(folder / name for name in _CLAUDE_STATE if (folder / name).is_dir())
    history = folder / "history.jsonl"
    rest = [
        entry
        for entry in folder.iterdir()
        if entry not in (*state, history, folder / _CLAUDE_LOGIN) and entry.suffix != ".lock"
        # A link under any other name may have been left by an earlier attempt.
        if entry.name in (*_CLAUDE_FILES, *_CLAUDE_FOLDERS) or not entry.is_symlink()
    ]
    return access | Access(shared=(folder,), private=state, readable=tuple(rest), hidden=(history,))


def codex(env: Variables) -> Access:
    folder = codex_folder(env)
    profiles = [path.name for path in folder.glob("*.config.toml")]
    configuration = ("config.toml", *profiles, "AGENTS.md", "rules", "skills", "packages")
    files = [folder / name for name in ("config.toml", *profiles) if (folder / name).is_file()]
    keys = [key for file in files for key in _ENV_KEY.findall(file.read_text(errors="replace"))]
    variables = ("OPENAI_*", "AZURE_OPENAI_*", "CODEX_*", *keys)
    return _own_copy(folder, "auth.json", *configuration) | Access(variables=variables)


def codex_folder(env: Variables) -> Path:
    return _folder(env, "CODEX_HOME", ".codex")


def opencode(env: Variables) -> Access:
    data = _folder(env, "XDG_DATA_HOME", ".local/share") / "opencode"
    settings = _folder(env, "XDG_CONFIG_HOME", ".config") / "opencode"
    names = ("opencode.json", "opencode.jsonc", "config.json", "AGENTS.md", "agent", "agents")
    variables = (*_PROVIDER_VARIABLES, "OPENCODE_*", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
    return (
        _own_copy(data, "auth.json") | _own_copy(settings, "", *names) | Access(variables=variables)
    )


def gemini(env: Variables) -> Access:
    configuration = ("settings.json", "google_accounts.json", "GEMINI.md", ".env")
    own = _own_copy(Path.home() / ".gemini", "oauth_creds.json", *configuration)
    return own | Access(variables=("GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*"))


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
    command = own_command if own_command and settings.kind == "command" else settings.program
    access = Access(network=True) | Access.to_run(command)
    if settings.kind in _KNOWN:
        return access | _KNOWN[settings.kind](env)
    named = [login(env) for name, login in _KNOWN.items() if _names(command, name)]
    return reduce(or_, named, access | Access(variables=_PROVIDER_VARIABLES))


def variables_of_program(settings: CoderSettings) -> list[str]:
    """Those that its agent reads by itself. One that serves any provider has none of its own."""
    named = (name for name in _KNOWN if name == settings.kind or _names(settings.program, name))
    every = (v for name in named for v in _KNOWN[name](settings.env).variables)
    is_neutral = _names(settings.program, "opencode")
    return [name for name in every if not (is_neutral and name in _PROVIDER_VARIABLES)]


def _names(command: str, agent: str) -> bool:
    return bool(re.search(rf"\b{agent}\b", command))


def tokens(access: Access) -> Iterator[str]:
    """The secrets in the logins that this access opens, to keep them out of logs and commits."""
    claudes = (folder / _CLAUDE_LOGIN for folder in access.shared)
    for file in (*access.logins, *access.credentials, *claudes):
        with suppress(OSError):
            if file.is_file():
                text = file.read_text(errors="replace")
                yield from (*_TOKEN.findall(text), *_INI_TOKEN.findall(text))


def _own_copy(folder: Path, login: str, *configuration: str) -> Access:
    return Access(
        private=(folder,),
        logins=(folder / login,) if login else (),
        readable=tuple(folder / name for name in configuration),
    )


def _folder(env: Variables, variable: str, in_home: str) -> Path:
    return Path(env.get(variable) or os.environ.get(variable) or Path.home() / in_home).absolute()
