from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from lifecycle.errors import RotaError
from persistence.db.database import Address, Database, DatabaseError
from persistence.db.declaring import SCHEMA, metadata
from persistence.db.migrate import migrate

DEFINITIONS = """
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
WHERE connamespace = 'rota'::regnamespace AND conname NOT LIKE 'alembic%'
UNION ALL
SELECT indexname, indexdef FROM pg_indexes
WHERE schemaname = 'rota' AND tablename NOT LIKE 'alembic%'
ORDER BY 1, 2
"""


@pytest.fixture
def empty_database(empty_database_url):
    made = []

    def make():
        made.append(Database(Address(empty_database_url(), "any"), connections=4))
        return made[-1]

    yield make
    for db in made:
        db.close()


def test_migrations_run_at_once_from_several_places_give_the_declared_schema(empty_database):
    migrated, declared = empty_database(), empty_database()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(migrate, [migrated] * 4))
    with declared.begin() as connection:
        connection.execute(text(f"CREATE SCHEMA {SCHEMA}"))
        metadata.create_all(connection)
        connection.execute(text("SET LOCAL search_path = public"))
        # Alembic compares neither CHECK constraints nor the conditions of indexes.
        expected = connection.execute(text(DEFINITIONS)).all()
    with migrated.begin() as connection:
        connection.dialect.default_schema_name = "public"  # not that named after the user, rota
        connection.execute(text("SET LOCAL search_path = public"))
        options = {"include_schemas": True, "version_table_schema": SCHEMA}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []
        assert connection.execute(text(DEFINITIONS)).all() == expected


def test_a_database_from_a_newer_release_is_refused(empty_database):
    db = empty_database()
    migrate(db)
    with db.begin() as connection:
        connection.execute(text("UPDATE rota.alembic_version SET version_num = '9999'"))
    with pytest.raises(RotaError, match="newer Rota"):
        migrate(db)


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("UPDATE rota.events SET actor = 'someone'", "append-only"),
        ("DELETE FROM rota.events", "append-only"),
        ("UPDATE rota.feedback SET text = ''", "append-only"),
        ("UPDATE rota.tasks SET status = 'merged'", "check constraint"),
        ("UPDATE rota.tasks SET status = 'blocked', owner = NULL", "check constraint"),
        ("UPDATE rota.agent_states SET status = 'idle'", "check constraint"),
        ("UPDATE rota.agent_states SET task = NULL", "check constraint"),
    ],
)
def test_the_database_refuses_partial_state_and_rewritten_history(project, statement, complaint):
    project.add("a")
    project.crew().settle("dev-main")
    with pytest.raises(DatabaseError, match=complaint):
        project.sql(f"{statement} WHERE project = :project")


@pytest.fixture
def at_0019(empty_database, monkeypatch):
    db, upgrade = empty_database(), command.upgrade
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", lambda config, _: upgrade(config, "0019"))
        migrate(db)
    return db


def upgraded(db, adding, rows, query):
    with db.begin() as connection:
        connection.execute(text("SET LOCAL session_replication_role = replica"))  # no keys
        for statement in adding:
            connection.execute(text(statement), rows)
    migrate(db)
    with db.begin() as connection:
        return dict(connection.execute(text(query)).all())


def test_an_upgrade_gives_each_stored_hold_its_kind(at_0019):
    holds = {
        "finished in its file": "finished",
        "marked as done by its file": "marked_done",
        "maybe the same as a": "retitled",
        "removed from TODO.md": "other",
    }
    adding = ["INSERT INTO rota.imports (project, task, hold) VALUES ('any', :h, :h)"]
    rows = [{"h": hold} for hold in holds]
    assert upgraded(at_0019, adding, rows, "SELECT hold, hold_kind FROM rota.imports") == holds


def test_an_upgrade_marks_only_the_reverts_that_a_person_has_undone(at_0019):
    rows = [
        {"n": 1, "id": "undone", "status": "cancelled", "by": "a person"},
        {"n": 2, "id": "reverted by a task", "status": "cancelled", "by": "revert-2"},
        {"n": 3, "id": "in force again", "status": "merged", "by": "a person"},
    ]
    adding = [
        "INSERT INTO rota.changes (project, id, task, asked) OVERRIDING SYSTEM VALUE"
        " VALUES ('any', :n, :id, '{}')",
        "INSERT INTO rota.tasks (project, id, title, module, branch, status, reverts, change)"
        " VALUES ('any', :id, '', 'main', :id, :status, 'a', :n)",
        "INSERT INTO rota.events (project, task, type, actor, data) VALUES ('any', :id,"
        " 'task.cancelled', 'merger', jsonb_build_object('reverted_by', CAST(:by AS text)))",
    ]
    marks = upgraded(at_0019, adding, rows, "SELECT task, undone FROM rota.changes")
    assert marks == {"undone": True, "reverted by a task": False, "in force again": False}
