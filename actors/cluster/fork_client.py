"""A script that has the fork server make a process, with its arguments, variables and streams.

Ray runs it as a worker's script, and it ends at once. With the argument `driver` it stays for as
long as that driver does, and the driver ends with it.
"""

import json
import os
import socket
import sys
from contextlib import suppress

ADDRESS = "ROTA_FORK_SERVER"


def _ask(name: str) -> bool:
    request = {"arguments": sys.argv, "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(name)
        with suppress(ConnectionError):
            socket.send_fds(server, [b"1"], [0, 1, 2])
            server.sendall(f"{json.dumps(request)}\n".encode())
            return bool(server.makefile("rb").read())
    return False


def main() -> None:
    folder, name = os.path.split(os.environ[ADDRESS])
    os.chdir(folder)  # a socket's path ends at 107 bytes
    # A server that was killed is replaced, on the same socket.
    sys.exit(not any(_ask(name) for _ in range(3)))


if __name__ == "__main__":
    main()
