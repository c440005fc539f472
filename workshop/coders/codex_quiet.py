"""Keeping Codex from hosts and account connectors that no task needs, unless the user asks."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from pathlib import Path

from workshop.coders.configuration import read

# Codex refuses to start on a key that it does not know, so only those that matter are here.
_ASKED_FOR_BY = {
    "analytics.enabled": ("otel.metrics_exporter.*",),
    "features.api_key_model_discovery": (),
    "features.apps": (),
    "features.plugins": ("plugins.*.enabled",),
}
"""Each switch, and the other settings that would not work with it off."""
SYSTEM_SETTINGS = Path("/etc/codex/config.toml")


def quiet_options(folder: Path, args: Sequence[str]) -> list[str]:
    """An option outranks the user's files, so none is given for what they turn on."""
    profiles = profiles_in(args)
    files = [
        SYSTEM_SETTINGS,
        folder / "config.toml",
        *(folder / f"{p}.config.toml" for p in profiles),
    ]
    given = [key for file in files for key in _turned_on(read(file))]
    return [
        word
        for switch, others in _ASKED_FOR_BY.items()
        if not any(fnmatchcase(key, wanted) for key in given for wanted in (switch, *others))
        for word in ("-c", f"{switch}=false")
    ]


def profiles_in(args: Sequence[str]) -> list[str]:
    words = [part for arg in args for part in arg.split("=", 1)]
    return [name for flag, name in pairwise(words) if flag in ("-p", "--profile")]


def _turned_on(table: Mapping[str, object]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{inner}" for inner in _turned_on(value))
        elif value:
            yield key
