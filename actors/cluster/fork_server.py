"""Makes the private Ray's workers and drivers by forking a process that has done their imports.

Usage: python -m actors.cluster.fork_server LISTENER_FD

Each then starts in a fraction of the time, and shares that memory with the others.
Requests come from `fork_client.py`.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from threading import Thread
from typing import Any

from ray._private.workers import default_worker

from actors.cluster import launcher
from actors.cluster.spawn import CLASSES
from lifecycle.settings.limits import Limits
from lifecycle.settings.schema import Settings
from workshop import installation

_LATE_IMPORTS = (
    *("sqlalchemy.dialects.postgresql.psycopg", "git", "pathspec"),
    *("workshop.jobs.attempt.run", "workshop.gates.secops", "workshop.network.proxy"),
    *("pydantic.v1", "starlette.datastructures"),  # Ray's serializer loads these in every worker
)
_STREAMS = 3


def fork_for_each(listener: socket.socket) -> socket.socket:
    """Returns only in a child, with the connection to the client whose place it has taken."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so that none is left a zombie
    while True:
        client, _ = listener.accept()
        streams: list[int] = []
        with suppress(OSError, ValueError):  # the client was killed, or memory is short
            streams = socket.recv_fds(client, 1, _STREAMS)[1]
            with client.makefile("rb") as source:
                request = json.loads(source.readline())
            if os.fork() == 0:
                listener.close()
                _become(request, streams)
                return client
        client.close()
        for stream in streams:
            os.close(stream)


def _become(request: dict[str, Any], streams: list[int]) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.setpgid(0, 0)  # Ray ends a dead worker's whole group
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.update(request["environment"])
    sys.argv = request["arguments"]


def _end_with(client: socket.socket) -> None:
    with suppress(ConnectionError):
        client.recv(1)
    os._exit(1)


def main() -> None:
    installation.hold()
    for module in (*(name.partition(":")[0] for name in CLASSES.values()), *_LATE_IMPORTS):
        import_module(module)
    for model in (Settings, Limits):
        model.model_rebuild()
    gc.freeze()  # a collection would write to every object, and so copy its page
    client = fork_for_each(socket.socket(fileno=int(sys.argv[1])))
    client.sendall(b"1")
    if sys.argv[1:] == ["driver"]:
        Thread(target=_end_with, args=[client], daemon=True).start()
        launcher.main()
    client.close()
    _, worker = default_worker.initialize_default_worker()
    worker.main_loop()


if __name__ == "__main__":
    main()
