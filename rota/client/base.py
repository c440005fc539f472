"""What the client's methods share: the connection to one project, and its fleet."""

import os
from pathlib import Path
from typing import Self

from lifecycle.errors import BadInput
from lifecycle.settings.schema import Settings
from lifecycle.text import plain
from persistence.db.database import Database
from persistence.project.requests import Requests
from rota.project import preflight
from rota.project.connection import Connection
from rota.project.project_file import checked_limits, find_project_file
from rota.stack.fleet import Fleet

_MAX_MESSAGE = 100_000


class BaseClient:
    def __init__(self, folder: str | os.PathLike[str] = ".") -> None:
        self._connection = Connection(find_project_file(Path(folder)))
        self._fleet = Fleet(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """A fleet that is up stays up."""
        self._connection.close()

    @property
    def name(self) -> str:
        return self._connection.file.settings.project.name

    @property
    def state_folder(self) -> Path:
        """Where this machine keeps the project's clone, logs and tokens."""
        return self._connection.folder.path

    @property
    def requests(self) -> Requests:
        """Where the HTTP API keeps its idempotency keys."""
        return Requests(self._db)

    @property
    def _db(self) -> Database:
        return self._connection.db

    def _activation(self, limits: dict[str, object]) -> tuple[Settings, dict[str, object]]:
        flags = checked_limits(limits)
        file = find_project_file(self._connection.file.path.parent)
        if file.settings.project.name != self.name:
            raise file.blame("project.name", "it changed while this client was open")
        self._connection.file = file
        return preflight.runnable(file), flags


def checked_message(hint: str) -> str:
    if len(hint) > _MAX_MESSAGE:
        raise BadInput(f"a message holds at most {_MAX_MESSAGE:,} characters")
    return plain(hint)
