"""Alembic's entry point. firesift.pipeline.database.schema supplies the connection and its transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="firesift")
context.run_migrations()
