"""The hosts at which model providers answer."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import NamedTuple

from lifecycle.settings import hosts


class Provider(NamedTuple):
    api: tuple[str, ...]
    keys: tuple[str, ...] = ()
    """The variables that may hold its key."""
    login: tuple[str, ...] = ()
    """What a subscription needs besides: where it is served, and where it is renewed."""


# By their names in opencode.
PROVIDERS = {
    "anthropic": Provider(
        ("api.anthropic.com",),
        ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("platform.claude.com", "console.anthropic.com"),
    ),
    "openai": Provider(
        ("api.openai.com",), ("OPENAI_API_KEY",), ("chatgpt.com", "auth.openai.com")
    ),
    "google": Provider(
        ("generativelanguage.googleapis.com",),
        ("GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY"),
        ("cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "www.googleapis.com"),
    ),
    "openrouter": Provider(("openrouter.ai",), ("OPENROUTER_API_KEY",)),
    "deepseek": Provider(("api.deepseek.com",), ("DEEPSEEK_API_KEY",)),
    "groq": Provider(("api.groq.com",), ("GROQ_API_KEY",)),
    "mistral": Provider(("api.mistral.ai",), ("MISTRAL_API_KEY",)),
    "xai": Provider(("api.x.ai",), ("XAI_API_KEY",), ("auth.x.ai",)),
    "ollama-cloud": Provider(("ollama.com",), ("OLLAMA_API_KEY",)),
    "opencode": Provider(("opencode.ai",), ("OPENCODE_API_KEY",)),
    "cerebras": Provider(("api.cerebras.ai",), ("CEREBRAS_API_KEY",)),
    "togetherai": Provider(("api.together.xyz",), ("TOGETHER_API_KEY",)),
    "github-copilot": Provider(("*.githubcopilot.com",)),
}
VARIABLES = (
    *("ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "GEMINI_*", "GOOGLE_API_KEY"),
    *("OPENROUTER_*", "DEEPSEEK_*", "GROQ_*", "MISTRAL_*", "XAI_*", "OLLAMA_*"),
    *("GOOGLE_GENERATIVE_AI_API_KEY", "CEREBRAS_*", "TOGETHER_*"),
)
"""What a program that serves any provider may read."""
_ADDRESS_NAME = re.compile(r"_(URL|ENDPOINT|API_BASE)(_|$)")
_OLLAMA_PORT = 11434


def named_in(model: str) -> str:
    """The provider, as in `openai-chat:NAME` or `openai/NAME`. Empty if there is none."""
    found = re.match(r"([a-z][\w-]*)[:/]", model)
    return found[1] if found else ""


def with_keys(env: Mapping[str, str]) -> list[str]:
    return [name for name, provider in PROVIDERS.items() if any(map(env.get, provider.keys))]


def of(names: Iterable[str], *, login: bool) -> tuple[str, ...]:
    known = (PROVIDERS[name] for name in names if name in PROVIDERS)
    return tuple(host for each in known for host in (*each.api, *(each.login if login else ())))


def in_variables(env: Mapping[str, str], patterns: Iterable[str] = ("*",)) -> tuple[str, ...]:
    """The base URLs among the variables whose names match."""
    given = {n: v for pattern in patterns for n, v in env.items() if fnmatchcase(n, pattern)}
    urls = [value for name, value in given.items() if _ADDRESS_NAME.search(name)]
    if ollama := given.get("OLLAMA_HOST"):  # its scheme and port may be left out
        host = ollama if hosts.split(ollama)[1] else f"{ollama}:{_OLLAMA_PORT}"
        urls.append(ollama if "://" in ollama else f"http://{host}")
    return hosts.in_urls(urls)
