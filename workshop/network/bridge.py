"""Serving the sockets that listen inside one sandbox, for as long as its command runs."""

import asyncio
import socket
import struct
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from threading import Event, Thread
from typing import Self

import h11

from lifecycle.settings.hosts import LOCALHOST, Address
from workshop.network.policy import MOST_REFUSED, PROXY_PORT, Policy, listening_ports
from workshop.network.proxy import Proxy
from workshop.network.upstream import Streams, Upstream
from workshop.processes.network import WATCHER

Server = Callable[[Upstream, Streams], Awaitable[None]]
"""One of Rota's own, which answers a connection from inside."""

_Handler = Callable[[Streams], Awaitable[None]]

_MOST_CONNECTIONS = 256
"""More must wait, or one command could take every file descriptor from its actor."""
_FINISH_SECONDS = 5


class Bridge:
    def __init__(
        self,
        policy: Policy,
        upstream: Upstream,
        servers: Mapping[int, Server],
        on_refusal: Callable[[str], None],
    ) -> None:
        self._on_refusal = on_refusal
        self._policy, self._upstream = policy, upstream
        self._proxy = Proxy(self._admits, upstream)
        self._handlers: dict[tuple[str, int], _Handler] = {
            **{at: partial(self._proxy.forward, to) for at, to in policy.forwards.items()},
            **{("127.0.0.1", port): partial(serve, upstream) for port, serve in servers.items()},
            ("127.0.0.1", PROXY_PORT): self._proxy.serve,
        }
        self._ours, self.channel = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._sockets: dict[socket.socket, Callable[[], None]] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self._opening: set[socket.socket] = set()
        self._paused: set[socket.socket] = set()
        self.closed_ports: set[int] = set()
        """Those of its own loopback that the command tried."""
        self._ended = Event()
        self.refused: dict[str, None] = {}

    @property
    def addresses(self) -> str:
        """Where sockets are to listen. They come through `channel`."""
        return " ".join(f"{host}:{port}" for host, port in self._handlers)

    def __enter__(self) -> Self:
        # Not joined: a name that is still being looked up would hold back the next command.
        Thread(target=lambda: asyncio.run(self._run()), daemon=True, name="bridge").start()
        return self

    def __exit__(self, *_: object) -> None:
        self.channel.shutdown(socket.SHUT_RDWR)
        self.channel.close()
        self._ended.wait()
        # A port that nobody listens on outside either was the command's own, not yet open.
        for port in sorted(self.closed_ports and self.closed_ports & listening_ports()):
            self._note(Address(LOCALHOST, port))

    async def _run(self) -> None:
        try:
            over = asyncio.Event()
            self._watch(self._ours, partial(self._receive, over))
            await over.wait()
            await self._finish()
        finally:
            for each in self._sockets:
                each.close()
            self._ended.set()

    async def _finish(self) -> None:
        """Deliver what the command sent just before it ended."""
        for take in list(self._sockets.values()):
            take()
        with suppress(TimeoutError):
            async with asyncio.timeout(_FINISH_SECONDS):
                while self._opening or self._proxy.sending:
                    await asyncio.sleep(0.001)
        for each in self._sockets:
            asyncio.get_running_loop().remove_reader(each)
        self._paused.clear()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        await self._upstream.close()

    def _watch(self, source: socket.socket, take: Callable[[], None]) -> None:
        source.setblocking(False)
        self._sockets[source] = take
        asyncio.get_running_loop().add_reader(source, take)

    def _receive(self, over: asyncio.Event) -> None:
        label, descriptors, _, _ = socket.recv_fds(self._ours, 64, 1)
        if not descriptors:
            asyncio.get_running_loop().remove_reader(self._ours)
            over.set()
            return
        given = socket.socket(fileno=descriptors[0])
        given.set_inheritable(False)
        if label == WATCHER:
            self._watch(given, partial(self._read_refusals, given))
        else:
            handler = list(self._handlers.values())[int(label)]
            self._watch(given, partial(self._accept, given, handler))

    def _accept(self, listener: socket.socket, handler: _Handler) -> None:
        loop = asyncio.get_running_loop()
        with suppress(BlockingIOError, ConnectionError):
            while len(self._connections) < _MOST_CONNECTIONS:
                self._opening.add(accepted := listener.accept()[0])
                self._connections.add(task := loop.create_task(self._serve(accepted, handler)))
                task.add_done_callback(self._make_room)
            loop.remove_reader(listener)
            self._paused.add(listener)

    def _make_room(self, connection: asyncio.Task[None]) -> None:
        self._connections.remove(connection)
        while self._paused:
            self._watch(listener := self._paused.pop(), self._sockets[listener])

    async def _serve(self, accepted: socket.socket, handler: _Handler) -> None:
        with suppress(OSError, h11.ProtocolError):
            try:
                inside = await asyncio.open_connection(sock=accepted)
            finally:
                self._opening.remove(accepted)
            with closing(inside[1]):
                await handler(inside)
                inside[1].transport.set_write_buffer_limits(0)
                await inside[1].drain()

    def _read_refusals(self, watcher: socket.socket) -> None:
        with suppress(BlockingIOError):
            for _ in range(1000):
                self.closed_ports.update(struct.unpack_from("!H", watcher.recv(64), 20))

    def _admits(self, address: Address) -> bool:
        if not (is_allowed := self._policy.allows(address)):
            self._note(address)
        return is_allowed

    def _note(self, refused: Address) -> None:
        if self._policy.is_worth_reporting(refused) and len(self.refused) < MOST_REFUSED:
            self.refused[str(refused)] = None
            self._on_refusal(str(refused))
