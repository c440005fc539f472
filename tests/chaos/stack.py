"""A PostgreSQL and a two-node Ray that a chaos run may break."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import psutil

from rota.stack import daemons
from rota.stack.postgres import PrivatePostgres
from rota.stack.private_ray import PrivateRay
from tests.support.processes import started_with
from tests.support.waiting import until
from workshop.processes.strays import end_marked

MARK = "CHAOS_RUN"
_NODE_MARK = "CHAOS_NODE"
# Ray's defaults take half a minute to give a node up.
_IMPATIENT = {"RAY_health_check_period_ms": "1000", "RAY_health_check_failure_threshold": "4"}
_NODE_OPTIONS = (
    *("--node-ip-address=127.0.0.1", "--block", "--disable-usage-stats", "--num-cpus=0"),
    *("--include-log-monitor=false", "--min-worker-port=0", "--max-worker-port=0"),
    f"--object-store-memory={80 << 20}",
)
# The variable that keeps Ray on loopback also makes its command line refuse to join a cluster.
# Only the command line is told otherwise: the rest of Ray would swap 127.0.0.1 for the machine's
# own address, where the head does not listen.
_JOIN = """
from types import SimpleNamespace
from ray.scripts import scripts
scripts.ray_constants = SimpleNamespace(**vars(scripts.ray_constants))
scripts.ray_constants.ENABLE_RAY_CLUSTER = True
scripts.main()
"""


class _Head(PrivateRay):
    def _cluster(self, port):
        cluster = super()._cluster(port)
        mark = {MARK: str(self._folder.parent)}
        return replace(cluster, variables={**cluster.variables, **_IMPATIENT, **mark})


class Stack:
    def __init__(self, folder):
        self.folder = folder
        self._postgres = PrivatePostgres(folder)
        self._head = _Head(folder / "ray")
        self._node = None

    def start(self):
        self.database_url = self._postgres.acquire()
        self.cluster = self._head.start()
        self.add_node()

    @property
    def variables(self):
        places = {"ROTA_DATABASE_URL": self.database_url, "RAY_ADDRESS": self.cluster.address}
        return {**places, **self.cluster.variables}

    def stop(self):
        self.remove_node(signal.SIGKILL)
        self._head.stop()
        self._postgres.stop()

    def keep_logs(self):
        shutil.copytree(self._head.logs, self.folder / "ray-logs")

    def stop_database(self, how):
        pid = (self.folder / "postgres/data/postmaster.pid").read_text().split()[0]
        os.kill(int(pid), how)
        until(lambda: not self._postgres.is_running(), "PostgreSQL to end")

    def start_database(self):
        assert self._postgres.acquire() == self.database_url

    def add_node(self):
        """Ray gives a node a fixed 30 s to start, which a busy machine can miss."""
        assert any(self._try_to_add_node() for _ in range(3)), "no node could join"

    def _try_to_add_node(self):
        log = self.folder / "node.log"
        names = ["dashboard-agent-listen", "dashboard-agent-grpc", "runtime-env-agent"]
        ports = zip([*names, "metrics-export"], daemons.free_ports(4), strict=True)
        options = [f"--{name}-port={port}" for name, port in ports]
        options += [f"--address={self.cluster.address}", *_NODE_OPTIONS]
        with log.open("wb") as output:
            self._node = subprocess.Popen(
                [sys.executable, "-c", _JOIN, "start", *options],
                env={**self.cluster.environment(), _NODE_MARK: str(self.folder)},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

        def joined():
            return b"Ray runtime started" in log.read_bytes()

        until(lambda: joined() or self._node.poll() is not None, "the node to join")
        if not joined():
            self.remove_node(signal.SIGKILL)
        return joined()

    def node_processes(self):
        return started_with(_NODE_MARK, self.folder)

    def remove_node(self, how):
        """SIGTERM stops it in good order; SIGKILL is a power cut."""
        if self._node and how == signal.SIGTERM:
            self._node.terminate()
            self._node.wait(120)
        while processes := self.node_processes():
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
        if self._node:
            self._node.wait()


class PrivateStack:
    """Rota's own servers, which a run only ever breaks: Rota must start them again."""

    def __init__(self, folder):
        self.folder = folder
        self._postgres = PrivatePostgres(folder / "home")

    @property
    def variables(self):
        return {MARK: str(self.folder)}

    def start(self):
        """The first command does."""

    def stop(self):
        end_marked(MARK, str(self.folder))
        self._postgres.stop()

    def keep_logs(self):
        """They are in its folder already."""

    def postmaster(self):
        return int((self.folder / "home/postgres/data/postmaster.pid").read_text().split()[0])

    def ray_folder(self):
        [folder] = self.folder.glob("home/projects/*/ray")
        return folder
