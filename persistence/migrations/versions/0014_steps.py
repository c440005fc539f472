"""The step that a running check is at."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("ALTER TABLE rota.actors ADD COLUMN step text, ADD COLUMN step_since timestamptz")
