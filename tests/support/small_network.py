"""Run as root of new namespaces: a machine with servers, and a sandboxed command that uses them.

Usage: python -m tests.support.small_network UID NAME_SERVER
"""

import socket
import subprocess
import sys
import tempfile
from threading import Thread

FAR = "198.51.100.1"
SERVERS = {"far": (FAR, 80), "loopback": ("127.0.0.1", 81), "six": ("::1", 82), "any": ("", 83)}

_CLIENT = f"""
import os, socket
print(os.getuid(), *(name for _, name in socket.if_nameindex()))
for address, port in {list(SERVERS.values())}:
    with socket.create_connection((address or "127.0.0.1", port)) as server:
        print(server.makefile().read())
print(socket.gethostbyname("name.test"))
"""
_IN_SANDBOX = """
import subprocess, sys
from workshop.processes.shell import under_reaper
from workshop.sandbox import bubblewrap
sys.exit(subprocess.call(under_reaper(bubblewrap.command(sys.argv[1:], network=True))))
"""


def _say(name, server):
    while True:
        with server.accept()[0] as client:
            client.sendall(name.encode())


def _resolve(server):
    """Every name is the far address."""
    record = bytes.fromhex("c00c 0001 0001 00000000 0004") + socket.inet_aton(FAR)
    while True:
        query, asker = server.recvfrom(512)
        header = query[:2] + bytes.fromhex("8180 0001 0001 0000 0000")
        server.sendto(header + query[12:] + record, asker)


def main(uid, name_server):
    subprocess.run(f"ip link set lo up && ip address add {FAR} dev lo", shell=True, check=True)
    for name, address in SERVERS.items():
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        server = socket.create_server(address, family=family)
        Thread(target=_say, args=[name, server], daemon=True).start()
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind((name_server, 53))
    Thread(target=_resolve, args=[resolver], daemon=True).start()
    with tempfile.NamedTemporaryFile("w") as configuration:
        print("nameserver", name_server, file=configuration, flush=True)
        subprocess.run(["mount", "--bind", configuration.name, "/etc/resolv.conf"], check=True)
        user = ["unshare", f"--map-user={uid}", f"--map-group={uid}"] if uid != "0" else []
        python = [sys.executable, "-c"]
        subprocess.run([*user, *python, _IN_SANDBOX, *python, _CLIENT], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
