"""Actors that are started only when there is work for them, and restarts of the database."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    standby = sa.Column("standby", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("actors", standby, schema="rota")
    times = sa.ARRAY(sa.DateTime(timezone=True))
    crashes = sa.Column("database_crashes", times, nullable=False, server_default="{}")
    op.add_column("projects", crashes, schema="rota")
