"""What a person was last told is stored, so that they are not told it again."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    told = sa.Column("told", sa.Text(), server_default="", nullable=False)
    op.add_column("projects", told, schema="rota")
