"""Each task counts its dependencies that have not merged, so that no claim reads the graph."""

from alembic import op

revision = "0013"
down_revision = "0012"

COUNT_LINKS = """
    UPDATE rota.tasks t SET unmet_needs = unmet_needs {sign} counted.links FROM (
        SELECT project, task, count(*) AS links FROM {links} link
        WHERE (SELECT status FROM rota.tasks WHERE project = link.project AND id = link.needs) <> 'merged'
        GROUP BY project, task
    ) counted WHERE (t.project, t.id) = (counted.project, counted.task)
"""


def upgrade() -> None:
    op.execute(f"""
        ALTER TABLE rota.tasks ADD unmet_needs bigint NOT NULL DEFAULT 0;
        DROP INDEX rota.tasks_claim_order;
        {COUNT_LINKS.format(sign="+", links="rota.dependencies")};
        CREATE INDEX tasks_claim_order ON rota.tasks
            (project, module, unmet_needs, rework DESC, priority DESC, chain DESC, position)
            WHERE status = 'todo';

        CREATE FUNCTION rota.tell_dependants() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            UPDATE rota.tasks
            SET unmet_needs = unmet_needs + CASE NEW.status WHEN 'merged' THEN -1 ELSE 1 END
            FROM unnest(ARRAY(
                SELECT task FROM rota.dependencies WHERE project = NEW.project AND needs = NEW.id
            )) dependant WHERE project = NEW.project AND id = dependant;
            RETURN NULL;
        END $$;
        CREATE TRIGGER tasks_tell_dependants AFTER UPDATE OF status ON rota.tasks FOR EACH ROW
            WHEN ((OLD.status = 'merged') <> (NEW.status = 'merged'))
            EXECUTE FUNCTION rota.tell_dependants();
    """)
    for verb, rows, sign in (("insert", "NEW", "+"), ("delete", "OLD", "-")):
        op.execute(f"""
            CREATE FUNCTION rota.count_links_{verb}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
                {COUNT_LINKS.format(sign=sign, links="changed")};
                RETURN NULL;
            END $$;
            CREATE TRIGGER dependencies_count_{verb} AFTER {verb} ON rota.dependencies
                REFERENCING {rows} TABLE AS changed
                FOR EACH STATEMENT EXECUTE FUNCTION rota.count_links_{verb}();
        """)
    op.execute("ANALYZE rota.tasks")
