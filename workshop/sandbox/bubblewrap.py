"""The programs that make a sandbox and its network, and whether they work on this machine."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from lifecycle.settings import SandboxSettings
from lifecycle.text import one_line
from workshop.errors import WorkspaceError
from workshop.processes.wrappers import wrapper
from workshop.sandbox import defaults, remedies

_ISOLATION = (
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
    *("--unshare-pid", "--unshare-ipc", "--unshare-uts", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session"),
)
_NOTHING = ("/bin/sh", "-c", ":")
_TUN = "/dev/net/tun"


def unavailable() -> str | None:
    """Why there can be no sandbox on this machine, if there can't, and the remedy."""
    program = _program()
    if not program:
        return "bubblewrap is not installed (Debian or Ubuntu: `sudo apt install bubblewrap`)"
    if said := _failure(program, *_ISOLATION, "--unshare-net", *_NOTHING):
        remedy = remedies.for_namespaces(program)
        return f"bubblewrap does not work here ({said.rstrip('.')}. {remedy})"
    return None


def own_network_unavailable() -> str | None:
    """Why a sandbox that has the network must share this machine's, if it must."""
    if not shutil.which("slirp4netns"):
        return "slirp4netns is not installed (Debian or Ubuntu: `sudo apt install slirp4netns`)"
    if not os.access(_TUN, os.R_OK | os.W_OK):
        remedy = f"`sudo modprobe tun; sudo chmod 666 {_TUN}`; for a container, `--device {_TUN}`"
        return f"slirp4netns can't open {_TUN} ({remedy})"
    if _has_only_ipv6():
        return "this machine reaches the outside by IPv6 alone"
    return _failure(*_with_own_network(_NOTHING))


def wanted(settings: SandboxSettings) -> bool:
    if settings.mode == "off":
        return False
    cause = unavailable()
    if cause and settings.mode == "require":
        raise WorkspaceError(f'sandbox.mode is "require", and {cause}')
    return cause is None


def shares_ports(settings: SandboxSettings) -> bool:
    return settings.mode == "off" or bool(unavailable() or own_network_unavailable())


def command(arguments: Sequence[str], *, network: bool) -> list[str]:
    if network and not own_network_unavailable():
        return _with_own_network(arguments)
    return [_program() or "bwrap", *_ISOLATION, *([] if network else ["--unshare-net"]), *arguments]


def _with_own_network(arguments: Sequence[str]) -> list[str]:
    programs = [shutil.which("slirp4netns") or "slirp4netns", _program() or "bwrap"]
    return wrapper("network", [*programs, *_ISOLATION, *arguments])


def _program() -> str | None:
    return shutil.which("bwrap") or shutil.which("bwrap", path=defaults.OWN_BUBBLEWRAP)


def _has_only_ipv6() -> bool:
    """By its default routes. The kernel lists an unreachable one on the loopback."""
    ipv4, ipv6 = (
        [line.split() for line in table.read_text().splitlines()] if table.exists() else []
        for table in (Path("/proc/net/route"), Path("/proc/net/ipv6_route"))
    )
    by_ipv4 = any(row[1] == "00000000" for row in ipv4)
    return not by_ipv4 and any(row[1] == "00" and row[-1] != "lo" for row in ipv6)


@cache
def _failure(*command: str) -> str | None:
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return None
    return one_line(os.fsdecode(done.stderr)) or f"it exited with {done.returncode}"
