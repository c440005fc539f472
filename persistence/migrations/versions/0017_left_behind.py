"""The commits that `rota rebase` said it would leave behind."""

from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.execute("ALTER TABLE rota.projects ADD rebase_leaves text[] NOT NULL DEFAULT '{}'")
