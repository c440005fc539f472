"""Alembic's entry point. `persistence.db.migrate` hands it a connection that holds the lock."""

from alembic import context

from persistence.db.declaring import SCHEMA

context.configure(connection=context.config.attributes["connection"], version_table_schema=SCHEMA)
context.run_migrations()
