"""The gateway: it passes a sandbox's requests on to a model's API, with the real key.

The command has only a stand-in, so each response is charged here, whichever program asked for it.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import h11

from lifecycle.settings.schema import CoderSettings
from lifecycle.task.attempt import Cost
from lifecycle.text import one_line
from workshop.coders import Unusable
from workshop.coders.gateway.usage import Usage
from workshop.coders.meter import Meter
from workshop.network.client import Client, Headers, passed_on
from workshop.network.upstream import Streams, Upstream

if TYPE_CHECKING:
    import httpx

_MOST_BYTES = 64 << 20
_AT_ONCE = 16
_USUAL_COST = 250_000
"""Micro-dollars that a response under way is taken to cost, until a dearer one has been seen."""
# Only here is a stand-in replaced. An error about any other header might quote it.
_KEY_HEADERS = (b"authorization", b"x-api-key", b"api-key")
_PAID = re.compile(r"POST (/v1)?/(messages|responses(/compact)?|(chat/)?completions|embeddings)")
_FREE = re.compile(
    r"POST (/v1)?/(messages/count_tokens|responses/input_tokens)|GET (/v1)?/models(/\w[\w.:-]*)?"
)
_OWN_HOSTS = ("https://api.anthropic.com", "https://api.openai.com")


@dataclass
class Route:
    """One API, and the keys that may be sent to it."""

    origin: str
    port: int
    paths: set[str] = field(default_factory=set)
    """Those of its base URLs."""
    keys: dict[str, Callable[[], str]] = field(default_factory=dict)
    """From each stand-in to what gives the real key."""


@dataclass
class Gateway:
    meter: Meter
    coder: CoderSettings
    note: Callable[[str], None]
    was_asked: bool = False
    refused_for_budget: bool = False
    _noted: set[str] = field(default_factory=set)
    _under_way: int = 0
    _dearest: int = _USUAL_COST

    async def serve(self, route: Route, upstream: Upstream, inside: Streams) -> None:
        client = Client(*inside)
        async for request in client.requests():
            method, path = request.method.decode(), request.target.decode().partition("?")[0]
            calls = [f"{method} {path.removeprefix(base)}" for base in route.paths]
            is_paid = any(map(_PAID.fullmatch, calls))
            if method == "GET" and any(name == b"upgrade" for name, _ in request.headers):
                await _refuse(client, 426, "no WebSocket is passed on; use HTTP")
            elif is_paid or any(map(_FREE.fullmatch, calls)):
                async with self._turn():
                    await self._pass_on(route, upstream, client, request, is_paid)
            elif method == "HEAD":  # a program warming its connection
                await client.start(200, [(b"content-length", b"0")])
                await client.end()
            else:
                await self._refuse_unmetered(client, f"{method} {path}")

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Near the end of the budget, requests go one by one."""
        while self._under_way >= min(max(self.meter.left // self._dearest, 1), _AT_ONCE):
            await asyncio.sleep(0.02)
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    async def _pass_on(
        self, route: Route, upstream: Upstream, client: Client, request: h11.Request, is_paid: bool
    ) -> None:
        import httpx  # slow to import

        body = bytearray()
        async for data in client.body():
            body += data
            if len(body) > _MOST_BYTES:
                return await _refuse(client, 413, "the request is too large")
        asked = _fields(body)
        self.was_asked |= is_paid
        if asked.get("background"):
            return await self._refuse_unmetered(client, "a response in the background")
        if is_paid and not self.meter.has_budget():
            self.refused_for_budget = True
            return await _refuse(client, 402, "the task's budget is spent")
        try:
            keys = {fake: await asyncio.to_thread(real) for fake, real in route.keys.items()}
        except Unusable as error:
            return await _refuse(client, 401, str(error))
        sent = httpx.Request(
            request.method.decode(),
            route.origin + request.target.decode(),
            headers=_with_keys(request, keys),
            content=bytes(body),
        )
        usage = Usage(
            str(asked.get("model", "")), len(body), self.coder, route.origin in _OWN_HOSTS
        )
        # Unless it streams, the provider does all its work before it says a word.
        usage.has_begun = not asked.get("stream")

        async def exchange() -> None:
            try:
                answer = await upstream.send(sent)
            except httpx.TransportError as error:
                usage.has_begun &= isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
                return await _refuse(client, 502, f"{route.origin} can't be reached: {error}")
            usage.has_begun = answer.is_success
            try:
                with suppress(httpx.HTTPError):  # the client sees that the answer is cut short
                    if answer.is_success:
                        await self._stream(client, answer, usage if is_paid else None)
                    else:
                        await _relay_error(client, answer, keys)
            finally:
                await answer.aclose()

        try:
            await client.unless_it_hangs_up(exchange())
        finally:
            if is_paid and usage.has_begun:
                self._charge(usage.at_the_end())
                self._dearest = max(self._dearest, usage.charged)

    async def _stream(self, client: Client, answer: "httpx.Response", usage: Usage | None) -> None:
        """A response is charged before its last bytes go out, and so before the next request."""
        await client.start(answer.status_code, _answer_headers(answer))
        async for data in answer.aiter_bytes():
            if usage:
                self._charge(usage.read(data))
            await client.write(data)
        if usage:
            self._charge(usage.at_the_end())
        await client.end()

    def _charge(self, cost: Cost | None) -> None:
        if cost:
            self.meter.charge(cost)

    async def _refuse_unmetered(self, client: Client, what: str) -> None:
        why = (
            f"{one_line(what, 100)} was refused, because Rota can't count its cost. To let the "
            "coder use its key freely, set coder.real_key = true"
        )
        if why not in self._noted and len(self._noted) < 10:
            self._noted.add(why)
            self.note(why)
        await _refuse(client, 403, why)


def _fields(body: bytearray) -> Mapping[str, object]:
    with suppress(ValueError, RecursionError):
        if isinstance(found := json.loads(body), dict):
            return found
    return {}


def _with_keys(request: h11.Request, keys: Mapping[str, str]) -> Headers:
    """The answer is asked for uncompressed, so that it can be read as it passes."""
    headers = [(b"accept-encoding", b"identity")]
    for name, value in passed_on(request.headers.raw_items(), b"accept-encoding"):
        for fake, real in keys.items() if name.lower() in _KEY_HEADERS else ():
            if value.removeprefix(b"Bearer ") == fake.encode():
                value = value.replace(fake.encode(), real.encode())
        headers.append((name, value))
    return headers


def _answer_headers(answer: "httpx.Response") -> Headers:
    return passed_on(answer.headers.raw, b"content-encoding", b"content-length")


async def _relay_error(client: Client, answer: "httpx.Response", keys: Mapping[str, str]) -> None:
    text = await answer.aread()
    for fake, real in keys.items():
        text = text.replace(real.encode(), fake.encode())
    await client.start(answer.status_code, _answer_headers(answer))
    await client.write(text)
    await client.end()


async def _refuse(client: Client, status: int, why: str) -> None:
    """In a shape that both providers' libraries read."""
    error = {"type": "error", "error": {"type": "api_error", "message": f"Rota: {why}"}}
    await client.reply(status, json.dumps(error), b"application/json")
