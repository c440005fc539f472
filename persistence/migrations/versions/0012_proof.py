"""What shows that a change does its task, and what its gates took and saw."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.tasks ADD COLUMN proof_request text,
            ADD CONSTRAINT tasks_known_proof_request CHECK (proof_request IN ('open', 'closed'));
        ALTER TABLE rota.changes ADD COLUMN proof text, ADD COLUMN standing bytea,
            ADD CONSTRAINT changes_known_proof
                CHECK (proof IN ('proven', 'partly', 'unproven', 'not_needed'));
        ALTER TABLE rota.verdicts
            ADD COLUMN proof jsonb,
            ADD COLUMN notes jsonb,
            ADD COLUMN seconds double precision NOT NULL DEFAULT 0,
            ADD COLUMN setup_seconds double precision NOT NULL DEFAULT 0;
    """)
