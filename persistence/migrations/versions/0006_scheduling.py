"""What the order of claims rests on, and how often coders and QA have run for a task."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.projects
        ADD COLUMN throttles jsonb NOT NULL DEFAULT '{}',
        ADD COLUMN held_back text[] NOT NULL DEFAULT '{}'
    """)
    op.execute("""
        ALTER TABLE rota.tasks
        ADD COLUMN chain bigint NOT NULL DEFAULT 0,
        ADD COLUMN qa_runs double precision NOT NULL DEFAULT 0
    """)
    op.execute("""
        UPDATE rota.tasks SET qa_runs = (
            SELECT count(*) FROM rota.attempts JOIN rota.verdicts ON verdicts.attempt = attempts.id
            WHERE attempts.project = tasks.project AND attempts.task = tasks.id
            AND gate IN ('qa', 'merge')
        ) WHERE attempt IS NOT NULL
    """)
    op.execute("ALTER TABLE rota.attempts ADD COLUMN no_coder boolean NOT NULL DEFAULT false")
    op.execute("DROP INDEX rota.tasks_claim_order")
    op.execute("""
        CREATE INDEX tasks_claim_order
        ON rota.tasks (project, module, rework DESC, priority DESC, chain DESC, position)
        WHERE status = 'todo'
    """)
