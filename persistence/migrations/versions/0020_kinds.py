"""Two facts get a column: the kind of an import's hold, and that a person undid a revert."""

from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.changes ADD undone boolean NOT NULL DEFAULT false;
        UPDATE rota.changes c SET undone = true FROM rota.tasks t JOIN rota.events e
            ON (e.project, e.task) = (t.project, t.id) AND e.data ->> 'reverted_by' = 'a person'
            WHERE c.id = t.change AND t.status = 'cancelled' AND t.reverts IS NOT NULL;
        -- These do not say whether the base was followed, so the merger compares them anew.
        UPDATE rota.projects SET reconciled = reconciled || '{"follows_base": null}';
        ALTER TABLE rota.imports ADD hold_kind text NOT NULL DEFAULT 'other',
            ADD CONSTRAINT imports_known_hold_kind
                CHECK (hold_kind IN ('finished', 'marked_done', 'retitled', 'other'));
        UPDATE rota.imports SET hold_kind = 'finished' WHERE hold = 'finished in its file';
        UPDATE rota.imports SET hold_kind = 'marked_done' WHERE hold = 'marked as done by its file';
        UPDATE rota.imports SET hold_kind = 'retitled' WHERE starts_with(hold, 'maybe the same as ')
    """)
