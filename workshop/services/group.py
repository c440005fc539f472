"""All the services of one worktree: starting them, saving their state, and putting it back."""

import os
import socket
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path

from lifecycle.settings.schema import ServiceSettings
from lifecycle.settings.services import client_variables
from lifecycle.text import one_line
from workshop.errors import ServiceFailed
from workshop.folders import IN_TIME, remove
from workshop.network.loopback import Loopback
from workshop.sandbox import bubblewrap
from workshop.services.command import CommandService
from workshop.services.image import Image
from workshop.services.postgres import Postgres
from workshop.services.redis import Redis
from workshop.services.service import Service, Site

_KINDS: Mapping[str, type[Service]] = {
    "postgres": Postgres,
    "redis": Redis,
    "command": CommandService,
    "image": Image,
}
_STOP_SECONDS = 60
_LAST_WORDS_SECONDS = 1

_Source = Callable[[Service], Path | None]
"""Gives the folder that a service's data is copied from."""


def missing_program(settings: ServiceSettings) -> str | None:
    """What this machine lacks to run a service, if anything."""
    try:
        _KINDS[settings.kind].program()
    except FileNotFoundError as error:
        return str(error)
    return None


class Services:
    def __init__(self) -> None:
        self.loopback = Loopback()
        self.variables: Mapping[str, str] = {}
        """Tell commands where the services are."""
        self._all: list[Service] = []
        self._saved: _Source | None = None
        self._known: tuple[_Source, int] | None = None
        """What they were last started on, and the packets carried until they were ready."""

    def start(self, site: Site) -> None:
        """Empty ones, in place of any that run. Raises ServiceFailed."""
        self.stop()
        tables = site.sandbox.project.services
        for name, table in tables.items():
            if missing := missing_program(table):
                raise ServiceFailed(f"services.{name} on {socket.gethostname()}: {missing}")
        self._all = [_KINDS[table.kind](name, table, site) for name, table in tables.items()]
        self._start_on(_empty)

    def check(self) -> None:
        """Raises ServiceFailed if one has died, which is no fault of the command that failed."""
        if self._known and (dead := self._dead()):
            dead[0].stop(_LAST_WORDS_SECONDS)
            raise dead[0].failure("ended while it was in use")

    def save(self) -> None:
        """Remember their state, for `restore`. They go on from it."""
        self._saved = None
        if self._is_untouched(_empty):
            self._saved = _empty
        elif self._known and all(service.keeps_state for service in self._all):
            self.check()
            for service in self._all:
                if not service.stop(_STOP_SECONDS):
                    raise service.failure("did not stop in good order")
                _copy(service.data, _saved_copy(service))
            self._launch(_saved_copy)
            self._saved = _saved_copy

    def restore(self) -> bool:
        """Back to the saved state. False if it could not be saved: then run set-up again."""
        if self._saved and not self._is_untouched(self._saved):
            self._start_on(self._saved)
        return self._saved is not None or not self._all

    def stop(self) -> None:
        """What was saved stays."""
        self._known, self.variables = None, {}
        for service in self._all:
            service.stop()
        self.loopback.close()

    def end(self) -> None:
        self.stop()
        ended, self._all, self._saved = self._all, [], None
        if ended:
            remove(ended[0].site.folder)

    def _is_untouched(self, since: _Source) -> bool:
        """The loopback is the only way to them."""
        return self._known == (since, self.loopback.packets()) and not self._dead()

    def _dead(self) -> list[Service]:
        """A port closes at once, and the process is known to be gone only a little later."""
        ports = self.loopback.listening()
        return [s for s in self._all if not (s.settings.port in ports and s.is_running())]

    def _start_on(self, source: _Source) -> None:
        self.stop()
        # A new one, or a port that the last command used might not be free for a minute.
        ports = [service.settings.port for service in self._all]
        self.loopback.open(bubblewrap.in_new_network(), ports)
        for service in self._all:
            remove(service.folder)
            _copy(source(service), service.data)
        self._launch(source)

    def _launch(self, source: _Source) -> None:
        """In turn, as one may need another that stands before it in the settings."""
        try:
            for service in self._all:
                service.launch()
                service.await_ready()
        except BaseException:
            self.stop()
            raise
        self.variables = client_variables([service.settings for service in self._all])
        self._known = (source, self.loopback.packets())


def _empty(service: Service) -> Path | None:
    return service.template()


def _saved_copy(service: Service) -> Path:
    return service.site.folder / ".saved" / service.name


def _copy(source: Path | None, copy: Path) -> None:
    remove(copy)
    copy.mkdir(mode=0o700, parents=True)
    if source:  # `cp` follows no link, and shares the blocks where the file system can
        done = subprocess.run(
            [*IN_TIME, "cp", "-R", "--", f"{source}/.", copy], capture_output=True
        )
        if done.returncode:
            cause = one_line(os.fsdecode(done.stderr), 300)
            raise ServiceFailed(f"a service's data could not be copied: {cause}")
