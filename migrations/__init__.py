"""Alembic revisions. They hold tables only; views and functions come from firesift.sql."""
