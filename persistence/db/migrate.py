"""Bringing a database's schema up to date."""

from pathlib import Path

from sqlalchemy import Connection, func, select, text

from lifecycle.errors import RotaError
from persistence.db.database import Database
from persistence.db.declaring import SCHEMA

_MIGRATIONS = Path(__file__).parents[1] / "migrations"
# A migration's file is named after its revision, and revisions count up.
_KNOWN = sorted(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/*_*.py"))
_LOCK_KEY = int.from_bytes(b"rota")


class OtherSchema(RotaError):
    """The database is as another release has it, and must stay so."""


def is_outdated(db: Database) -> bool:
    """Whether an older release has used it. Raises if a newer one has."""
    with db.snapshot() as connection:
        return _revision(connection) not in (None, _KNOWN[-1])


def migrate(db: Database) -> None:
    """Safe to call from many processes at once. Alembic is imported only if there is work."""
    with db.begin() as connection:
        if _revision(connection) == _KNOWN[-1]:
            return
        from alembic import command
        from alembic.config import Config

        connection.execute(select(func.pg_advisory_xact_lock(_LOCK_KEY)))
        # IF NOT EXISTS would need the right to create one all the same.
        if not connection.scalar(text(f"SELECT 1 FROM pg_namespace WHERE nspname = '{SCHEMA}'")):
            connection.execute(text(f"CREATE SCHEMA {SCHEMA}"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if connection.scalar(select(func.to_regclass(f"{SCHEMA}.alembic_version"))) is None:
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM rota.alembic_version"))
    if revision is not None and revision not in _KNOWN:
        raise OtherSchema(
            f"the database has schema {revision}, from a newer Rota; upgrade this one"
        )
    return revision
