"""The filtering proxy. It goes by a request's host and port, and never opens TLS."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field

import h11

from lifecycle.settings import hosts
from lifecycle.settings.hosts import Address
from workshop.network.client import CHUNK, Client, passed_on
from workshop.network.upstream import Streams, Upstream, connect


@dataclass
class Proxy:
    admits: Callable[[Address], bool]
    upstream: Upstream
    sending: set[Streams] = field(default_factory=set)
    """The forwards on which the command has sent more than has been passed on, or yet may."""

    async def serve(self, inside: Streams) -> None:
        client = Client(*inside)
        async for request in client.requests():
            is_tunnel, target = request.method == b"CONNECT", request.target.decode()
            try:
                address = Address.in_url(f"//{target}" if is_tunnel else target)
            except ValueError:
                await client.reply(400, "This is a proxy, and the request names no host.")
                continue
            if not self.admits(address):
                await client.reply(403, hosts.refusal([str(address)]))
            elif is_tunnel:
                await self._tunnel(client, inside, address)
            else:
                await self._pass_on(client, request, address)

    async def forward(self, address: Address, inside: Streams) -> None:
        self.sending.add(inside)
        try:
            await self._splice(inside, await connect(address))
        finally:
            self.sending.discard(inside)

    async def _tunnel(self, client: Client, inside: Streams, address: Address) -> None:
        try:
            outside = await self.upstream.tunnel(address)
        except OSError as error:
            await client.reply(502, f"{address} can't be reached: {error}")
            return
        with closing(outside[1]):
            outside[1].write(await client.accept_tunnel())
            await self._splice(inside, outside)

    async def _pass_on(self, client: Client, request: h11.Request, address: Address) -> None:
        import httpx  # slow to import

        body = client.body()
        has_body = any(n in (b"content-length", b"transfer-encoding") for n, _ in request.headers)
        try:
            # To the very host that was checked, however another parser would read the address.
            url = httpx.URL(request.target.decode()).copy_with(host=address.host, port=address.port)
            headers = passed_on(request.headers.raw_items())
            sent = httpx.Request(
                request.method.decode(), url, headers=headers, content=body if has_body else None
            )
            answer = await self.upstream.send(sent)
        except (httpx.TransportError, httpx.InvalidURL) as error:
            await client.reply(502, f"{address} can't be reached: {error}")
            return
        try:
            reason = answer.reason_phrase.encode()
            await client.start(answer.status_code, passed_on(answer.headers.raw), reason)
            async for data in answer.aiter_raw():
                await client.write(data)
            await client.end()
        except httpx.TransportError:
            return
        finally:
            await answer.aclose()

    async def _splice(self, inside: Streams, outside: Streams) -> None:
        async def send() -> None:
            await _pump(inside[0], outside[1])
            self.sending.discard(inside)

        with closing(outside[1]):
            await asyncio.gather(send(), _pump(outside[0], inside[1]))


async def _pump(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    sink.transport.set_write_buffer_limits(0)
    with suppress(OSError):
        while data := await source.read(CHUNK):
            sink.write(data)
            await sink.drain()
        if sink.can_write_eof():
            sink.write_eof()
            return
    sink.close()
