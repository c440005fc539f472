"""The plain statements, each built once: building one costs more than running it."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from sqlalchemy import (
    ARRAY,
    ColumnElement,
    Insert,
    Row,
    Select,
    Table,
    Text,
    Update,
    any_,
    bindparam,
    func,
    literal,
    literal_column,
    select,
    text,
)

Record = Row[*tuple[Any, ...]]
"""A row of no table: a choice of columns, or an aggregate."""
Query = Select[*tuple[Any, ...]]
Shape = tuple[tuple[str, bool], ...]
"""The columns to match, and for each whether it must be null."""

NOW = func.clock_timestamp()
_LOGGED = """logged AS (
    INSERT INTO rota.events (project, type, actor, task, agent, data)
    SELECT :project, * FROM json_to_recordset(CAST(:events AS json))
        AS event (type text, actor text, task text, agent text, data jsonb)
)"""
# Each of these ends a transaction: it logs the events, and tells those who listen.
NOTIFY = text(f"WITH {_LOGGED} SELECT pg_notify(:channel, :hint)")
# A notification holds 8,000 bytes. Where the rows don't fit, it only says that there are some.
POST = text(f"""
    WITH posted AS (
        INSERT INTO rota.outbox (project, kind, addressee, attempt, epoch)
        SELECT :project, * FROM json_to_recordset(CAST(:messages AS json))
            AS message (kind text, addressee text, attempt bigint, epoch bigint)
        RETURNING json_build_array(id, kind, addressee, attempt, epoch) AS each
    ), {_LOGGED}
    SELECT pg_notify(:channel, CASE WHEN octet_length(rows) < 7000 THEN rows ELSE :hint END)
    FROM (SELECT CAST(json_agg(each) AS text) AS rows FROM posted) AS listed
""")


def fixed(number: int) -> ColumnElement[int]:
    """For a LIMIT. Were it a parameter, a large table's query would be planned anew each time."""
    return literal_column(f"{number:d}")


def among(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """One parameter, however many values: a statement may have at most 65,535."""
    return column == any_(literal(list(values), ARRAY(Text)))


def split(equal: dict[str, object]) -> tuple[Shape, dict[str, object]]:
    """A match's shape, which chooses the statement, and its parameters."""
    shape = tuple((column, value is None) for column, value in equal.items())
    return shape, {f"is_{column}": value for column, value in equal.items() if value is not None}


@cache
def rows_of(table: Table) -> Query:
    """All its columns, and any that its rows are always read with."""
    return table.info["rows"] if "rows" in table.info else select(table)


@cache
def selecting(table: Table, shape: Shape) -> Query:
    return rows_of(table).where(*_matching(table, shape))


@cache
def finding(table: Table, shape: Shape) -> Query:
    return selecting(table, shape).limit(1)


@cache
def updating(table: Table, shape: Shape, stamped: tuple[str, ...] = ()) -> Update:
    """It sets the columns that its parameters name, and the stamped ones to now."""
    return table.update().where(*_matching(table, shape)).values(dict.fromkeys(stamped, NOW))


@cache
def inserting(table: Table, *, returning: bool) -> Insert:
    return table.insert().returning(table) if returning else table.insert().inline()


def _matching(table: Table, shape: Shape) -> list[ColumnElement[bool]]:
    columns = rows_of(table).selected_columns
    return [
        columns[name].is_(None) if null else columns[name] == bindparam(f"is_{name}")
        for name, null in shape
    ]
