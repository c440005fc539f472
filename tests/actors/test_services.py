"""A project whose tests need a database, from the claim to the merge."""

import psycopg

from tests.support.files import write
from workshop.services.postgres_programs import find_programs

PSQL = f"{find_programs()}/psql -XAtq -v ON_ERROR_STOP=1"
MIGRATE = f"cat migrations/*.sql | {PSQL}"


def test_an_unreviewed_migration_changes_no_database_but_its_own(project, database_url):
    development = psycopg.conninfo.conninfo_to_dict(database_url)
    write(project.repo.path / "migrations/1.sql", "CREATE TABLE prices (cents int);\n")
    project.repo.git("add", "migrations")
    project.repo.git("commit", "-qm", "Add a table")
    project.use_sandbox(True)
    project.configure(
        {
            "services.db": {"kind": "postgres", "port": int(development["port"])},
            "sandbox.qa_network": True,
            "sandbox.network": [f"localhost:{development['port']}"],
            "workspace.setup": MIGRATE,
            "gates.qa.command": f"{PSQL} -c 'SELECT cents FROM prices'",
            "gates.guard.mode": "off",
            "limits.max_gate_corrections": 0,
        }
    )
    for name, change in {"bad": "DROP cents", "good": "ADD tax int"}.items():
        statement = f"ALTER TABLE prices {change};"
        project.add(name, command=f"echo '{statement}' | tee migrations/{name}.sql | {PSQL}")
    project.crew().settle()

    assert project.statuses() == {"bad": "blocked", "good": "merged"}
    assert 'column "cents" does not exist' in project.cli("show", "bad")
    assert not project.sql("SELECT 1 FROM pg_tables WHERE tablename = 'prices'")
