"""One connection from a sandboxed program, as HTTP requests and replies."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Iterable
from http import HTTPStatus

import h11

Headers = list[tuple[bytes, bytes]]

CHUNK = 1 << 16
_FOR_ONE_HOP = {
    *(b"connection", b"proxy-connection", b"proxy-authorization", b"keep-alive", b"upgrade"),
    *(b"transfer-encoding", b"te", b"trailer", b"expect", b"host"),
}


def passed_on(headers: Iterable[tuple[bytes, bytes]], *without: bytes) -> Headers:
    return [(n, value) for n, value in headers if n.lower() not in {*_FOR_ONE_HOP, *without}]


class Client:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http = h11.Connection(h11.SERVER)

    async def requests(self) -> AsyncIterator[h11.Request]:
        while isinstance(request := await self._next(), h11.Request):
            yield request
            if self._http.their_state is h11.SEND_BODY:
                async for _ in self.body():  # or it may not get to read our reply
                    pass
            if (self._http.our_state, self._http.their_state) != (h11.DONE, h11.DONE):
                return
            self._http.start_next_cycle()

    async def body(self) -> AsyncIterator[bytes]:
        if self._http.they_are_waiting_for_100_continue:
            await self._send(h11.InformationalResponse(status_code=100, headers=[]))
        while isinstance(event := await self._next(), h11.Data):
            yield bytes(event.data)

    async def start(self, status: int, headers: Headers, reason: bytes = b"") -> None:
        await self._send(h11.Response(status_code=status, headers=headers, reason=reason))

    async def write(self, data: bytes) -> None:
        await self._send(h11.Data(data=data))

    async def end(self) -> None:
        await self._send(h11.EndOfMessage())

    async def reply(self, status: int, text: str, kind: bytes = b"text/plain") -> None:
        data = f"{text}\n".encode()
        headers = [(b"content-type", kind), (b"content-length", b"%d" % len(data))]
        await self.start(status, headers, HTTPStatus(status).phrase.encode())
        await self.write(data)
        await self.end()

    async def accept_tunnel(self) -> bytes:
        """Returns what it has sent into the tunnel already."""
        await self._next()
        await self.start(200, [], b"OK")
        return self._http.trailing_data[0]

    async def unless_it_hangs_up(self, work: Awaitable[None]) -> None:
        """After a request's body. Nobody would read the reply."""
        working = asyncio.ensure_future(work)
        listening = asyncio.ensure_future(self._reader.read(CHUNK))
        try:
            await asyncio.wait([working, listening], return_when=asyncio.FIRST_COMPLETED)
            if listening.done():
                if not (more := listening.result()):
                    raise ConnectionResetError
                self._http.receive_data(more)  # its next request
            await working
        finally:
            working.cancel()
            listening.cancel()
            await asyncio.wait([working, listening])

    async def _next(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(await self._reader.read(CHUNK))
        return event

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._http.send(event) or b"")
        await self._writer.drain()
