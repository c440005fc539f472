"""Reading a git URL, and telling whether an address is fit for a token."""

import re
import subprocess
from dataclasses import dataclass, replace
from ipaddress import ip_address
from urllib.parse import urlsplit

_URL = re.compile(
    r"(?:(?P<scheme>[a-z+]+)://)?(?:[^/@]+@)?(?P<host>\w[\w.-]*|\[[\da-f:]+\])"
    r"(?(scheme)(?P<port>:\d+)?/|:)/?(?P<path>[\w.-]+(?:/[\w.-]+)+)/?",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Location:
    """Where a git URL points."""

    scheme: str
    host: str
    port: str
    """With its colon, or empty."""
    path: str

    @property
    def is_web(self) -> bool:
        return self.scheme in ("http", "https")

    @property
    def site(self) -> str:
        """The likely address of the host's web pages."""
        return f"{self.scheme}://{self.host}{self.port}" if self.is_web else f"https://{self.host}"

    def repository_under(self, api_url: str) -> str:
        """A server that lives in a folder of its site has that folder in both addresses."""
        folder = urlsplit(api_url).path.rpartition("/api/")[0].strip("/")
        return self.path.removeprefix(f"{folder}/") if folder and self.is_web else self.path


def parse(url: str) -> Location | None:
    """None for a path, and for a URL that names no repository of an owner or a group."""
    parts = _URL.fullmatch(url)
    if parts is None:
        return None
    scheme = (parts["scheme"] or "ssh").lower()
    path = parts["path"].removesuffix(".git")
    return Location(scheme, parts["host"].lower(), parts["port"] or "", path)


def locate(url: str) -> Location | None:
    """As `parse`, with an SSH alias such as `github.com-work` replaced by the host behind it."""
    found = parse(url)
    if found is None or "ssh" not in found.scheme:
        return found
    try:  # -G only prints the configuration
        words = ["ssh", "-G", "--", found.host]
        asked = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return found
    real = re.search(rb"^hostname ([\w.-]+)$", asked.stdout, re.MULTILINE)
    return replace(found, host=real[1].decode().lower()) if real else found


def keeps_a_token_private(api_url: str) -> bool:
    try:
        parts = urlsplit(api_url)
        is_plain = api_url.isprintable() and not re.search(r"[\s?#@]", api_url)
        if not (is_plain and parts.hostname) or parts.port == 0:
            return False
        if parts.scheme != "http":
            return parts.scheme == "https"
        return parts.hostname == "localhost" or ip_address(parts.hostname).is_loopback
    except ValueError:
        return False
