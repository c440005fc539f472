"""Reaching a host as the user's own programs do: directly, or through their proxy."""

import asyncio
import re
import ssl
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import TYPE_CHECKING

from lifecycle.settings import hosts
from lifecycle.settings.hosts import LOCALHOST, Address

if TYPE_CHECKING:
    import httpx

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

CONNECT_SECONDS = 30
_NAMES_CERTIFICATES = (
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"),
    *("NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE"),
)
_NAMES_A_CLIENT = ("CERT", "KEY", "KEY_PASSPHRASE")
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


def is_proxy_variable(name: str) -> bool:
    return name.lower() in _PROXY_VARIABLES


class Upstream:
    def __init__(
        self,
        environment: Mapping[str, str],
        registries: Sequence[str] = (),
        registry_proxies: Mapping[str, str] | None = None,
    ) -> None:
        """`registry_proxies` are from package managers' settings, and so serve only registries."""
        self._proxies = {
            name.lower().removesuffix("_proxy"): value
            for name, value in sorted(environment.items())  # so that lower case wins
            if is_proxy_variable(name) and value
        }
        self._registries = registries
        self._registry_proxies = {**(registry_proxies or {}), **self._proxies}
        self._certificates = tuple(filter(None, map(environment.get, _NAMES_CERTIFICATES)))
        self._client = tuple(
            environment.get(f"CLAUDE_CODE_CLIENT_{n}", "") for n in _NAMES_A_CLIENT
        )
        self._transports: dict[tuple[str | None, bool], httpx.AsyncHTTPTransport] = {}

    async def tunnel(self, address: Address) -> Streams:
        """Raises OSError."""
        if not (url := self.proxy_for(address, "https")):
            return await connect(address)
        import python_socks  # slow to import
        from python_socks.async_.asyncio.v2 import Proxy

        scheme, _, rest = url.partition("://")
        try:
            proxy = Proxy.from_url(
                f"{scheme.removesuffix('s').removesuffix('h')}://{rest}",
                proxy_ssl=_trusting(self._certificates, self._client)
                if scheme == "https"
                else None,
            )
            stream = await proxy.connect(address.host, address.port, timeout=CONNECT_SECONDS)
        except ValueError:
            raise OSError("the address of your proxy can't be read") from None
        except (python_socks.ProxyError, asyncio.IncompleteReadError) as error:
            raise OSError(f"your proxy said: {error}") from None
        return stream.reader, stream.writer

    async def send(self, request: "httpx.Request") -> "httpx.Response":
        """As it is: no header is added, and no redirect followed. Raises httpx.TransportError."""
        import httpx

        url = request.url
        key = (self.proxy_for(Address.in_url(str(url)), url.scheme), url.scheme == "https")
        if key not in self._transports:
            verify = (
                _trusting(self._certificates, self._client)
                if key[1]
                else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            )
            try:
                self._transports[key] = httpx.AsyncHTTPTransport(verify, proxy=key[0])
            except (ValueError, httpx.InvalidURL):
                raise httpx.ProxyError("the address of your proxy can't be read") from None
        request.extensions["timeout"] = {"connect": CONNECT_SECONDS}
        return await self._transports[key].handle_async_request(request)

    async def close(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()

    def proxy_for(self, address: Address, scheme: str) -> str | None:
        is_registry = any(map(address.matches, self._registries))
        proxies = self._registry_proxies if is_registry else self._proxies
        url = proxies.get(scheme) or proxies.get("all")
        if not url or address.host == LOCALHOST or _is_exempt(address, proxies.get("no", "")):
            return None
        url = url.rstrip("/") if "://" in url else f"http://{url}"
        usual_port = {"http": 80, "https": 443}.get(url.partition(":")[0], 1080)
        return url if re.search(r":\d+$", url) else f"{url}:{usual_port}"


def _is_exempt(address: Address, no_proxy: str) -> bool:
    """In any of the ways in which curl, Go and Java take that list."""
    for entry in no_proxy.replace(",", " ").lower().split():
        with suppress(ValueError):
            if ip_address(address.host) in ip_network(entry, strict=False):
                return True
        name, port = hosts.split(entry.lstrip("*."))
        if port in (None, address.port) and f".{address.host}".endswith(f".{name}" if name else ""):
            return True
    return False


async def connect(address: Address) -> Streams:
    """Directly. Raises OSError."""
    async with asyncio.timeout(CONNECT_SECONDS):
        if address.host != LOCALHOST:
            return await asyncio.open_connection(
                address.host, address.port, happy_eyeballs_delay=0.25
            )
        try:
            return await asyncio.open_connection("127.0.0.1", address.port)
        except OSError:
            return await asyncio.open_connection("::1", address.port)


@lru_cache(4)
def _trusting(files: tuple[str, ...], client: tuple[str, ...]) -> ssl.SSLContext:
    """The system's authorities, the usual public ones, and a company's own."""
    import certifi

    context = ssl.create_default_context()
    for file in (certifi.where(), *files):
        with suppress(OSError):
            context.load_verify_locations(file)
    if client[0]:
        with suppress(OSError):  # the server will say that there is none
            context.load_cert_chain(client[0], client[1] or None, lambda: client[2])
    return context
