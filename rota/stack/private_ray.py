"""The private Ray: one for each project, on loopback, with the environment of its `rota up`."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lifecycle.agents.fleet import PRIVATE_RAY
from lifecycle.errors import RotaError
from rota.stack import daemons
from rota.stack.cluster import FORK_SERVER, Cluster
from workshop.folders import remove, rota_home

_START_SECONDS = 900
_PORTS = (
    "gcs",
    "dashboard",
    "dashboard_behind",
    "dashboard_metrics",
    "agent_http",
    "agent_grpc",
    "runtime_env",
    "metrics",
)
# Ray's own limits suit a machine that has nothing else to do.
_PATIENT = {
    "RAY_gcs_server_port_wait_time_s": str(_START_SECONDS),
    "RAY_worker_register_timeout_seconds": "300",
    # At Ray's 15, any other busy program starves QA until it times out, which rejects the change.
    "RAY_worker_niceness": "0",
}
# Soon after a driver ends, Ray's dashboard shows its job's running calls as failed, even those of
# detached actors. This puts that off for a year.
_OUTLIVE_DRIVER = {"RAY_gcs_mark_task_failed_on_job_done_delay_ms": str(365 * 86_400_000)}


class PrivateRay:
    """Callers take turns: starting and stopping are not locked against each other."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._record = folder / "cluster.json"
        self._log = folder / "ray.log"
        self._token = folder / "token"
        self._run = folder / "run"
        """Ray's sockets and logs. In /tmp, a cleaner would take them from under it."""
        self.alive = folder / "alive.lock"
        """Locked while it runs."""

    @property
    def logs(self) -> Path:
        return self._run / "session" / "logs"

    def running(self) -> Cluster | None:
        if not (daemons.is_locked(self.alive) and self._record.exists()):
            return None
        return self._cluster(json.loads(self._record.read_text())["port"])

    def start(self) -> Cluster:
        """Twice if need be: another program may take a port between its choice and its use."""
        try:
            return self._start()
        except RotaError:
            return self._start()

    def _start(self) -> Cluster:
        from workshop.processes.shell import under_reaper  # as in `stop`

        self.stop()
        self._prepare()
        ports = dict(zip(_PORTS, daemons.free_ports(len(_PORTS)), strict=True))
        cluster = self._cluster(ports["gcs"])
        command = [sys.executable, "-P", "-m", "actors.cluster.head", str(self._run)]
        with daemons.lock(self.alive) as alive, daemons.fresh_log(self._log) as log:
            head = subprocess.Popen(
                under_reaper([*command, json.dumps(ports)]),
                cwd="/",
                env={
                    **cluster.environment(),
                    **_PATIENT,
                    **_OUTLIVE_DRIVER,
                    # With no CPUs to its name, Ray would start actors one after another.
                    "RAY_worker_maximum_startup_concurrency": str(max(os.cpu_count() or 1, 4)),
                    "DASHBOARD_METRIC_PORT": str(ports["dashboard_metrics"]),
                    PRIVATE_RAY: str(self._folder),
                },
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[alive],
                start_new_session=True,
            )
        daemons.eventually(lambda: head.poll() is not None or self._has_started(), _START_SECONDS)
        if head.poll() is not None or not self._has_started():
            self.stop()
            raise daemons.failure("Ray did not start", self._log, self.logs)
        record = {"port": ports["gcs"], "pid": head.pid}
        daemons.write_private(self._record, json.dumps(record))
        return cluster

    def _prepare(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Without this file in its HOME, Ray probes the metadata addresses of cloud providers.
        (self._folder / "ray_bootstrap_config.yaml").touch()
        if not self._token.exists():
            daemons.write_private(self._token, secrets.token_hex(32))
        if self._run.exists():  # its logs may say why it ended
            remove(previous := self._run.with_suffix(".previous"))
            self._run.rename(previous)
        self._run.mkdir()
        self.alive.touch()

    def stop(self) -> None:
        """End this Ray's processes and no others. `ray stop` would end every Ray on the machine."""
        import psutil  # slow to import, for a command that only looks

        from workshop.processes.strays import end_marked

        is_reaped = False
        if self.running():
            with suppress(psutil.Error):
                reaper = psutil.Process(json.loads(self._record.read_text())["pid"])
                if reaper.environ().get(PRIVATE_RAY) == str(self._folder):
                    reaper.terminate()
                    is_reaped = daemons.eventually(lambda: not daemons.is_locked(self.alive), 20)
        self._record.unlink(missing_ok=True)
        if not is_reaped:
            end_marked(PRIVATE_RAY, str(self._folder))

    def variables(self) -> dict[str, str]:
        """What a driver's environment needs, to connect."""
        return {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # binds everything to loopback
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN_PATH": str(self._token),
            "HOME": str(self._folder),
            "PYTHONUNBUFFERED": "1",
            "ROTA_USER_HOME": os.environ.get("ROTA_USER_HOME", str(Path.home())),
            "ROTA_HOME": str(rota_home()),
            FORK_SERVER: str(self._run / "fork_server"),
        }

    def _has_started(self) -> bool:
        return b"Ray runtime started" in self._log.read_bytes()

    def _cluster(self, port: int) -> Cluster:
        return Cluster(f"127.0.0.1:{port}", self.variables())
