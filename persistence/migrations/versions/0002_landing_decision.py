"""All that the landing decision reads is stored, and so is the proof that QA can fail."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0002"
down_revision = "0001"

_CHECKED = "status IN ('in_review', 'passed')"


def upgrade() -> None:
    for table, column in (
        ("projects", sa.Column("target_tip", sa.Text())),
        ("projects", sa.Column("red_target", JSONB())),
        ("tasks", sa.Column("paths", ARRAY(sa.Text()))),
        ("tasks", sa.Column("red_on", sa.Text())),
        ("tasks", sa.Column("stale", sa.Boolean(), server_default="false", nullable=False)),
        ("tasks", sa.Column("resume_at", sa.Text())),
        ("tasks", sa.Column("unsaved", JSONB())),
        ("tasks", sa.Column("refusals", JSONB(), server_default="[]", nullable=False)),
        ("attempts", sa.Column("digest", sa.Text(), server_default="", nullable=False)),
        ("landings", sa.Column("in_doubt", sa.Boolean(), server_default="false", nullable=False)),
    ):
        op.add_column(table, column, schema="rota")
    op.execute("UPDATE rota.landings SET in_doubt = true")
    op.execute(f"""
        ALTER TABLE rota.tasks
        DROP CONSTRAINT tasks_approved_while_passed,
        ADD CONSTRAINT tasks_approved_while_checked CHECK (approved_for IS NULL OR {_CHECKED}),
        ADD CONSTRAINT tasks_red_while_checked CHECK (red_on IS NULL OR {_CHECKED}),
        ADD CONSTRAINT tasks_known_resume_at CHECK (resume_at IN ('publish', 'gates'))
    """)
    op.execute("""
        CREATE TABLE rota.proofs (
            project text NOT NULL REFERENCES rota.projects (name),
            key text NOT NULL,
            checker text,
            result text,
            detail text NOT NULL DEFAULT '',
            PRIMARY KEY (project, key),
            CONSTRAINT proofs_known_result CHECK (result IN ('can_fail', 'stays_green', 'unknown'))
        )
    """)
