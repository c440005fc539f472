"""A real PostgreSQL, made repeatable: its clock is the simulation's, and rows come in one order."""

import re
from contextlib import suppress
from pathlib import Path

import psutil
import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.pq import ExecStatus
from sqlalchemy import create_engine

from persistence.db.database import Address, Database
from persistence.db.declaring import metadata
from persistence.db.migrate import migrate
from rota.stack.postgres import PrivatePostgres

PROJECT = "sim"
_SETTINGS = {
    "fsync": "off",
    "synchronous_commit": "off",
    "full_page_writes": "off",
    "autovacuum": "off",
    "track_counts": "off",
    "plan_cache_mode": "force_generic_plan",
}
# Found before PostgreSQL's own. Each reading is a microsecond later than the last.
_CLOCK = """
    CREATE SEQUENCE public.microseconds MINVALUE 0;
    CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS $$
        SELECT timestamptz '2030-01-01 00:00Z' + nextval('public.microseconds') * interval '1us' $$;
    CREATE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql AS $$
        SELECT public.clock_timestamp() $$;
    ALTER ROLE CURRENT_USER SET search_path = public, pg_catalog
"""
_PARAMETER = re.compile(r"%\((\w+)\)s")
_WRITE = re.compile(r"\s*(?:WITH \w+ AS \(\s*)?(?:INSERT INTO|UPDATE|DELETE FROM) rota\.(\w+)")


class Postgres:
    """A server of its own, and the one connection that all simulated processes share.

    A transaction runs from start to end in one turn. Real ones behave the same, because each
    writer holds the project's lock and each reader has a snapshot.
    """

    def __init__(self, folder: Path):
        self._folder = folder
        self._server = PrivatePostgres(folder)

    def __enter__(self):
        try:
            self._connect(self._server.acquire())
        except BaseException:
            self._server.stop()
            raise
        return self

    def __exit__(self, *_):
        self.driver.close()
        self._server.stop()

    def _connect(self, url):
        self.address = Address(url, PROJECT)
        with psycopg.connect(url, autocommit=True) as admin:
            for name, value in _SETTINGS.items():
                admin.execute(f"ALTER SYSTEM SET {name} = {value}")
            admin.execute("SELECT pg_reload_conf()")
            admin.execute(_CLOCK)
        db = Database(self.address)
        migrate(db)
        db.close()
        self.driver = _Driver.connect(url, autocommit=True)
        engine = create_engine(
            "postgresql+psycopg://", creator=lambda: self.driver, isolation_level="AUTOCOMMIT"
        )
        self.connection = engine.connect()
        self.driver.take_over()
        self.channel = db.channel
        self.driver.run(f"LISTEN {db.channel}")

    def empty(self):
        tables = ", ".join(metadata.tables)
        self.driver.run(
            "BEGIN; SET LOCAL session_replication_role = replica; "  # past the append-only trigger
            f"TRUNCATE {tables} RESTART IDENTITY; COMMIT"
        )

    def cpu_seconds(self):
        pid = (self._folder / "postgres/data/postmaster.pid").read_text().split()[0]
        server, total = psutil.Process(int(pid)), 0.0
        for process in (server, *server.children()):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total


class _Driver(psycopg.Connection):
    """Runs prepared statements with no asynchronous machinery, which halves their cost."""

    _statements = None
    now = 0.0

    def take_over(self):
        self._statements = {}
        self.written = set()
        """The tables in which this transaction has changed a row."""

    def cursor(self, *args, **kwargs):
        return super().cursor(*args, **kwargs) if self._statements is None else _Cursor(self)

    def begin(self):
        self.written = set()
        self.run(f"BEGIN; {self._setting_the_clock()}")

    def end(self):
        """Commit, and return the hints that were sent to listeners."""
        self.run("COMMIT")
        return {note.extra.decode() for note in iter(self.pgconn.notifies, None)}

    def run(self, sql):
        _checked(self.pgconn.exec_(sql.encode()))

    def fetch(self, sql):
        return self.statement(sql).run(None)[0]

    def statement(self, sql):
        if sql not in self._statements:
            self._statements[sql] = _Statement(self, sql, len(self._statements))
        found = self._statements[sql]
        if found.reads_clock and not self.pgconn.transaction_status:
            self.run(self._setting_the_clock())
        return found

    def _setting_the_clock(self):
        return f"SELECT setval('public.microseconds', {int(self.now * 1e6)})"


class _Statement:
    def __init__(self, driver, sql, number):
        self._driver, self._number = driver, number
        self._names = names = list(dict.fromkeys(_PARAMETER.findall(sql)))
        numbered = _PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", sql)
        self._sql = numbered.replace("%%", "%").encode()
        self._formats = [PyFormat.AUTO] * len(names)
        self._adapter = Transformer(driver)
        self._prepared = {}
        self._is_ordered = "ORDER BY" in sql
        self._writes = (found := _WRITE.match(sql)) and found[1]
        self.reads_clock = "clock_timestamp()" in sql or "now()" in sql
        self.description = None

    def run(self, parameters):
        adapter, pgconn = self._adapter, self._driver.pgconn
        values = adapter.dump_sequence([parameters[name] for name in self._names], self._formats)
        if (name := self._prepared.get(adapter.types)) is None:
            name = b"s%d_%d" % (self._number, len(self._prepared))
            _checked(pgconn.prepare(name, self._sql, adapter.types))
            self._prepared[adapter.types] = name
        result = _checked(pgconn.exec_prepared(name, values, adapter.formats))
        if self._writes and result.command_tuples:
            self._driver.written.add(self._writes)
        if not result.nfields:
            return [], result.command_tuples or 0
        adapter.set_pgresult(result, set_loaders=self.description is None)
        self.description = self.description or [
            (result.fname(n).decode(), result.ftype(n), *[None] * 5) for n in range(result.nfields)
        ]
        rows = adapter.load_rows(0, result.ntuples, tuple)
        if len(rows) > 1 and not self._is_ordered:
            _sort(rows)
        return rows, len(rows)


def _sort(rows):
    """Their order on disk depends on when PostgreSQL tidied up."""
    try:
        rows.sort()
    except TypeError:
        rows.sort(key=repr)


class _Cursor:
    description = None
    rowcount = 0

    def __init__(self, driver):
        self._driver = driver

    def execute(self, sql, parameters=None):
        statement = self._driver.statement(sql)
        rows, self.rowcount = statement.run(parameters)
        self._rows, self.description = iter(rows), statement.description

    def executemany(self, sql, many):
        for parameters in many:
            self.execute(sql, parameters)

    def fetchone(self):
        return next(self._rows, None)

    def fetchall(self):
        return list(self._rows)

    def close(self):
        pass


def _checked(result):
    if result.status == ExecStatus.FATAL_ERROR:
        raise psycopg.DatabaseError(result.error_message.decode())
    return result
