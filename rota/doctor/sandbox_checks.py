"""What `rota doctor` says about the sandbox on this machine."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from lifecycle.settings import hosts
from lifecycle.settings.hosts import Address
from lifecycle.settings.schema import Settings
from rota.project import coders
from workshop.coders import Unusable, codex_sandbox
from workshop.coders.runner import variables_of

Health = Literal["ok", "warning", "failed"]
Finding = tuple[Health, str]

_SHARED_PORTS = "coders share this machine's ports, so tests that listen on a fixed one can collide"


def sandbox_findings(settings: Settings, refused: Sequence[str] = ()) -> Iterator[Finding]:
    """`refused` has the hosts that tasks were refused lately."""
    if settings.sandbox.mode == "off":
        yield "ok", f"off: coders and tests run with all your rights; {_SHARED_PORTS}"
        yield from _codex_by_itself(settings)
        return
    yield "ok", "bubblewrap works: commands reach only the files and hosts that are named for them"
    listed = settings.sandbox.network
    for host in filter(hosts.server_at, listed):
        shared = f"every task shares {host}, so an unreviewed migration can change it"
        yield "warning", f"{shared}. Take it out of sandbox.network, and name it under [services]"
    addresses = {host: Address.in_url(f"https://{host}") for host in refused}
    if still := [host for host, at in addresses.items() if not any(map(at.matches, listed))]:
        yield "warning", f"recent tasks asked for more. {hosts.refusal(still)}"


def _codex_by_itself(settings: Settings) -> Iterator[Finding]:
    for key, coder in coders.by_key(settings).items():
        with suppress(Unusable):
            if cause := codex_sandbox.obstacle(coder, variables_of(coder), Path.cwd()):
                yield "failed", f"{key}: {cause}"
