"""What the examiner saw of a commit, and disputes over its tests."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.tasks DROP CONSTRAINT tasks_known_asks,
            ADD CONSTRAINT tasks_known_asks CHECK (asks IN ('answer', 'confirmation', 'dispute'));
        ALTER TABLE rota.verdicts ADD COLUMN exam jsonb;
    """)
