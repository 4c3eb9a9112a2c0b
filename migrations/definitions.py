"""Clear the way for a revision whose tables the installed views and functions stand on.

Users build on the views, so they are emptied in place and never dropped. Installing fills them again.
"""

import sqlalchemy as sa
from alembic import op

EMPTIED = """SELECT format(
        'CREATE OR REPLACE VIEW %s AS SELECT %s', c.oid::regclass,
        string_agg(format('NULL::%s AS %I', format_type(atttypid, atttypmod), attname), ', ' ORDER BY attnum)
    )
    FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0
    WHERE relnamespace = 'firesift'::regnamespace AND relkind = 'v' AND relname = ANY (:names)
    GROUP BY c.oid"""
COMMENTED = """SELECT format('COMMENT ON COLUMN %s.%I IS NULL', c.oid::regclass, attname)
    FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid AND col_description(c.oid, attnum) IS NOT NULL
    WHERE relnamespace = 'firesift'::regnamespace AND attnum > 0
        AND (relname = ANY (:names) OR starts_with(obj_description(c.oid, 'pg_class'), 'Internal:'))"""


def empty_views(names: str) -> None:
    """Their columns' comments go too, with those of the internal tables that they would inherit."""
    for query in (EMPTIED, COMMENTED):
        for statement in op.get_bind().scalars(sa.text(query), {"names": names.split()}).all():
            op.get_bind().exec_driver_sql(statement)


def drop_functions(names: str) -> None:
    op.execute(f"DROP FUNCTION IF EXISTS {', '.join(f'firesift.{name}' for name in names.split())}")
