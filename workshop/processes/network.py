"""Runs bubblewrap with a network of its own, connected to the outside and to our loopback.

Bubblewrap makes the namespace, and holds the command back until all is connected. slirp4netns
carries what goes outside. Nothing leads in.
"""

import ctypes
import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from workshop.processes.loopback import Relay

_NS_GET_USERNS = 0xB701
# Its default, 10.0.2.0/24, would hide a subnet that many real networks use.
_SLIRP = ("--configure", "--cidr=10.219.173.0/25", "--mtu=65520", "--disable-host-loopback")


def main(slirp: str, bwrap: str, *arguments: str) -> int:
    (info, info_in), (go, go_in) = os.pipe(), os.pipe()
    options = ["--unshare-net", "--info-fd", str(info_in), "--block-fd", str(go)]
    sandbox = subprocess.Popen([bwrap, *options, *arguments], pass_fds=[info_in, go])
    os.close(info_in)
    with os.fdopen(info, "rb") as source:
        said = source.read()
    if not said:
        return sandbox.wait()
    pid = json.loads(said)["child-pid"]
    try:
        relay = _connect(slirp, pid, sandbox)
    except OSError as error:
        if sandbox.poll() is None:
            os.kill(pid, signal.SIGKILL)
        sandbox.wait()
        print(f"sandbox network: {error}", file=sys.stderr)
        return 1
    os.write(go_in, b"1")
    code = sandbox.wait()
    relay.finish()
    return code if code >= 0 else 128 - code


def _connect(slirp: str, pid: int, sandbox: subprocess.Popen[bytes]) -> Relay:
    # Bubblewrap fails if anyone else brings the loopback up before it does.
    while sandbox.poll() is None and not _has_loopback(pid):
        time.sleep(0.001)
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    # Not the process's own user namespace, which may be one further in.
    owner = fcntl.ioctl(network, _NS_GET_USERNS)
    is_ours = os.path.samestat(os.fstat(owner), Path("/proc/self/ns/user").stat())
    namespaces = [network] if is_ours else [owner, network]
    maker = _start_socket_maker(namespaces)

    (ready, ready_in), (lifeline, _held_until_we_end) = os.pipe(), os.pipe()
    options = [f"--ready-fd={ready_in}", f"--exit-fd={lifeline}", "--netns-type=path"]
    options += [] if is_ours else [f"--userns-path=/proc/self/fd/{owner}"]
    log = os.memfd_create("slirp4netns")
    process = subprocess.Popen(
        [slirp, *_SLIRP, *options, f"/proc/self/fd/{network}", "tap0"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=log,
        pass_fds=[ready_in, lifeline, *namespaces],
    )
    os.close(ready_in)
    if not os.read(ready, 1):
        process.wait()
        raise OSError(f"slirp4netns: {os.fsdecode(os.pread(log, 1000, 0)).strip()}")
    return Relay(partial(_socket_inside, maker))


def _has_loopback(pid: int) -> bool:
    return b"127.0.0.1" in Path(f"/proc/{pid}/net/fib_trie").read_bytes()


def _start_socket_maker(namespaces: list[int]) -> socket.socket:
    """A socket belongs to the network where it was made, and there is no way back from there."""
    ours, theirs = socket.socketpair()
    if os.fork():
        theirs.close()
        return ours
    try:
        ours.close()
        if not any(ctypes.CDLL(None).setns(namespace, 0) for namespace in namespaces):
            while request := theirs.recv(2):
                with socket.socket(*request) as made:
                    socket.send_fds(theirs, [b"1"], [made.fileno()])
    finally:
        os._exit(0)


def _socket_inside(maker: socket.socket, family: int, kind: int) -> socket.socket:
    maker.sendall(bytes([family, kind]))
    descriptors = socket.recv_fds(maker, 1, 1)[1]
    if not descriptors:
        raise OSError("no socket can be made in the sandbox's network")
    return socket.socket(fileno=descriptors[0])
