"""Codex. CODEX_API_KEY comes before its login; by itself it never reads OPENAI_API_KEY."""

import os
import re
from pathlib import Path

from workshop.coders import configuration, provider_hosts
from workshop.coders.codex_quiet import SYSTEM_SETTINGS, profiles_in
from workshop.coders.configuration import read, strings, table
from workshop.coders.profiles.profile import Profile, Table, Variables, folder_in, own_copy
from workshop.coders.profiles.variables import OPENAI, address
from workshop.sandbox.access import Access

_CONFIGURATION = (
    *("AGENTS.md", "AGENTS.override.md", "agents", "hooks.json", "hooks", "rules", "skills"),
    "packages",
)


def access(own: Variables) -> Access:
    folder = folder_of(own)
    files = _settings_files(folder)
    settings = [read(folder / name) for name in files]
    keys = [text for key, text in strings(settings) if key == "env_key" and text.isidentifier()]
    return (
        Access(
            hosts=provider_hosts.of(["openai"], login=True),
            needless_hosts=("ab.chatgpt.com", "*.oaistatic.com", "*.sentry.io"),
            variables=("OPENAI_*", "AZURE_OPENAI_*", "CODEX_*", *keys),
        )
        | own_copy(folder, "auth.json")
        | configuration.needs(folder, (*files, *_CONFIGURATION), {**os.environ, **own})
    )


def _settings_files(folder: Path) -> list[str]:
    return ["config.toml", *(path.name for path in folder.glob("*.config.toml"))]


def folder_of(env: Variables) -> Path:
    return folder_in(env, "CODEX_HOME", ".codex")


def conversations(own: Variables) -> tuple[Path, list[str]]:
    return folder_of(own), ["sessions"]


def prepare(profile: Profile) -> None:
    folder = folder_of(profile.given)
    main, *others = (profile.edit(folder / name) for name in _settings_files(folder))
    for settings in (main, *others):
        profile.keep_servers(settings, "mcp_servers", folder)
    key, chosen = _own_key(profile, folder / "auth.json"), _chosen_provider(profile, folder)
    if key:
        url = main.get("openai_base_url") or read(SYSTEM_SETTINGS).get("openai_base_url")
        url = str(url or address(profile, OPENAI))
        profile.variables["CODEX_API_KEY"], main["openai_base_url"] = profile.stand_in(key, url)
    for settings in (main, *others):
        if key and settings is not main and (url := settings.get("openai_base_url")):
            settings["openai_base_url"] = profile.stand_in(key, str(url))[1]
        for name, provider in table(settings, "model_providers").items():
            source = _route(profile, table(provider), key)
            if name == chosen and not table(provider).get("requires_openai_auth"):
                profile.key_source, profile.has_login = source, False
                profile.needs_no_key = "env_key" not in table(provider)


def _chosen_provider(profile: Profile, folder: Path) -> str:
    words = [*profile.settings.program.split(), *profile.settings.args]
    files = ["config.toml", *(f"{name}.config.toml" for name in profiles_in(words))]
    named = [read(folder / file).get("model_provider") for file in files]
    named += re.findall(r"""\bmodel_provider *= *["']?([\w.-]+)""", " ".join(words))
    return str(next(filter(None, reversed(named)), ""))


def _own_key(profile: Profile, login: Path) -> str:
    """The one for OpenAI itself, unless a login pays."""
    stored, auth = read(login), profile.settings.auth
    profile.has_login = bool(stored.get("tokens")) and stored.get("auth_mode") != "apikey"
    keys = {"CODEX_API_KEY": profile.get("CODEX_API_KEY")}
    if auth == "key" or not profile.has_login:
        keys[str(login)] = stored.get("OPENAI_API_KEY") or ""
        keys["OPENAI_API_KEY"] = profile.get("OPENAI_API_KEY")
    source = next(filter(keys.get, keys), "") if auth != "login" else ""
    profile.key_source = source or profile.key_source
    profile.left_out[login] = ("OPENAI_API_KEY",)
    profile.unused_logins += [login] if source else []
    return str(keys.get(source, ""))


def _route(profile: Profile, provider: Table, own_key: str) -> str:
    """Another provider speaks OpenAI's API too. Returns where its key is, if it has one."""
    name, url = str(provider.get("env_key", "")), str(provider.get("base_url") or OPENAI.default)
    if key := profile.get(name):
        profile.variables[name], provider["base_url"] = profile.stand_in(key, url)
        return name
    if key := provider.get(name := "experimental_bearer_token", ""):
        provider[name], provider["base_url"] = profile.stand_in(str(key), url)
        return name
    if own_key and provider.get("requires_openai_auth"):
        provider["base_url"] = profile.stand_in(own_key, url)[1]
    return ""
