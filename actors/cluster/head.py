"""The head of a private Ray, as a process that ends when its node is no longer whole.

Usage: python -m actors.cluster.head FOLDER PORTS_AS_JSON

It stands in for `ray start --head`, which waits for the dashboard, gives each part a fixed time to
start, runs a client server, and keeps its sockets in /tmp. It uses Ray's own `Node`, so Ray's
minor version is pinned.
"""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ray import _raylet
from ray._private import ray_constants, services
from ray._private.node import Node
from ray._private.parameter import RayParams

from actors.cluster import fork_client
from actors.cluster.dashboard import serve_on_demand
from workshop import installation

_LOOPBACK = "127.0.0.1"
_LOOK_SECONDS = 0.5


class Broken(Exception):
    pass


class ForkServer:
    """Its socket is held here, so that requests wait for a server that is still starting."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._listener = socket.create_server(path, family=socket.AF_UNIX, backlog=1024)
        self._process = self._start()

    def keep(self) -> None:
        if (code := self._process.poll()) is not None:
            if code >= 0:
                raise Broken(f"its fork server ended with code {code}")
            self._process = self._start()

    def _start(self) -> subprocess.Popen[bytes]:
        listener = self._listener.fileno()
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "actors.cluster.fork_server", str(listener)],
            pass_fds=[listener],
            # As Ray sets it for a worker, whose title would otherwise overwrite its variables.
            env={**os.environ, "SPT_NOENV": "1"},
        )


class Head(Node):
    def __init__(self, folder: Path, ports: dict[str, int]) -> None:
        self._ports = ports
        # A socket's path ends at 107 bytes. This one is short, however deep the folder lies.
        by_descriptor = f"/proc/{os.getpid()}/fd/{os.open(folder, os.O_RDONLY)}"
        self._forks = ForkServer(f"{by_descriptor}/fork_server")
        parameters = RayParams(
            worker_path=installation.script(Path(fork_client.__file__)),
            node_ip_address=_LOOPBACK,
            temp_dir=by_descriptor,
            session_name="session",
            gcs_server_port=ports["gcs"],
            dashboard_host=_LOOPBACK,
            dashboard_port=ports["dashboard_behind"],  # type: ignore[arg-type]
            dashboard_agent_listen_port=ports["agent_http"],
            metrics_agent_port=ports["agent_grpc"],
            metrics_export_port=ports["metrics"],
            runtime_env_agent_port=ports["runtime_env"],
            num_cpus=0,  # Rota's actors reserve none, and Ray would start an idle worker for each
            object_store_memory=80 << 20,
            no_monitor=True,
            include_log_monitor=False,  # type: ignore[arg-type]  # Rota keeps no driver to read it
        )
        super().__init__(parameters, head=True, shutdown_at_exit=False, spawn_reaper=False)

    def start_gcs_server(self) -> None:
        super().start_gcs_server()  # type: ignore[no-untyped-call]
        self._await(lambda: _listens(self._ports["gcs"]))

    def start_api_server(self, **_: Any) -> None:
        """Only its address is taken now. The dashboard starts when someone first calls there."""
        self._webui_url = f"{_LOOPBACK}:{self._ports['dashboard']}"
        for key in ("webui:url", ray_constants.DASHBOARD_ADDRESS):
            self.get_gcs_client().internal_kv_put(
                key.encode(), self._webui_url.encode(), True, ray_constants.KV_NAMESPACE_DASHBOARD
            )
        serve_on_demand(self._ports["dashboard"], self._ports["dashboard_behind"], self._dashboard)

    def start_ray_processes(self) -> None:
        # Otherwise the raylet waits for the dashboard's agent to name this port, and soon gives up.
        native: Any = _raylet
        name, port = native.DASHBOARD_AGENT_LISTEN_PORT_NAME, self._ports["agent_http"]
        native.persist_port(self.get_session_dir_path(), self.node_id, name, port)
        super().start_ray_processes()  # type: ignore[no-untyped-call]
        self._await(lambda: bool(self.get_gcs_client().get_all_node_info()))

    def watch(self) -> None:
        while True:
            self._check_processes()
            self._forks.keep()
            for path in (self.raylet_socket_name, self.plasma_store_socket_name, self._forks.path):
                if not Path(path).exists():
                    raise Broken(f"its socket {Path(path).name} was removed")
            time.sleep(_LOOK_SECONDS)

    def _await(self, condition: Callable[[], bool]) -> None:
        """For as long as it takes: on a busy machine, late is better than never."""
        while not condition():
            self._check_processes()
            time.sleep(0.01)

    def _check_processes(self) -> None:
        for name, process in self.dead_processes():
            raise Broken(f"its {name} ended with code {process.returncode}")

    def _dashboard(self) -> Any:
        out, err = self.get_log_file_names("dashboard", create_out=True, create_err=True)
        _, started = services.start_api_server(
            True,
            True,
            _LOOPBACK,
            self.gcs_address,
            self.cluster_id.hex(),
            _LOOPBACK,
            self.get_temp_dir_path(),
            self.get_logs_dir_path(),
            self.get_session_dir_path(),
            port=self._ports["dashboard_behind"],
            max_bytes=self.max_bytes,
            backup_count=self.backup_count,
            stdout_filepath=out,
            stderr_filepath=err,
        )
        return started.process


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_LOOPBACK, port)) == 0


def main() -> None:
    """The reaper above this process ends whatever it leaves."""
    try:
        head = Head(Path(sys.argv[1]), json.loads(sys.argv[2]))
        print("Ray runtime started", flush=True)
        head.watch()
    except Broken as cause:
        print(cause, flush=True)
        os._exit(1)


if __name__ == "__main__":
    main()
