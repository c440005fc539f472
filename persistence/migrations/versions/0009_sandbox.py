"""The hosts that a sandbox refused, and coders' time whose cost is unknown."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("ALTER TABLE rota.attempts ADD COLUMN refused_hosts text[] NOT NULL DEFAULT '{}'")
    op.execute("ALTER TABLE rota.tasks ADD COLUMN coder_time double precision NOT NULL DEFAULT 0")
