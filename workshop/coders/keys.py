"""Keeping each of a project's coders from the keys of the others."""

import os
import re
from fnmatch import fnmatchcase

from lifecycle.settings.schema import CoderSettings, Settings
from workshop.coders import logins
from workshop.coders.provider_hosts import PROVIDERS, named_in
from workshop.processes.environment import is_secret_name
from workshop.sandbox.access import Access

_GOOGLE = ("GEMINI_*", "GOOGLE_API_KEY")


def of_others(coder: CoderSettings, settings: Settings) -> Access:
    """Withholds the keys of the coders in its chain, and of providers other than its model's."""
    tables = [settings.coder_of(module) for module in settings.modules]
    tables += [review.coder for review in settings.gates.review.values() if review.coder]
    tables += filter(None, [settings.gates.examiner.coder])
    others = [_own(o) for t in tables if coder in t.chain for o in t.chain if o != coder]
    if coder.kind in ("acp", "command") and named_in(coder.model) in PROVIDERS:
        others += [set(provider.keys) for provider in PROVIDERS.values()]
    return Access(withheld=tuple(set().union(*others) - _own(coder))) if others else Access()


def _own(coder: CoderSettings) -> set[str]:
    """The variables that hold its keys. Its provider's count, unless `env` gives it another."""
    patterns = [*_of_provider(named_in(coder.model)), *logins.variables_of_program(coder)]

    def is_providers(name: str) -> bool:
        return is_secret_name(name) and any(fnmatchcase(name, each) for each in patterns)

    sources = {
        name: value[1:] for name, value in coder.env.items() if re.fullmatch(r"\$\w+", value)
    }
    named = {source for name, source in sources.items() if is_secret_name(name)}
    return (
        named
        if any(map(is_providers, coder.env))
        else named | set(filter(is_providers, os.environ))
    )


def _of_provider(provider: str) -> tuple[str, ...]:
    if not provider:
        return ()
    maker = re.split("[^a-z]", provider)[0]
    usual = _GOOGLE if maker == "google" else (f"{maker.upper()}_*",)
    return (*usual, *(PROVIDERS[provider].keys if provider in PROVIDERS else ()))
