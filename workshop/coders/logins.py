"""What each agent's program needs in the sandbox to be logged in and configured as it is outside.

It gets a folder of its own, with a copy of the login, because using a login renews it. Its
configuration is read-only: that names hooks and servers which the user's own sessions would run.
Past conversations stay out of sight.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lifecycle.settings import hosts
from lifecycle.settings.schema import CoderSettings
from workshop.coders import provider_hosts
from workshop.coders.profiles import AGENTS, agents_of, command_line, opencode
from workshop.coders.profiles.profile import Variables
from workshop.sandbox.access import Access

# Switches and limits that carry no agent's name.
_TUNING_VARIABLES = (
    *("DO_NOT_TRACK", "DISABLE_*", "ENABLE_*", "FORCE_PROMPT_CACHING_*", "USE_BUILTIN_RIPGREP"),
    *("API_*TIMEOUT*", "BASH_*_TIMEOUT_MS", "MCP_*TIMEOUT*", "MCP_*CONNECTION_*"),
    *("MAX_*_TOKENS", "MAX_*_RETRIES", "*_MAX_OUTPUT_LENGTH", "SLASH_COMMAND_*"),
)
_URL_ARGUMENT = re.compile(r"""(?:base[_-]?url|api[_-]base)["']?[= ]+["']?([^\s"',}]+)""", re.I)
_TOKEN = re.compile(r'"\w*(?:token|key|access|refresh|secret)"\s*:\s*"([^"]{8,})"', re.IGNORECASE)
_INI_TOKEN = re.compile(r"^aws_\w*(?:key|token) *= *(\S{8,})", re.IGNORECASE | re.MULTILINE)


def of(settings: CoderSettings, own_command: str, env: Variables) -> Access:
    """A command line gets the providers' keys, and the login of each agent that it names."""
    if settings.kind == "model":
        return Access(network=True)
    command, every = command_line(settings, own_command), {**os.environ, **env}
    access = Access(network=True, switches=_TUNING_VARIABLES) | Access.to_run(command)
    if settings.kind not in AGENTS:
        apis = provider_hosts.of(provider_hosts.with_keys(every), login=False)
        access |= Access(hosts=apis, variables=provider_hosts.VARIABLES)
    for name in agents_of(settings, own_command):
        access |= AGENTS[name].access(env)
        if name == "opencode":
            provider = provider_hosts.named_in(settings.model)
            access |= Access(hosts=provider_hosts.of([provider], login=False))
    # A task's own command line names no host: it need not come from the user.
    in_arguments = _URL_ARGUMENT.findall(" ".join([settings.program, *settings.args]))
    return access | Access(
        hosts=(
            *provider_hosts.in_variables(every, (*access.variables, *settings.env)),
            *hosts.in_urls(in_arguments),
        )
    )


def default_variables(settings: CoderSettings, own: Variables) -> dict[str, str]:
    picks_a_model = "opencode" in agents_of(settings, "") and not settings.model
    return opencode.only_own_providers(own) if picks_a_model else {}


def variables_of_program(settings: CoderSettings) -> list[str]:
    """Those that its agent reads by itself. One that serves any provider has none of its own."""
    agents = agents_of(settings, "")
    every = (v for name in agents for v in AGENTS[name].access(settings.env).variables)
    is_neutral = "opencode" in agents
    return [name for name in every if not (is_neutral and name in provider_hosts.VARIABLES)]


def tokens(access: Access) -> Iterator[str]:
    """The secrets in the logins that this access opens, to keep them out of logs and commits."""
    for file in (*access.logins, *access.credentials):
        with suppress(OSError):
            if file.is_file():
                text = file.read_text(errors="replace")
                yield from (*_TOKEN.findall(text), *_INI_TOKEN.findall(text))
