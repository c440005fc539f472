"""A service from a container image. Only Rota speaks to the engine, and never a task's command."""

import secrets
import shlex
import shutil
import subprocess
from pathlib import Path
from threading import Thread

from workshop.processes import container
from workshop.processes.environment import command_environment
from workshop.processes.log import Log
from workshop.processes.wrappers import script, wrapper
from workshop.services.service import Service

_CONFINED = ("--network=none", "--security-opt=no-new-privileges", "--pids-limit=4096")


class Image(Service):
    ready_line = container.READY
    _keeper: subprocess.Popen[bytes] | None = None

    @staticmethod
    def program() -> Path:
        if found := shutil.which("podman") or shutil.which("docker"):
            return Path(found)
        raise FileNotFoundError(
            "an image needs Podman or Docker (Debian or Ubuntu: `apt install podman`)"
        )

    def launch(self) -> None:
        settings, network = self.settings, self.site.sandbox.loopback.descriptor
        assert network is not None
        ports = [str(settings.port), str(settings.container_port or settings.port)]
        name = f"rota-{secrets.token_hex(8)}"
        variables = [f"--env={key}={value}" for key, value in settings.env.items()]
        run = [*_CONFINED, *variables, settings.image, *shlex.split(settings.command)]
        keeper = wrapper(
            "container", [script("network"), str(network), *ports, self.program(), name, *run]
        )
        self.log = Log()
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", '"$@"; exit $?', "sh", *keeper],  # Ray kills direct children
            cwd="/",
            env=command_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[network],
            start_new_session=True,
        )
        self._reader = Thread(target=self._read, args=(self._keeper,), daemon=True, name="service")
        self._reader.start()

    def is_running(self) -> bool:
        return bool(self._keeper and self._reader.is_alive())

    def stop(self, patience: float = 0) -> bool:
        if self._keeper and self._keeper.stdin:
            self._keeper.stdin.close()
            self._keeper.wait()
        return False

    def _read(self, keeper: subprocess.Popen[bytes]) -> None:
        assert keeper.stdout
        with keeper.stdout as output:
            for line in iter(lambda: output.readline(1 << 16), b""):
                self.log.write(line)
