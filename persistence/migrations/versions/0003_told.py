"""Which needs a person has been told of, and since when an actor waits."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "told",
        sa.Column("project", sa.Text(), sa.ForeignKey("rota.projects.name"), primary_key=True),
        sa.Column("need", sa.Text(), primary_key=True),
        schema="rota",
    )
    for name in ("waiting_since", "wait_ended_at"):
        op.add_column("actors", sa.Column(name, sa.DateTime(timezone=True)), schema="rota")
    op.create_index(
        "tasks_to_do_by_story",
        "tasks",
        ["project", "story", "priority"],
        schema="rota",
        postgresql_where=sa.text("status = 'todo' AND story IS NOT NULL"),
    )
