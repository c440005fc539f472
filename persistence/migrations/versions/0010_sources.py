"""Each task's backlog file with what that last said of it, and the answers to HTTP requests."""

from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.tasks
            ADD COLUMN source text NOT NULL DEFAULT '',
            ADD COLUMN imported jsonb,
            ADD COLUMN hold text NOT NULL DEFAULT ''
    """)
    op.execute("""
        CREATE TABLE rota.requests (
            project text NOT NULL REFERENCES rota.projects (name),
            key text NOT NULL,
            at timestamptz NOT NULL DEFAULT clock_timestamp(),
            status integer,
            body bytea,
            PRIMARY KEY (project, key)
        )
    """)
