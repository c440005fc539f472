"""One change of state, with its events and outbox rows.

Every writing transaction first locks its project's row. A project's changes therefore happen one
after another: they can't deadlock, each sees all that came before it, and its events commit in
the order of their ids. Projects don't wait for each other, except that large imports take turns.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, cast

from sqlalchemy import ColumnElement, Connection, Executable, Table, bindparam, select

from lifecycle.agents.fleet import USER, FleetMode, Incarnation, Phase
from lifecycle.errors import NotFound
from lifecycle.events import EventType, Kind, Message
from lifecycle.settings.schema import Settings
from persistence.db import statements
from persistence.db.database import Database
from persistence.db.declaring import R
from persistence.db.statements import NOW
from persistence.db.statements import Query as Query
from persistence.db.statements import Record as Record
from persistence.db.tables import ActorRow, ProjectRow, actors, projects

if TYPE_CHECKING:
    from persistence.db.declaring import TableOf

MAIL = "mail"
"""The hint of a commit that gave the drain something to deliver, unless it lists the rows."""

_MANY_ROWS = 100
_IS_PROJECT = projects.c.name == bindparam("project")
_PROJECT = select(projects).where(_IS_PROJECT)
_LOCK = _PROJECT.with_for_update(key_share=True)
_UPDATE_PROJECT = projects.update().where(_IS_PROJECT).returning(projects)


class Fenced(Exception):
    """This incarnation has been replaced, and may change nothing."""


def stored_settings(project: ProjectRow) -> Settings:
    return _validated(json.dumps(project.settings))


@lru_cache(8)
def _validated(stored: str) -> Settings:
    """Nearly every transaction wants the settings, and they seldom change."""
    return Settings.model_validate(json.loads(stored))


class Reading:
    """Queries that are limited to one project."""

    def __init__(self, connection: Connection, project: str) -> None:
        self.connection = connection
        self.project = project

    @cached_property
    def project_row(self) -> ProjectRow:
        return self._project_by(_PROJECT)

    @cached_property
    def settings(self) -> Settings:
        return stored_settings(self.project_row)

    @property
    def mode(self) -> FleetMode:
        return FleetMode(self.project_row.mode)

    def exists(self) -> bool:
        """Another project may have been forgotten, or never have been opened."""
        return self.connection.execute(_PROJECT, {"project": self.project}).first() is not None

    def now(self) -> datetime:
        now: datetime = self.connection.execute(select(NOW)).scalar_one()
        return now

    def query(self, table: Table, *where: ColumnElement[bool], **equal: object) -> Query:
        return statements.rows_of(table).where(*self._matching(table, equal), *where)

    def fetch(self, query: Query) -> list[Record]:
        """For a choice of columns, or an aggregate. `rows` gives whole rows, with their type."""
        return list(self.connection.execute(query))

    def rows(
        self,
        table: "TableOf[R]",
        *where: ColumnElement[bool],
        order: Sequence[ColumnElement[Any]] = (),
        limit: int | None = None,
        **equal: object,
    ) -> list[R]:
        shape, parameters = self._split(equal)
        query = statements.selecting(table, shape)
        if where or order:
            query = query.where(*where).order_by(*order)
        if limit is not None:
            query = query.limit(statements.fixed(limit))
        return cast("list[R]", list(self.connection.execute(query, parameters)))

    def find(self, table: "TableOf[R]", *where: ColumnElement[bool], **equal: object) -> R | None:
        shape, parameters = self._split(equal)
        query = statements.finding(table, shape)
        found = self.connection.execute(query.where(*where) if where else query, parameters)
        return cast("R | None", found.first())

    def ids(self, table: Table, *where: ColumnElement[bool]) -> set[str]:
        return set(self.connection.scalars(self.query(table, *where).with_only_columns(table.c.id)))

    def has(self, table: "TableOf[Any]", *where: ColumnElement[bool], **equal: object) -> bool:
        return self.find(table, *where, **equal) is not None

    def get(self, table: "TableOf[R]", **equal: object) -> R:
        row = self.find(table, **equal)
        if row is None:
            noun = {"stories": "story"}.get(table.name, table.name.removesuffix("s"))
            raise NotFound(f"there is no {noun} {' '.join(map(str, equal.values()))}")
        return row

    def _project_by(self, statement: Executable, **values: object) -> ProjectRow:
        found = self.connection.execute(statement, {"project": self.project, **values})
        return cast("ProjectRow", found.one())

    def _split(self, equal: dict[str, object]) -> tuple[statements.Shape, dict[str, object]]:
        return statements.split({"project": self.project, **equal})

    def _matching(self, table: Table, equal: dict[str, object]) -> list[ColumnElement[bool]]:
        columns = statements.rows_of(table).selected_columns
        return [columns[key] == value for key, value in {"project": self.project, **equal}.items()]


class Transaction(Reading):
    me: ActorRow
    """The row of the actor that is writing. A person's transaction has none."""

    def __init__(self, connection: Connection, project: str, actor: str) -> None:
        super().__init__(connection, project)
        self.project_row = self._project_by(_LOCK)
        self.actor = actor
        self._events: list[dict[str, object]] = []
        self._messages: dict[Message, None] = {}
        self._hint: str | None = None
        self._last_steps: dict[Callable[[Transaction], None], None] = {}

    def insert(self, table: "TableOf[R]", **values: object) -> R:
        statement = statements.inserting(table, returning=True)
        made = self.connection.execute(statement, {"project": self.project, **values})
        return cast("R", made.one())

    def insert_many(self, table: Table, rows: list[dict[str, object]]) -> None:
        if rows:
            statement = statements.inserting(table, returning=False)
            if len(rows) > _MANY_ROWS:  # only with RETURNING does SQLAlchemy send them in batches
                statement = statement.returning(table.c.project)
            self.connection.execute(statement, [{"project": self.project, **row} for row in rows])

    def update(self, table: Table, key: dict[str, object], **values: object) -> None:
        """Change these columns and no others."""
        if not values:
            return
        shape, parameters = self._split(key)
        stamped = tuple(name for name, value in values.items() if value is NOW)
        statement = statements.updating(table, shape, stamped)
        for name, value in values.items():
            if not isinstance(value, ColumnElement):
                parameters[name] = value
            elif value is not NOW:
                statement = statement.values({name: value})
        self.connection.execute(statement, parameters)
        self._hint = self._hint or ""

    def delete(self, table: Table, *where: ColumnElement[bool], **equal: object) -> None:
        self.connection.execute(table.delete().where(*self._matching(table, equal), *where))

    def update_project(self, **values: object) -> None:
        self.project_row = self._project_by(_UPDATE_PROJECT, **values)
        if "settings" in values:
            self.__dict__.pop("settings", None)

    def emit(
        self, type: EventType, *, task: str | None = None, agent: str | None = None, **data: object
    ) -> None:
        self._events.append(
            {"type": type, "actor": self.actor, "task": task, "agent": agent, "data": data}
        )
        self._hint = self._hint or ""

    def post(
        self,
        kind: Kind,
        addressee: str | None = None,
        *,
        attempt: int | None = None,
        epoch: int | None = None,
    ) -> None:
        self._messages[Message(kind, addressee, attempt, epoch)] = None

    def end_own_wait(self) -> None:
        """The actor that is writing has got on, so its next wait is a new one."""
        if hasattr(self, "me") and self.me.waiting_since and not self.me.waiting:
            self.update(actors, {"name": self.me.name}, waiting_since=None)

    def ring_drain(self) -> None:
        self._hint = MAIL

    def before_commit(self, step: "Callable[[Transaction], None]") -> None:
        """Once, however often it is asked for."""
        self._last_steps[step] = None

    def flush(self, channel: str) -> None:
        for step in self._last_steps:
            step(self)
        values = {"project": self.project, "channel": channel, "events": json.dumps(self._events)}
        if self._messages:
            messages = json.dumps([vars(message) for message in self._messages])
            self.connection.execute(statements.POST, {**values, "messages": messages, "hint": MAIL})
            values["events"] = "[]"
        if self._hint or (self._hint is not None and not self._messages):
            self.connection.execute(statements.NOTIFY, {**values, "hint": self._hint})


@contextmanager
def transaction(db: Database, by: Incarnation | str = USER) -> Iterator[Transaction]:
    """Change the project as a person, or as an actor whose epoch is checked first."""
    with db.begin() as connection:
        tx = Transaction(connection, db.project, by if isinstance(by, str) else by.name)
        if isinstance(by, Incarnation):
            tx.me = current(tx, by)
        yield tx
        tx.flush(db.channel)


@contextmanager
def reading(db: Database) -> Iterator[Reading]:
    with db.snapshot() as connection:
        yield Reading(connection, db.project)


def current(tx: Reading, me: Incarnation) -> ActorRow:
    row = tx.get(actors, name=me.name)
    if row.epoch != me.epoch or row.phase == Phase.GONE:
        raise Fenced(f"{me.name} at epoch {me.epoch} has been replaced")
    return row
