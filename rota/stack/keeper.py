"""Keeps a fleet's private PostgreSQL and Ray running, and tells a person when it can't.

A process of its own, from `rota up` to `rota down`. It holds the settings in memory, because it
is needed when the database is away, and rota.toml may be half edited by then.
"""

import json
import os
import sys
import time
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from drain import notifier
from lifecycle.agents.fleet import CRASH_CAP, FleetMode, outage_delay, recent_crashes, restart_delay
from lifecycle.settings.schema import Settings
from lifecycle.text import one_line
from persistence.db.database import DatabaseUnavailable
from persistence.project import projects
from rota.project.connection import Connection
from rota.project.project_file import ProjectFile
from rota.stack.fleet import Fleet
from rota.stack.keeper_process import KeeperProcess
from workshop import installation

_LOOK_SECONDS = 0.5
_THOROUGH_LOOK_SECONDS = 30


class Keeper:
    def __init__(self, file: ProjectFile, process: KeeperProcess) -> None:
        self._settings, self._process = file.settings, process
        self._connection = Connection(file)
        self._fleet = Fleet(self._connection)
        self._deaths: list[datetime] = []
        self._told: set[tuple[str, str]] = set()

    def keep(self) -> None:
        with closing(self._connection):
            while self._mend():
                self._await_death()

    def _await_death(self) -> None:
        """Or the time to look for what no lock shows: new settings, or a fleet that is cut off."""
        deadline = time.monotonic() + _THOROUGH_LOOK_SECONDS
        while not (dead := self._fleet.dead_server()):
            if time.monotonic() > deadline:
                return
            time.sleep(_LOOK_SECONDS)
        _note(f"{dead} has ended")
        now = datetime.now(UTC)
        self._deaths = [*recent_crashes(self._deaths, now), now]
        if len(self._deaths) == 1:
            self._told.clear()
        elif len(self._deaths) >= CRASH_CAP:
            self._tell("loop", f"Rota's {dead} keeps crashing. See {self._process.log}")
        time.sleep(restart_delay(len(self._deaths)))

    def _mend(self) -> bool:
        """Returns once all runs. False if the fleet is no longer wanted."""
        began, tries = time.monotonic(), 0
        while True:
            try:
                self._fleet.revive()
                project = projects.load_project(self._connection.db)
            except Exception as error:  # whatever it is, nobody else would try again
                # Somebody else's database may be away for a moment, and actors wait for it.
                is_outage = isinstance(error, DatabaseUnavailable)
                waited = time.monotonic() - began
                if waited >= self._settings.supervision.tell_after if is_outage else tries:
                    self._tell("failure", f"The fleet has stopped, and can't be restarted: {error}")
                    with suppress(OSError):
                        self._process.failure.write_text(str(error))
                _note(str(error))
                time.sleep(min(outage_delay(tries), _THOROUGH_LOOK_SECONDS))
                tries += 1
            else:
                self._process.failure.unlink(missing_ok=True)
                self._told = {told for told in self._told if told[0] != "failure"}
                self._settings = project.settings
                return project.mode is not FleetMode.DOWN

    def _tell(self, kind: str, text: str) -> None:
        """Once for each endpoint, and past the outbox, which needs the database and the drain."""
        line = f"{one_line(text, 600)} Next: rota doctor"
        for name, url in self._settings.notify.items():
            if (kind, name) not in self._told:
                with suppress(notifier.Undeliverable):
                    notifier.send(url, self._settings.project.name, [line])
                    self._told.add((kind, name))


def _note(text: str) -> None:
    with suppress(OSError):  # a full disk may be why a server died
        os.write(1, f"{datetime.now().astimezone():%F %T} {text}\n".encode(errors="replace"))


if __name__ == "__main__":
    installation.hold()
    given = json.load(sys.stdin)
    stored = ProjectFile(Path(given["file"]), "", Settings.model_validate(given["settings"]))
    Keeper(stored, KeeperProcess(Path(given["folder"]))).keep()
