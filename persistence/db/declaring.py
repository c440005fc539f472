"""Declaring a table by the type of its rows, so that one class serves SQLAlchemy and mypy.

SQLAlchemy's ORM does this too, and would add to the start-up time and memory of every actor.
"""

import json
from collections.abc import Iterable
from datetime import datetime
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    TypeVar,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import sqlalchemy as sql
from sqlalchemy.dialects.postgresql import ARRAY, JSONB
from sqlalchemy.schema import SchemaItem

# Everything lives in a schema of its own, so Rota can share a database with other programs.
SCHEMA = "rota"
metadata = sql.MetaData(SCHEMA, naming_convention={"ck": "%(table_name)s_%(constraint_name)s"})

R = TypeVar("R")
Json = dict[str, Any]
# What is annotated goes to the Column as keywords.
Key = Annotated[R, {"primary_key": True}]
Serial = Annotated[R, {"autoincrement": True}]
SmallInt = Annotated[R, {"type_": sql.Integer}]
Stamp = Annotated[datetime, {"server_default": sql.func.clock_timestamp()}]

_TYPES: dict[object, Any] = {
    str: sql.Text,
    int: sql.BigInteger,
    bool: sql.Boolean,
    float: sql.Double,
    bytes: sql.LargeBinary,
    datetime: sql.DateTime(timezone=True),
    Json: JSONB(none_as_null=True),
    list[Json]: JSONB,
}

if TYPE_CHECKING:

    class TableOf(sql.Table, Generic[R]):
        """A table whose rows have this type."""


def table(name: str, row: type[R], *items: SchemaItem) -> "TableOf[R]":
    hints = get_type_hints(row, include_extras=True)
    columns = [_column(key, hint, getattr(row, key, None)) for key, hint in hints.items()]
    if "project" in hints:
        items += (sql.ForeignKeyConstraint(["project"], ["projects.name"]),)
    return cast("TableOf[R]", sql.Table(name, metadata, *columns, *items))


def _column(name: str, hint: Any, default: object) -> sql.Column[Any]:
    kind, *notes = get_args(hint) if get_origin(hint) is Annotated else [hint]
    given = {key: value for note in notes for key, value in note.items()}
    nullable = isinstance(kind, UnionType) and NoneType in get_args(kind)
    kind = get_args(kind)[0] if nullable else kind
    options = {"type_": _TYPES.get(kind) or ARRAY(_TYPES[get_args(kind)[0]]), **given}
    if default is not None:
        written = default if isinstance(default, str) else json.dumps(default)
        options["server_default"] = "{}" if isinstance(options["type_"], ARRAY) else written
    counter = [sql.Identity()] if options.pop("autoincrement", False) else []
    return sql.Column(name, options.pop("type_"), *counter, nullable=nullable, **options)


def among(column: str, values: Iterable[str]) -> str:
    return f"{column} IN ({', '.join(repr(str(value)) for value in values)})"


def one_of(column: str, values: Iterable[str]) -> sql.CheckConstraint:
    return sql.CheckConstraint(among(column, values), name=f"known_{column}")


def refers(column: str, table: str, key: str = "id") -> sql.ForeignKeyConstraint:
    return sql.ForeignKeyConstraint(["project", column], [f"{table}.project", f"{table}.{key}"])


def index(name: str, *columns: str, where: str = "", unique: bool = False) -> sql.Index:
    """Within a project."""
    keys = (sql.text(column) if " " in column else column for column in columns)
    condition = sql.text(where) if where else None
    return sql.Index(name, "project", *keys, unique=unique, postgresql_where=condition)


def or_default(column: sql.Column[Any]) -> sql.ColumnElement[Any]:
    """For an outer join."""
    if not isinstance(default := column.server_default, sql.DefaultClause):
        return column
    return sql.func.coalesce(column, sql.text(f"'{default.arg}'"), type_=column.type).label(
        column.name
    )
