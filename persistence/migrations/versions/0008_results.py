"""Coders' questions and follow-ups, fallback coders, and what planning has cost."""

from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.projects
        ADD COLUMN downtimes jsonb NOT NULL DEFAULT '{}',
        ADD COLUMN planning bigint NOT NULL DEFAULT 0
    """)
    op.execute("""
        ALTER TABLE rota.tasks
        ADD COLUMN first_coder bigint NOT NULL DEFAULT 0,
        ADD COLUMN asks text,
        ADD COLUMN answers jsonb NOT NULL DEFAULT '[]',
        ADD COLUMN proposed_by text,
        ADD CONSTRAINT tasks_known_asks CHECK (asks IN ('answer', 'confirmation')),
        ADD CONSTRAINT tasks_asks_while_blocked CHECK (asks IS NULL OR status = 'blocked')
    """)
    op.execute("""
        CREATE INDEX tasks_proposed ON rota.tasks (project, proposed_by)
        WHERE proposed_by IS NOT NULL
    """)
    op.execute("""
        ALTER TABLE rota.attempts
        ADD COLUMN coder text NOT NULL DEFAULT '',
        ADD COLUMN coder_place bigint NOT NULL DEFAULT 0,
        ADD COLUMN denied text[] NOT NULL DEFAULT '{}'
    """)
