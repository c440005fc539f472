"""The hosts that a command may reach, written as in `sandbox.network`."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import ip_address
from urllib.parse import urlsplit

from lifecycle.text import first_ten

ALL = "*"
LOCALHOST = "localhost"
SERVERS = {
    5432: "PostgreSQL",
    6379: "Redis",
    3306: "MySQL",
    1433: "SQL Server",
    27017: "MongoDB",
    5672: "RabbitMQ",
    9092: "Kafka",
    9200: "Elasticsearch",
    11211: "Memcached",
}
"""The usual ports of servers that tests write to. Such a one is to be a service, and not listed."""
_WEB_PORTS = {"http": 80, "https": 443}
_NAME = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63}){0,20}")
_EXAMPLES = 'write a host, such as "docs.python.org", "*.corp.example" or "localhost:11434"'


@dataclass(frozen=True)
class Address:
    host: str
    """A name in lower case, or an IP address. This machine is always `localhost`."""
    port: int

    @classmethod
    def of(cls, host: str, port: int) -> "Address":
        """Raises ValueError for what is no host's name, which so stays out of every message."""
        host = host.lower().removesuffix(".")
        with suppress(ValueError):
            number = ip_address(host.partition("%")[0])
            number = getattr(number, "ipv4_mapped", None) or number
            is_here = number.is_unspecified or str(number) in ("127.0.0.1", "::1")
            return cls(LOCALHOST if is_here else str(number), port)
        if not _NAME.fullmatch(host):
            raise ValueError(_EXAMPLES)
        return cls(host, port)

    @classmethod
    def in_url(cls, url: str) -> "Address":
        parts = urlsplit(url)
        return cls.of(parts.hostname or "", parts.port or _WEB_PORTS.get(parts.scheme, 443))

    def __str__(self) -> str:
        """The narrowest pattern that allows it."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        is_usual = self.port in _WEB_PORTS.values() and self.host != LOCALHOST
        return host if is_usual else f"{host}:{self.port}"

    def matches(self, pattern: str) -> bool:
        """With no port, a pattern stands for 80 and 443. Only a leading `*` spans dots."""
        if pattern == ALL:
            return True
        host, port = split(pattern)
        if self.port not in ([port] if port else _WEB_PORTS.values()):
            return False
        wanted, labels = host.split("."), self.host.split(".")
        if wanted[0] == "*" and len(labels) > len(wanted):
            labels = labels[-len(wanted) :]
        return len(labels) == len(wanted) and all(map(fnmatchcase, labels, wanted))


def split(pattern: str) -> tuple[str, int | None]:
    found = re.fullmatch(r"(.*?)(?::(\d+))?", pattern, re.DOTALL | re.ASCII)
    assert found
    return found[1].strip("[]"), int(found[2]) if found[2] else None


def valid_pattern(written: str) -> str:
    if written == ALL:
        return written
    host, port = split(written.strip())
    if ":" in host and not written.startswith("["):
        raise ValueError(_EXAMPLES)
    if port is not None and not 0 < port < 65536:
        raise ValueError("a port is a number from 1 to 65535")
    address = Address.of(host.removeprefix("*."), port or 443)
    if address.host == LOCALHOST and not port:
        raise ValueError('name the port of this machine, such as "localhost:11434"')
    name = f"[{address.host}]" if ":" in address.host else address.host
    return f"{'*.' if host.startswith('*.') else ''}{name}{f':{port}' if port else ''}"


def in_urls(urls: Iterable[str]) -> tuple[str, ...]:
    """The patterns that allow these. What is no web address is left out."""
    found = []
    for url in urls:
        with suppress(ValueError):
            if urlsplit(url).scheme in _WEB_PORTS:
                found.append(str(Address.in_url(url)))
    return tuple(dict.fromkeys(found))


def server_at(pattern: str) -> str | None:
    return SERVERS.get(split(pattern)[1] or 0)


def refusal(hosts: Iterable[str]) -> str:
    listed = list(hosts)
    said = [f"The sandbox refused {first_ten(listed)}."]
    if servers := list(dict.fromkeys(filter(None, map(server_at, listed)))):
        said.append(f"For a {first_ten(servers)} of each task's own, add [services] to rota.toml.")
    if others := [host for host in listed if not server_at(host)]:
        line = f"sandbox.network = {json.dumps(others[:10])}"
        said.append(f"To allow {'the rest' if servers else 'that'}, add to rota.toml: {line}")
    return " ".join(said)
