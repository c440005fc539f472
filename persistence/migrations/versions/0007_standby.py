"""Actors that are started only when there is work for them."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    standby = sa.Column("standby", sa.Boolean(), nullable=False, server_default=sa.false())
    op.add_column("actors", standby, schema="rota")
