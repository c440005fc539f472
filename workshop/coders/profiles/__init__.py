"""Where each agent finds its key and its API's address, and so how it is sent to the gateway."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from lifecycle.settings.schema import CoderSettings
from workshop.coders import logins
from workshop.coders.gateway import Gateway, KeyUnavailable
from workshop.coders.meter import Overlap
from workshop.coders.profiles import claude, codex, opencode, variables
from workshop.coders.profiles.profile import Profile, Unusable
from workshop.processes.shell import Shell
from workshop.sandbox.access import Access


def _gemini(profile: Profile) -> None:
    folder = Path.home() / ".gemini"
    profile.keep_servers(profile.edit(folder / "settings.json"), "mcpServers", folder)


_AGENTS: dict[str, Callable[[Profile], None]] = {
    "claude": claude.prepare,
    "codex": codex.prepare,
    "opencode": opencode.prepare,
    "gemini": _gemini,
}


def of(
    settings: CoderSettings,
    own_command: str,
    given: Mapping[str, str],
    checkout: Path | None,
    *,
    is_sandboxed: bool,
) -> Profile:
    """Raises Unusable."""
    profile = Profile(settings, dict(given), checkout, is_sandboxed)
    if settings.kind == "model":  # its requests are Rota's own
        return profile
    for name in logins.agents_of(settings, own_command):
        try:
            _AGENTS[name](profile)
        except KeyUnavailable as error:
            raise Unusable(str(error)) from None
    variables.prepare(profile)
    if settings.auth == "key" and not profile.key_source:
        raise Unusable("its auth is \"key\", and no API key of Anthropic's or OpenAI's was found")
    return profile


def applied(
    profile: Profile, shell: Shell, variables: Mapping[str, str], gateway: Gateway
) -> tuple[Shell, dict[str, str]]:
    """The shell and the variables with which the coder is run."""
    changed: dict[str, str | None] = {**variables, **profile.changed_variables()}
    routes = profile.routes.values()
    access = (
        shell.access
        | profile.access
        | Access(
            withheld=tuple(name for name, value in changed.items() if value is None),
            rewritten=tuple(profile.changed_files()),
            servers=tuple((route.port, partial(gateway.serve, route)) for route in routes),
            left_out=tuple(profile.left_out.items()),
        )
    )
    kept = (file for file in access.logins if file not in profile.unused_logins)
    shell = replace(shell, access=replace(access, logins=tuple(kept)))
    return shell, {name: value for name, value in changed.items() if value is not None}


def overlap(profile: Profile) -> Overlap:
    if profile.key_source:
        return Overlap.ALL if profile.settings.kind in ("claude", "codex") else Overlap.SOME
    return Overlap.NONE if profile.has_login or profile.uses_cloud else Overlap.SOME
