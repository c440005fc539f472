"""What one command may reach, and where on its own loopback it finds the way."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import IPv4Address, ip_address

import psutil

from lifecycle.settings import hosts
from lifecycle.settings.hosts import LOCALHOST, Address

PROXY_PORT = 61080
"""Above those that the kernel gives out. The next few are for the gateways to models."""
MOST_REFUSED = 50
"""Hosts that are reported."""

REGISTRIES = """
    pypi.org files.pythonhosted.org releases.astral.sh
    conda.anaconda.org repo.anaconda.com
    registry.npmjs.org registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io
    crates.io index.crates.io static.crates.io static.rust-lang.org
    proxy.golang.org sum.golang.org
    repo.maven.apache.org repo1.maven.org maven.google.com
    plugins.gradle.org plugins-artifacts.gradle.org services.gradle.org
    rubygems.org index.rubygems.org repo.packagist.org api.nuget.org repo.hex.pm builds.hex.pm
    pub.dev
""".split()

_FIRST_ALIAS = IPv4Address("127.77.0.1")
_OWN_NAMES = ("localhost", ".localhost", "127.0.0.1", "::1", "0.0.0.0")
_JAVA_PROXY = " ".join(
    f"-D{scheme}.proxyHost=127.0.0.1 -D{scheme}.proxyPort={PROXY_PORT}"
    for scheme in ("http", "https")
)


@dataclass(frozen=True)
class Policy:
    listed: Sequence[str]
    """By the settings, or for the coder."""
    registries: Sequence[str] = ()
    needless: Sequence[str] = ()
    taken: Collection[int] = ()
    """The services' ports. Those of this machine with the same numbers are out of reach."""

    def allows(self, address: Address) -> bool:
        is_listed = any(map(address.matches, [*self.listed, *self.registries]))
        return is_listed and not self._is_taken(address)

    def is_worth_reporting(self, refused: Address) -> bool:
        return not (any(map(refused.matches, self.needless)) or self._is_taken(refused))

    def _is_taken(self, address: Address) -> bool:
        return address.host == LOCALHOST and address.port in self.taken

    @cached_property
    def forwards(self) -> dict[tuple[str, int], Address]:
        """For programs that know no proxy: from an address inside to where it leads.

        Each takes a port from the command, so a registry gets one only on this machine.
        """
        wanted = _with_ports(self.listed)
        wanted += [each for each in _with_ports(self.registries) if each.host == LOCALHOST]
        if hosts.ALL in self.listed:
            wanted += [Address(LOCALHOST, port) for port in sorted(listening_ports())]
        wanted = [address for address in wanted if not self._is_taken(address)]
        names = list(dict.fromkeys(address.host for address in wanted))
        return {
            (inside, address.port): address
            for address in wanted
            for inside in _inside(address.host, names.index(address.host))
        }

    @property
    def aliases(self) -> str:
        """The lines of /etc/hosts that lead names to their forwards."""
        named = {(a.host, inside) for (inside, _), a in self.forwards.items() if a.host != inside}
        return "".join(f"{inside} {name}\n" for name, inside in sorted(named) if name != LOCALHOST)


def proxy_variables(environment: dict[str, str]) -> dict[str, str]:
    """Those that send a command's programs to its proxy, but not for its own servers."""
    url = f"http://127.0.0.1:{PROXY_PORT}"
    usual = {"http_proxy": url, "https_proxy": url, "no_proxy": ",".join(_OWN_NAMES)}
    java = f"{_JAVA_PROXY} -Daether.connector.http.useSystemProperties=true"
    return {
        **usual,
        **{name.upper(): value for name, value in usual.items()},
        **dict.fromkeys(("YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"), url),
        "NODE_USE_ENV_PROXY": "1",
        **{
            name: f"{environment.get(name, '')} {java}".strip()
            for name in ("MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS")
        },
    }


def listening_ports() -> set[int]:
    """Those that answer on this machine's loopback."""
    return {
        found.laddr.port
        for found in psutil.net_connections("tcp")
        if found.status == psutil.CONN_LISTEN and found.laddr
        if Address.of(found.laddr.ip, 0).host == LOCALHOST
    }


def _with_ports(patterns: Sequence[str]) -> list[Address]:
    exact = (hosts.split(each) for each in patterns if set(each).isdisjoint("*?"))
    return [Address(host, port) for host, port in exact if port]


def _inside(host: str, number: int) -> list[str]:
    if host == LOCALHOST:
        return ["127.0.0.1", "::1"]
    with suppress(ValueError):
        return [host] if ip_address(host).version == 4 else []
    return [str(_FIRST_ALIAS + number)]
