"""Starting and ending the process of a project's keeper."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lifecycle.settings.schema import Settings
from rota.stack import daemons
from workshop.folders import rota_home

_MODULE = "rota.stack.keeper"


class KeeperProcess:
    """The caller holds the fleet's lock around `start` and `stop`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._alive = folder / "keeper.pid"
        self.log = folder / "keeper.log"
        self.failure = folder / "keeper.failure"
        """Why it can't restart what has died, for as long as it can't."""

    def is_mending(self) -> bool:
        """Whether what has died can be expected back."""
        return daemons.is_locked(self._alive) and not self.failure.exists()

    def start(self, file: Path, settings: Settings) -> None:
        self.stop()
        self._alive.touch()
        given = {"file": str(file), "folder": str(self._folder), "settings": settings.model_dump()}
        with daemons.lock(self._alive) as alive, self.log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", _MODULE],
                cwd="/",
                env={**os.environ, "ROTA_HOME": str(rota_home())},  # which may have been relative
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[alive],
                start_new_session=True,
            )
            self._alive.write_text(str(process.pid))
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(json.dumps(given).encode())

    def stop(self) -> None:
        import psutil  # slow to import, for a command that only looks

        if daemons.is_locked(self._alive):
            with suppress(psutil.Error, ValueError):
                process = psutil.Process(int(self._alive.read_text()))
                if any(word.endswith(".keeper") for word in process.cmdline()):  # of any release
                    process.kill()
            daemons.eventually(lambda: not daemons.is_locked(self._alive), 20)
        self.failure.unlink(missing_ok=True)
