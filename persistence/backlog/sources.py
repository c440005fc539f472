"""Each task's backlog file, and what that last said of it."""

from collections.abc import Collection
from typing import cast

from sqlalchemy import ColumnElement
from sqlalchemy.dialects.postgresql import insert

from persistence.db.declaring import Json, or_default
from persistence.db.statements import among
from persistence.db.tables import TaskRow, imports, tasks
from persistence.db.transaction import Query, Reading, Transaction

IS_ITS_TASK = (imports.c.project == tasks.c.project) & (imports.c.task == tasks.c.id)
HOLD_KIND = or_default(imports.c.hold_kind)


class SourcedTask(TaskRow):
    source: str
    imported: Json | None
    hold: str
    hold_kind: str


def query(tx: Reading, *where: ColumnElement[bool]) -> Query:
    return tx.query(tasks, *where).outerjoin(imports, IS_ITS_TASK).order_by(tasks.c.position)


def rows(tx: Reading, *where: ColumnElement[bool]) -> dict[str, SourcedTask]:
    source, hold = or_default(imports.c.source), or_default(imports.c.hold)
    chosen = query(tx, *where).add_columns(source, imports.c.imported, hold, HOLD_KIND)
    return {row.id: cast("SourcedTask", row) for row in tx.fetch(chosen)}


def ensure(tx: Transaction, names: Collection[str]) -> None:
    """A task that no file has named yet has no row."""
    if names:
        chosen = tx.query(tasks, among(tasks.c.id, names))
        keys = chosen.with_only_columns(tasks.c.project, tasks.c.id)
        adding = insert(imports).from_select(["project", "task"], keys, include_defaults=False)
        tx.connection.execute(adding.on_conflict_do_nothing())
