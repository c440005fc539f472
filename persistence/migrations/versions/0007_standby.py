"""Actors that are started only when there is work for them."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("ALTER TABLE rota.actors ADD COLUMN standby boolean NOT NULL DEFAULT false")
