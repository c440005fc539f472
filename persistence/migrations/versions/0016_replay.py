"""What is to be put back on a target that has started again, and who wanted that."""

from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.projects ADD COLUMN replay jsonb,
            ADD COLUMN rebase_is_automatic boolean NOT NULL DEFAULT false
    """)
