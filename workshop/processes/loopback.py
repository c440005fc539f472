"""Making this machine's own servers answer on the loopback of a sandbox, at the same addresses."""

import select
import socket
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from socket import AF_INET, AF_INET6, SOCK_DGRAM, SOCK_STREAM
from threading import Lock, Thread

_LISTENING = "0A"
_LOOK_SECONDS = 1.0
_PATIENCE_SECONDS = 10
_FINISH_SECONDS = 1.0

Server = tuple[int, str, int]
"""The kind of socket, the address and the port."""


class Relay:
    """The servers that listen now are there when this returns, and later ones soon after."""

    def __init__(self, socket_inside: Callable[[int, int], socket.socket]) -> None:
        self._socket_inside = socket_inside
        self._listeners: dict[Server, socket.socket] = {}
        self._senders: list[Thread] = []
        self._accepting = Lock()
        self._follow_servers()
        _start(self._serve)

    def finish(self) -> None:
        """Deliver what the command sent just before it ended."""
        deadline = time.monotonic() + _FINISH_SECONDS
        self._accepting.acquire()
        while self._accept_waiting():
            pass
        for sender in self._senders:
            sender.join(max(deadline - time.monotonic(), 0))

    def _serve(self) -> None:
        next_look = time.monotonic() + _LOOK_SECONDS
        while True:
            waiting = select.poll()
            for listener in self._listeners.values():
                waiting.register(listener, select.POLLIN)
            waiting.poll(_LOOK_SECONDS * 1000)
            with self._accepting, suppress(OSError):
                self._accept_waiting()
                if time.monotonic() >= next_look:
                    next_look = time.monotonic() + _LOOK_SECONDS
                    self._senders = [sender for sender in self._senders if sender.is_alive()]
                    self._follow_servers()

    def _follow_servers(self) -> None:
        servers = {*_tcp_servers(), *_name_servers()}
        for gone in self._listeners.keys() - servers:
            self._listeners.pop(gone).close()
        for server in servers - self._listeners.keys():
            kind, address, port = server
            listener = self._socket_inside(AF_INET6 if ":" in address else AF_INET, kind)
            try:
                listener.setblocking(False)
                if listener.family == AF_INET6:
                    listener.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                listener.bind((address, port))
                if kind == SOCK_STREAM:
                    listener.listen(socket.SOMAXCONN)
                self._listeners[server] = listener
            except OSError:  # the command has a server of its own there
                listener.close()

    def _accept_waiting(self) -> bool:
        found = False
        for (kind, *_), listener in self._listeners.items():
            with suppress(OSError):
                if kind == SOCK_STREAM:
                    self._senders.append(_start(_carry, listener.accept()[0]))
                else:
                    _start(_look_up, listener, *listener.recvfrom(1 << 16))
                found = True
        return found


def _carry(inside: socket.socket) -> None:
    """Ends when all that the command sent has been passed on. The answer may go on for longer."""
    address, port = inside.getsockname()[:2]
    outside = socket.socket(inside.family)
    try:
        outside.connect((address if _is_loopback(address) else "127.0.0.1", port))
    except OSError:
        inside.close()
        outside.close()
        return
    _start(pump, outside, inside)
    pump(inside, outside)


def pump(source: socket.socket, sink: socket.socket) -> None:
    """Both sockets close when the last of their two pumps lets go of them."""
    try:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    except OSError:
        pass
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _look_up(listener: socket.socket, question: bytes, asker: tuple[str, int]) -> None:
    with suppress(OSError), socket.socket(listener.family, SOCK_DGRAM) as outside:
        outside.settimeout(_PATIENCE_SECONDS)
        outside.connect(listener.getsockname())
        outside.send(question)
        listener.sendto(outside.recv(1 << 16), asker)


def _tcp_servers() -> Iterator[Server]:
    for table, family in (("tcp", AF_INET), ("tcp6", AF_INET6)):
        for _, local, _, state, *_ in _rows(f"/proc/net/{table}"):
            if state != _LISTENING:
                continue
            digits, port = local.split(":")
            words = [int(digits[at : at + 8], 16) for at in range(0, len(digits), 8)]
            packed = struct.pack(f"={len(words)}I", *words)
            address = socket.inet_ntop(family, packed).removeprefix("::ffff:")
            if _is_loopback(address) or not any(words):
                yield SOCK_STREAM, address, int(port, 16)
            if address == "::":  # which usually takes IPv4 too
                yield SOCK_STREAM, "0.0.0.0", int(port, 16)


def _name_servers() -> Iterator[Server]:
    """Such as systemd-resolved's and Docker's."""
    for row in _rows("/etc/resolv.conf"):
        if len(row) > 1 and row[0] == "nameserver" and _is_loopback(row[1]):
            yield from ((kind, row[1], 53) for kind in (SOCK_DGRAM, SOCK_STREAM))


def _rows(path: str) -> list[list[str]]:
    with suppress(FileNotFoundError), Path(path).open(errors="replace") as file:
        return [line.split() for line in file]
    return []


def _is_loopback(address: str) -> bool:
    return address.startswith("127.") or address == "::1"


def _start(work: Callable[..., None], *arguments: object) -> Thread:
    thread = Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread
