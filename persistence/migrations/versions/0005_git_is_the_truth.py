"""Where merged work is in git, a project's repository, and what a person's commands need."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.projects
        ADD COLUMN first_commit text NOT NULL DEFAULT '',
        ADD COLUMN reconciled jsonb,
        ADD COLUMN rebase_wanted boolean NOT NULL DEFAULT false
    """)
    op.execute("""
        ALTER TABLE rota.tasks
        ADD COLUMN corrections_made bigint NOT NULL DEFAULT 0,
        ADD COLUMN held_in text,
        ADD COLUMN shipped boolean NOT NULL DEFAULT false,
        ADD COLUMN gated text,
        ADD COLUMN landed_at timestamptz,
        ADD COLUMN reverts text,
        DROP CONSTRAINT tasks_checked_with_commit,
        ADD CONSTRAINT tasks_checked_with_commit
            CHECK (commit IS NOT NULL OR NOT status IN ('in_review', 'passed'))
    """)
    op.execute("""
        UPDATE rota.tasks SET corrections_made = made.count
        FROM (
            SELECT project, task, count(*) FROM rota.events
            WHERE type = 'task.changes_requested' GROUP BY project, task
        ) AS made
        WHERE made.project = tasks.project AND made.task = tasks.id
    """)
    op.execute("""
        CREATE INDEX tasks_unshipped ON rota.tasks (project)
        WHERE status = 'merged' AND NOT shipped AND commit IS NOT NULL
    """)
    op.execute("""
        CREATE OR REPLACE FUNCTION rota.refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'DELETE' AND current_setting('rota.forgetting', true) = 'on' THEN
                RETURN NULL;
            END IF;
            RAISE EXCEPTION 'the event log is append-only';
        END $$
    """)
