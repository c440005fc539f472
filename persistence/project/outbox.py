"""The drain's side of the outbox."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import bindparam, func, select

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType, Kind, Message
from persistence.db.database import Database
from persistence.db.tables import outbox
from persistence.db.transaction import transaction

MAX_FAILURES = 5
_WINDOW = 32
_KEEP_DELIVERED = timedelta(minutes=1)

_place = func.row_number().over(
    partition_by=(outbox.c.addressee, outbox.c.kind), order_by=outbox.c.id
)
_undelivered = (
    select(outbox, _place.label("place"), (func.clock_timestamp() - outbox.c.at).label("age"))
    .where(
        outbox.c.project == bindparam("project"), outbox.c.done_at.is_(None), ~outbox.c.set_aside
    )
    .subquery()
)
# A window for each addressee, so that the rows of an absent actor crowd out nobody else's.
_PENDING = select(_undelivered).where(_undelivered.c.place <= _WINDOW).order_by(_undelivered.c.id)


@dataclass(frozen=True)
class OutboxRow:
    id: int
    message: Message
    age: float


def undelivered(db: Database) -> list[OutboxRow]:
    with db.begin() as connection:
        return [
            OutboxRow(
                row.id,
                Message(Kind(row.kind), row.addressee, row.attempt, row.epoch),
                row.age.total_seconds(),
            )
            for row in connection.execute(_PENDING, {"project": db.project})
        ]


def listed_in(hint: str) -> list[OutboxRow]:
    """The rows that a commit's notification names, which can be sent before any read."""
    rows = json.loads(hint) if hint.startswith("[") else []
    return [OutboxRow(id, Message(Kind(kind), *rest), 0) for id, kind, *rest in rows]


def mark_delivered(db: Database, me: Incarnation | str, ids: Collection[int]) -> None:
    with transaction(db, me) as tx:
        tx.connection.execute(
            outbox.update().where(outbox.c.id.in_(ids)).values(done_at=func.now())
        )


def record_failure(db: Database, me: Incarnation | str, row_id: int, error: str) -> None:
    """Count a failure of the row's handler. `rota up` gives rows that were set aside a new try."""
    with transaction(db, me) as tx:
        row = tx.get(outbox, id=row_id)
        give_up = row.failures + 1 >= MAX_FAILURES
        tx.update(outbox, {"id": row_id}, failures=row.failures + 1, error=error, set_aside=give_up)
        if give_up and not row.set_aside:
            tx.emit(
                EventType.OUTBOX_SET_ASIDE,
                row=row_id,
                kind=row.kind,
                addressee=row.addressee,
                error=error,
            )


def prune_delivered(db: Database, me: Incarnation) -> None:
    with transaction(db, me) as tx:
        old = outbox.c.done_at < func.now() - _KEEP_DELIVERED
        tx.connection.execute(outbox.delete().where(outbox.c.project == tx.project, old))
