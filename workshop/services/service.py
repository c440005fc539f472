"""What every kind of service can do."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from lifecycle.settings.schema import ServiceSettings
from lifecycle.text import plain
from workshop.errors import ServiceFailed, Stopped
from workshop.processes.log import Log
from workshop.sandbox import Sandbox

_LOOK_SECONDS = 0.005
_LOG_CHARACTERS = 3000


@dataclass(frozen=True)
class Site:
    """Where one worktree's services run."""

    sandbox: Sandbox
    """That of the worktree's commands."""
    folder: Path
    templates: Path
    """Is shared by the project's worktrees on this node."""
    stop: Event
    worktree: Path
    """The folder that is cleaned up if its actor dies. It holds `folder`."""


class Service(ABC):
    ready_line = ""
    """What it prints once it serves. Without one, it is ready when its port is open."""
    keeps_state = False
    """Whether all that it knows is in `data` after it has stopped in good order."""

    def __init__(self, name: str, settings: ServiceSettings, site: Site) -> None:
        self.name, self.settings, self.site = name, settings, site
        self.folder = site.folder / name
        self.data = self.folder / "data"
        self.log = Log()

    @staticmethod
    @abstractmethod
    def program() -> Path:
        """What runs it on this machine. Raises FileNotFoundError, which says what to install."""

    @abstractmethod
    def launch(self) -> None:
        """Start it on what is in `data`, and don't wait."""

    @abstractmethod
    def is_running(self) -> bool: ...

    @abstractmethod
    def stop(self, patience: float = 0) -> bool:
        """Returns once nothing of it is left: True if it ended in good order within that time."""

    def template(self) -> Path | None:
        """What `data` holds at first."""
        return None

    def await_ready(self) -> None:
        deadline = time.monotonic() + self.settings.ready_timeout
        pause = _LOOK_SECONDS
        while not self._is_ready():
            if not self.is_running():
                raise self.failure("ended before it was ready")
            if time.monotonic() > deadline:
                wait = f"{self.settings.ready_timeout:g} s (ready_timeout)"
                raise self.failure(f"was not ready on port {self.settings.port} after {wait}")
            if self.site.stop.wait(pause := min(pause * 1.05, 0.2)):
                raise Stopped

    def failure(self, what: str) -> ServiceFailed:
        log = plain(self.log.tail()).strip()[-_LOG_CHARACTERS:]
        said = f"Its log ends:\n{log}" if log else "It printed nothing."
        return ServiceFailed(f"services.{self.name} {what}. {said}")

    def _is_ready(self) -> bool:
        if self.ready_line:
            return self.ready_line in self.log.tail()
        return self.settings.port in self.site.sandbox.loopback.listening()
