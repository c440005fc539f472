"""What the order of claims rests on."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.projects
        ADD COLUMN throttles jsonb NOT NULL DEFAULT '{}',
        ADD COLUMN held_back text[] NOT NULL DEFAULT '{}'
    """)
    op.execute("ALTER TABLE rota.tasks ADD COLUMN chain bigint NOT NULL DEFAULT 0")
    op.execute("DROP INDEX rota.tasks_claim_order")
    op.execute("""
        CREATE INDEX tasks_claim_order
        ON rota.tasks (project, module, rework DESC, priority DESC, chain DESC, position)
        WHERE status = 'todo'
    """)
