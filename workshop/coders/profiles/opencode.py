"""opencode. For each provider it takes a login or key from its own files, or else a variable."""

import json
import re
from pathlib import Path

from workshop.coders import configuration, logins
from workshop.coders.configuration import read, table
from workshop.coders.profiles.profile import Profile, Table, Unusable
from workshop.coders.profiles.variables import ANTHROPIC, OPENAI, Api
from workshop.sandbox.access import Access

_INLINE = "OPENCODE_CONFIG_CONTENT"
"""Settings that outrank its files, the repository's too."""


def prepare(profile: Profile) -> None:
    folder, names = logins.opencode_settings(profile.given)
    login = logins.opencode_login(profile.given)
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
    file = logins.opencode_settings(profile.given)[0] / Path(found[2]).expanduser()
    profile.access |= Access(hidden=(file,))
    try:
        return file.read_text().strip()
    except (OSError, ValueError) as error:
        raise Unusable(f"{file} can't be read: {error}") from None
