"""What `rota doctor` says about the sandbox on this machine."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lifecycle.settings import Settings
from rota import coders
from workshop.coders import codex_sandbox
from workshop.coders.runner import UnsetVariable, variables_of
from workshop.sandbox import bubblewrap

Finding = tuple[Literal["ok", "warning", "failed"], str]

_SHARED_PORTS = "coders share this machine's ports, so tests that listen on a fixed one can collide"


def sandbox_findings(settings: Settings) -> list[Finding]:
    if settings.sandbox.mode == "off":
        off = f"off: coders and tests run with all your rights; {_SHARED_PORTS}"
        return [("ok", off), *_codex_by_itself(settings)]
    if cause := bubblewrap.unavailable():
        return [("warning", f"none: {cause}\nUntil then, {_SHARED_PORTS}")]
    if cause := bubblewrap.own_network_unavailable():
        return [("ok", "bubblewrap works"), ("warning", f"{_SHARED_PORTS}: {cause}")]
    return [("ok", "bubblewrap works, and each coder has its own ports")]


def _codex_by_itself(settings: Settings) -> Iterator[Finding]:
    if bubblewrap.unavailable():
        return  # each coder's own check has tried it
    for key, coder in coders.by_key(settings).items():
        with suppress(UnsetVariable):
            if cause := codex_sandbox.obstacle(coder, variables_of(coder), Path.cwd()):
                yield "failed", f"{key}: {cause}"
