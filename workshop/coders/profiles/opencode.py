"""opencode. For each provider it takes a login or key from its own files, or else a variable."""

import json
import os
import re
from pathlib import Path

from lifecycle.settings import hosts
from workshop.coders import Unusable, clouds, configuration, provider_hosts
from workshop.coders.configuration import read, strings, table
from workshop.coders.profiles.profile import (
    Profile,
    Table,
    Variables,
    folder_in,
    own_copy,
)
from workshop.coders.profiles.variables import ANTHROPIC, OPENAI, Api
from workshop.sandbox.access import Access

_INLINE = "OPENCODE_CONFIG_CONTENT"
"""Settings that outrank its files, the repository's too."""
_SETTINGS = ("opencode.json", "opencode.jsonc", "config.json")
_CONFIGURATION = ("AGENTS.md", "agent", "agents", "command", "commands", "skill", "skills")


def access(own: Variables) -> Access:
    folder, files = _settings_files(own)
    login = _login(own)
    logged_in = read(login)
    subscribed = [name for name in logged_in if table(logged_in, name).get("type") == "oauth"]
    providers = _providers(own) or ["opencode"]  # its maker's free models need no key
    configured = [table(read(folder / name), "provider") for name in files]
    variables = (*provider_hosts.VARIABLES, "OPENCODE_*", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
    return (
        Access(
            hosts=(
                *("models.opencode.ai", "models.dev"),  # the catalogue, for newer models
                *provider_hosts.of(providers, login=False),
                *provider_hosts.of(subscribed, login=True),
                *_in_catalogue(own, providers),
            ),
            variables=(*variables, *configuration.inserted_variables(configured)),
            private=(folder,),
        )
        | own_copy(login.parent, login.name)
        | configuration.needs(folder, (*files, *_CONFIGURATION), {**os.environ, **own})
    )


def _login(own: Variables) -> Path:
    return folder_in(own, "XDG_DATA_HOME", ".local/share") / "opencode" / "auth.json"


def _settings_files(own: Variables) -> tuple[Path, list[str]]:
    elsewhere = map(str, clouds.files_in({**os.environ, **own}, "OPENCODE_CONFIG"))
    folder = folder_in(own, "XDG_CONFIG_HOME", ".config") / "opencode"
    return folder, [*_SETTINGS, *elsewhere]


def _providers(own: Variables) -> list[str]:
    """Those for which the user has a login, a key, settings or a chosen model."""
    folder, files = _settings_files(own)
    settings = [read(folder / name) for name in files]
    return [
        *read(_login(own)),
        *provider_hosts.with_keys({**os.environ, **own}),
        *(name for each in settings for name in table(each, "provider")),
        *(text.partition("/")[0] for key, text in strings(settings) if key.endswith("model")),
    ]


def _in_catalogue(own: Variables, providers: list[str]) -> tuple[str, ...]:
    """It knows some two hundred providers, and keeps the list where no coder can write."""
    others = [name for name in providers if name not in provider_hosts.PROVIDERS]
    file = folder_in(own, "XDG_CACHE_HOME", ".cache") / "opencode" / "models.json"
    catalogue = read(file) if others else {}
    return hosts.in_urls(str(table(catalogue, name).get("api")) for name in others)


def only_own_providers(own: Variables) -> dict[str, str]:
    """`opencode acp` would send the code to its maker's free model, whoever its user pays."""
    providers = _providers(own)
    if _INLINE in {**os.environ, **own} or not providers or "opencode" in providers:
        return {}
    folder, files = _settings_files(own)
    disabled = strings([read(folder / file).get("disabled_providers") for file in files])
    return {_INLINE: json.dumps({"disabled_providers": ["opencode", *(v for _, v in disabled)]})}


def conversations(own: Variables) -> tuple[Path, list[str]]:
    return _login(own).parent, ["opencode*.db*", "storage"]


def prepare(profile: Profile) -> None:
    folder, names = _settings_files(profile.given)
    login = _login(profile.given)
    try:
        inline = configuration.parse_json(profile.get(_INLINE))
    except ValueError as error:
        raise Unusable(f"{_INLINE} can't be read: {error}") from None
    every = [*(profile.edit(folder / name) for name in names), inline]
    for settings in every:
        profile.keep_servers(settings, "mcp", folder)
    profile.left_out[login] = ()
    for name, api in (("anthropic", ANTHROPIC), ("openai", OPENAI)):
        stored, auth = table(read(login), name), profile.settings.auth
        has_login = stored.get("type") == "oauth"
        profile.has_login |= has_login
        if (has_login and auth == "key") or (stored and not has_login):
            profile.left_out[login] += (name,)
        options = [table(settings, "provider", name, "options") for settings in every]
        written = [str(each.pop("apiKey")) for each in options if "apiKey" in each]
        if auth == "login" or (has_login and auth != "key"):
            continue
        keys = {
            "its settings": _inserted(profile, written[-1]) if written else "",
            str(login): stored.get("key", ""),
            api.keys[-1]: profile.get(api.keys[-1]),
        }
        if source := next(filter(keys.get, keys), ""):
            profile.key_source = profile.key_source or source
            fake, url = profile.stand_in(str(keys[source]), _address(profile, api, options))
            provider = inline.setdefault("provider", {}).setdefault(name, {})
            provider.setdefault("options", {}).update(apiKey=fake, baseURL=url)
    if inline:
        profile.variables[_INLINE] = json.dumps(inline)


def _address(profile: Profile, api: Api, options: list[Table]) -> str:
    """Its library wants /v1 in Anthropic's address too."""
    written = [str(each["baseURL"]) for each in options if "baseURL" in each]
    usual = api.default.removesuffix("/v1") + "/v1"
    return _inserted(profile, written[-1]) if written else profile.get(api.addresses[0]) or usual


def _inserted(profile: Profile, text: str) -> str:
    """With the value of a {env:NAME} or {file:PATH}, which the coder then does not see."""
    if not (found := re.fullmatch(r"\{(env|file):(.+)\}", text)):
        return text
    if found[1] == "env":
        return profile.get(found[2])
    file = _settings_files(profile.given)[0] / Path(found[2]).expanduser()
    profile.access |= Access(hidden=(file,))
    try:
        return file.read_text().strip()
    except (OSError, ValueError) as error:
        raise Unusable(f"{file} can't be read: {error}") from None
