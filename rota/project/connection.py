"""The client's way to its project's state: reached, migrated and registered on first use."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from threading import RLock

from lifecycle.errors import BadInput
from persistence.db.database import Address, Database, DatabaseError, url_problem
from persistence.db.migrate import is_outdated, migrate
from persistence.project import projects
from rota.project import identity
from rota.project.project_file import ProjectFile
from rota.stack import other_release
from rota.stack.postgres import PrivatePostgres
from workshop.folders import ProjectFolder, rota_home

# Longer than an actor's: a large import thinks between its statements.
_STALL_SECONDS = 120


class Connection:
    def __init__(self, file: ProjectFile) -> None:
        self.file = file
        self._url = os.environ.get("ROTA_DATABASE_URL", "")
        self._private = None if self._url else PrivatePostgres(rota_home())
        self._db: Database | None = None
        self._lock = RLock()

    @property
    def db(self) -> Database:
        with self._lock:
            if self._db is None:
                self._db = self._connect()
                try:
                    if is_outdated(self._db):
                        other_release.refuse_migration(self._db)
                    migrate(self._db)
                    identity.register(self._db, self.file)
                except BaseException:
                    self.close()
                    raise
            return self._db

    @contextmanager
    def unmigrated(self) -> Iterator[Database]:
        """In place of `db`, when that has raised OtherSchema."""
        with self._lock, closing(self):
            self._db = self._connect()
            yield self._db

    @cached_property
    def folder(self) -> ProjectFolder:
        return ProjectFolder.of(projects.load_project(self.db).slug)

    @property
    def is_private(self) -> bool:
        return self._private is not None

    def is_dead(self) -> bool:
        return bool(self._private and not self._private.is_running())

    def revive(self) -> None:
        """Start the private database again if it has died."""
        with self._lock:
            if self._private and self._db and self._private.acquire() != self._db.address.url:
                self._db.close()
                self._db = self._connect()

    def close(self) -> None:
        with self._lock:
            db, self._db = self._db, None
            vars(self).pop("folder", None)  # after `forget`, the project is a new one
            if db is None:
                return
            if self._private:
                self._private.release(lambda: _any_fleet_is_up(db))
            db.close()

    def _connect(self) -> Database:
        if self._url and (problem := url_problem(self._url)):
            raise BadInput(f"ROTA_DATABASE_URL {problem}")
        url = self._private.acquire() if self._private else self._url
        address = Address(url, self.file.settings.project.name)
        return Database(address, connections=4, stall_seconds=_STALL_SECONDS)


def _any_fleet_is_up(db: Database) -> bool:
    with suppress(DatabaseError):
        return projects.any_fleet_is_up(db)
    return True
