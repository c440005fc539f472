"""A service from a container image. Only Rota speaks to the engine, and never a task's command."""

import hashlib
import secrets
import shlex
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from threading import Thread

from workshop.processes import container
from workshop.processes.environment import command_environment
from workshop.processes.log import Log
from workshop.processes.strays import MARK, end_strays
from workshop.processes.wrappers import script, wrapper
from workshop.services.service import Service

_CONFINED = ("--network=none", "--security-opt=no-new-privileges", "--pids-limit=4096")
_HAD_CONTAINERS = "had-containers"
"""A file in the worktree's folder. Without it, clean-up leaves the engine alone."""
_ENGINE_SECONDS = 120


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
        labels = [f"--label={_label(folder)}" for folder in (self.site.worktree, self.folder)]
        (self.site.worktree / _HAD_CONTAINERS).touch()
        run = [*_CONFINED, *labels, *variables, settings.image, *shlex.split(settings.command)]
        keeper = wrapper(
            "container", [script("network"), str(network), *ports, self.program(), name, *run]
        )
        self.log = Log()
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", '"$@"; exit $?', "sh", *keeper],  # Ray kills direct children
            cwd="/",
            env={**command_environment(), MARK: str(self.folder)},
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
            self._keeper = None
            end_strays(self.folder)  # a keeper that was killed leaves its relay and its container
            _remove_labelled(self.folder)
        return False

    def _read(self, keeper: subprocess.Popen[bytes]) -> None:
        assert keeper.stdout
        with keeper.stdout as output:
            for line in iter(lambda: output.readline(1 << 16), b""):
                self.log.write(line)


def remove_containers(worktree: Path) -> None:
    """Those that a dead actor's keepers left."""
    if (worktree / _HAD_CONTAINERS).exists():
        _remove_labelled(worktree)


def _label(folder: Path) -> str:
    """An engine's filter can't hold every path."""
    return f"rota.folder.{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"


def _remove_labelled(folder: Path) -> None:
    def engine(*words: str) -> list[str]:
        return subprocess.run(
            [Image.program(), *words],
            cwd="/",
            env=command_environment(),
            capture_output=True,
            text=True,
            timeout=_ENGINE_SECONDS,
        ).stdout.split()

    with suppress(OSError, subprocess.TimeoutExpired):
        if found := engine("ps", "--all", "--quiet", f"--filter=label={_label(folder)}"):
            engine("rm", "--force", "--volumes", *found)
