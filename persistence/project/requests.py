"""Requests that must take effect once, however often they are sent."""

from dataclasses import dataclass
from datetime import timedelta

from lifecycle.errors import Refused
from persistence.db.database import Database
from persistence.db.tables import requests
from persistence.db.transaction import transaction

_KEPT_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes


class Requests:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self, key: str) -> Reply | None:
        """The first reply, if there was one. The key is stored first, so no crash can lose it."""
        with transaction(self._db) as tx:
            tx.delete(requests, requests.c.at < tx.now() - _KEPT_FOR)
            if (row := tx.find(requests, key=key)) is None:
                tx.insert(requests, key=key)
                return None
        if row.status is None:
            raise Refused(
                "the first request with this key has no answer, and may have taken effect; "
                "if it has not, send it with a new key"
            )
        return Reply(row.status, row.body or b"")

    def end(self, key: str, reply: Reply) -> None:
        """Only a success is remembered: a refusal changed nothing, and may not be one next time."""
        with transaction(self._db) as tx:
            if reply.status < 300:
                tx.update(requests, {"key": key}, status=reply.status, body=reply.body)
            else:
                tx.delete(requests, key=key)
