"""Runs bubblewrap with no network but a loopback, and hands Rota sockets that listen on it.

A socket belongs to the network in which it was made, so this process joins the sandbox's to make
them. Bubblewrap holds the command back meanwhile. Nothing leads in, and only they lead out.

Where there are services, their network exists already, and bubblewrap is started inside it.
"""

import _signal as signal  # type: ignore[import-not-found]  # the usual two add only slow enums
import _socket as socket
import ctypes
import fcntl
import os
import struct
import sys
import time

WATCHER = b"watcher"
"""Labels the socket that sees refused connections. A listener's label is its place in the list."""

_NS_GET_USERNS = 0xB701
_SIOCSIFFLAGS = 0x8914
_SIOCSIFADDR = 0x8916
_IFF_UP = 1
_SO_ATTACH_FILTER = 26
# Classic BPF for "nobody listens here": a TCP packet with RST and ACK, and sequence number 0.
_REFUSALS = [
    *((0x30, 0, 0, 33), (0x15, 0, 3, 0x14), (0x20, 0, 0, 24), (0x15, 0, 1, 0)),
    *((0x06, 0, 0, 40), (0x06, 0, 0, 0)),
]


def in_shared_network(network: str, channel: str, addresses: str, *command: str) -> int:
    """With no channel, nothing leads out."""
    try:
        join_network(int(network))
        os.close(int(network))
        if channel:
            os.set_inheritable(int(channel), False)
            _hand_over(socket.socket(fileno=int(channel)), addresses.split())
    except OSError as error:
        print(f"sandbox network: {error}", file=sys.stderr)
        return 1
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    return os.execv(command[0], command)


def in_own_network(channel: str, addresses: str, bwrap: str, *arguments: str) -> int:
    (info, info_in), (go, go_in) = os.pipe(), os.pipe()
    for descriptor, is_inherited in ((info_in, True), (go, True), (int(channel), False)):
        os.set_inheritable(descriptor, is_inherited)
    words = [bwrap, "--info-fd", str(info_in), "--block-fd", str(go), *arguments]
    sandbox = os.posix_spawn(bwrap, words, os.environ, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    os.close(info_in)
    with open(info, "rb") as source:
        pid = source.read().partition(b'"child-pid":')[2].partition(b",")[0].strip(b" \n}")
    try:
        if pid and _await_loopback(int(pid), sandbox):
            join_network(os.open(f"/proc/{int(pid)}/ns/net", os.O_RDONLY))
            _raise_loopback()
            _hand_over(socket.socket(fileno=int(channel)), addresses.split())
            os.write(go_in, b"1")
    except OSError as error:
        print(f"sandbox network: {error}", file=sys.stderr)
        os.kill(int(pid), signal.SIGKILL)
        return 1
    code = os.waitstatus_to_exitcode(os.waitpid(sandbox, 0)[1])
    return code if code >= 0 else 128 - code


def _await_loopback(pid: int, sandbox: int) -> bool:
    """False if bubblewrap has failed."""
    while not os.waitid(os.P_PID, sandbox, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        try:
            with open(f"/proc/{pid}/net/fib_trie", "rb") as routes:
                if b"127.0.0.1" in routes.read():
                    return True
        except OSError:
            pass
        time.sleep(0.001)
    return False


def join_network(network: int) -> None:
    # Not the process's own user namespace, which may be one further in.
    owner = fcntl.ioctl(network, _NS_GET_USERNS)
    is_ours = os.path.samestat(os.fstat(owner), os.stat("/proc/self/ns/user"))
    for namespace in [network] if is_ours else [owner, network]:
        if ctypes.CDLL(None, use_errno=True).setns(namespace, 0):
            number = ctypes.get_errno()
            raise OSError(number, f"it can't be entered: {os.strerror(number)}")
    os.close(owner)


def _raise_loopback() -> None:
    """Bubblewrap does too, a moment later. Until then, only 127.0.0.1 itself can be bound."""
    fcntl.ioctl(socket.socket(), _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _hand_over(channel: socket.socket, addresses: list[str]) -> None:
    def send(label: bytes, made: socket.socket) -> None:
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", made.fileno()))
        channel.sendmsg([label], [rights])

    for place, address in enumerate(addresses):
        host, _, port = address.rpartition(":")
        try:
            send(b"%d" % place, _listener(host, int(port), place))
        except OSError:
            if host != "::1":  # the machine may have no IPv6
                raise
    try:
        send(WATCHER, _watcher())
    except OSError:
        return  # ports are refused all the same, and only go unnamed


def _listener(host: str, port: int, place: int) -> socket.socket:
    made = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    if not host.startswith(("127.", "::1")):
        request = (b"lo:%d" % place, socket.AF_INET, 0, socket.inet_aton(host))
        fcntl.ioctl(made.fileno(), _SIOCSIFADDR, struct.pack("16sHH4s16x", *request))
    made.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # an earlier command had the port
    made.bind((host, port))
    made.listen(socket.SOMAXCONN)
    return made


def _watcher() -> socket.socket:
    made = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_TCP)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in _REFUSALS))
    program = struct.pack("HP", len(_REFUSALS), ctypes.addressof(code))
    made.setsockopt(socket.SOL_SOCKET, _SO_ATTACH_FILTER, program)
    return made


if __name__ == "__main__":
    sys.exit(in_shared_network(*sys.argv[1:]) if sys.argv[1] else in_own_network(*sys.argv[2:]))
