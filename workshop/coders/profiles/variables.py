"""The variables in which any program may look for Anthropic's or OpenAI's key."""

from typing import NamedTuple

from workshop.coders.profiles.profile import Profile


class Api(NamedTuple):
    keys: tuple[str, ...]
    addresses: tuple[str, ...]
    default: str


ANTHROPIC = Api(
    ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"),
    ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_BASE"),
    "https://api.anthropic.com",
)
OPENAI = Api(
    ("CODEX_API_KEY", "OPENAI_API_KEY"),
    ("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    "https://api.openai.com/v1",
)
ADDRESSES = (*ANTHROPIC.addresses, *OPENAI.addresses)


def prepare(profile: Profile) -> None:
    for prefix, api in (("ANTHROPIC_", ANTHROPIC), ("OPENAI_", OPENAI)):
        spare = [
            n
            for n, value in profile.given.items()
            if n.startswith(prefix) and value.startswith("sk-")
        ]
        for name in filter(profile.get, dict.fromkeys([*api.keys, *spare])):
            if profile.settings.auth == "login":
                profile.variables[name] = None
                continue
            fake, url = profile.stand_in(profile.get(name), address(profile, api))
            profile.variables[name] = fake
            if profile.hides_keys:
                profile.variables |= dict.fromkeys(api.addresses, url)
            is_own = profile.settings.kind in ("command", "acp") and name in api.keys
            if is_own and not profile.has_login:
                profile.key_source = profile.key_source or name


def address(profile: Profile, api: Api) -> str:
    return profile.get(*api.addresses) or api.default
