"""The agents that Rota knows, one a file: their logins, their settings and their keys."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from lifecycle.settings.schema import CoderSettings
from workshop.coders import Unusable
from workshop.coders.gateway import Gateway
from workshop.coders.meter import Overlap
from workshop.coders.profiles import claude, codex, gemini, opencode, variables
from workshop.coders.profiles.profile import Profile, Variables
from workshop.processes.shell import Shell
from workshop.sandbox.access import Access


class Agent(Protocol):
    """A module of this folder."""

    def access(self, own: Variables) -> Access:
        """What its program needs in the sandbox to be logged in and configured as it is outside."""

    def prepare(self, profile: Profile) -> None:
        """Find its keys, and send it to the gateway."""

    def conversations(self, own: Variables) -> tuple[Path, Sequence[str]]:
        """One of its private folders, and the patterns of the names there that hold them."""


AGENTS: dict[str, Agent] = {
    "claude": claude,
    "codex": codex,
    "opencode": opencode,
    "gemini": gemini,
}


def command_line(settings: CoderSettings, own_command: str) -> str:
    return own_command if own_command and settings.kind == "command" else settings.program


def agents_of(settings: CoderSettings, own_command: str) -> list[str]:
    if settings.kind in AGENTS:
        return [settings.kind]
    command = command_line(settings, own_command)
    return [name for name in AGENTS if re.search(rf"\b{name}\b", command)]


def conversations(settings: CoderSettings, own: Variables) -> dict[str, tuple[Path, Sequence[str]]]:
    return {name: AGENTS[name].conversations(own) for name in agents_of(settings, "")}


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
    for name in agents_of(settings, own_command):
        AGENTS[name].prepare(profile)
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
