"""Each task's backlog file with what that last said of it, and the answers to HTTP requests."""

from alembic import op

revision = "0010"
down_revision = "0009"

# An import used to write every field, so a task is as its file had it, but for the edits since.
# An edit's event lists its fields, and an import's does not.
RECORD_IMPORTS = """
    UPDATE rota.tasks t SET imported = (
        SELECT jsonb_object_agg(key, value) FROM jsonb_each(jsonb_build_object(
            'title', coalesce((
                SELECT e.data ->> 'title' FROM rota.events e
                WHERE (e.project, e.task, e.type) = (t.project, t.id, 'task.created')
                    AND edits.fields ? 'title'
                LIMIT 1
            ), t.title),
            'module', t.module, 'description', t.description, 'acceptance', t.acceptance,
            'check', t."check", 'command', t.command, 'priority', t.priority, 'story', t.story,
            'touches', t.touches, 'may_change', t.may_change, 'edited', edits.fields,
            'depends_on', (
                SELECT jsonb_agg(d.needs) FROM rota.dependencies d
                WHERE (d.project, d.task) = (t.project, t.id)
            )
        ))
        WHERE value NOT IN ('null', '""', '[]', '0')
    )
    FROM (
        SELECT project, id, (
            SELECT jsonb_agg(DISTINCT field)
            FROM rota.events e, jsonb_array_elements_text(e.data -> 'fields') field
            WHERE (e.project, e.task, e.type) = (one.project, one.id, 'task.updated')
                AND NOT EXISTS (
                    SELECT FROM rota.events later
                    WHERE (later.project, later.task, later.type) = (e.project, e.task, e.type)
                        AND later.id > e.id AND NOT later.data ? 'fields'
                )
        ) AS fields
        FROM rota.tasks one
    ) edits
    WHERE (edits.project, edits.id) = (t.project, t.id)
"""


def upgrade() -> None:
    op.execute("""
        ALTER TABLE rota.tasks
            ADD COLUMN source text NOT NULL DEFAULT '',
            ADD COLUMN imported jsonb,
            ADD COLUMN hold text NOT NULL DEFAULT ''
    """)
    op.execute(RECORD_IMPORTS)
    # These were closed as their tasks landed, and one that a person has reopened must stay open.
    op.execute("""
        INSERT INTO rota.events (project, type, actor, task, data)
        SELECT project, 'issue.updated', 'merger', id, '{"state": "closed"}' FROM rota.tasks
        WHERE shipped AND id ~ '^(gh|gitea)-[0-9]+$'
    """)
    op.execute("""
        CREATE TABLE rota.requests (
            project text NOT NULL REFERENCES rota.projects (name),
            key text NOT NULL,
            at timestamptz NOT NULL DEFAULT clock_timestamp(),
            status integer,
            body bytea,
            PRIMARY KEY (project, key)
        )
    """)
