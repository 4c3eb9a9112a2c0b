"""The schema's reference, from the database's own comments."""

from itertools import groupby

from firesift.pipeline.database.connection import connect

COLUMNS = """SELECT relname, relkind = 'v', obj_description(c.oid, 'pg_class'), attname,
        format_type(atttypid, atttypmod), col_description(c.oid, attnum)
    FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
    WHERE relnamespace = 'firesift'::regnamespace AND obj_description(c.oid, 'pg_class') NOT LIKE 'Internal%'
    ORDER BY relname, attnum"""
FUNCTIONS = """SELECT proname, array_to_string(proargnames[:pronargs], ', '), obj_description(oid, 'pg_proc')
    FROM pg_proc
    WHERE pronamespace = 'firesift'::regnamespace AND obj_description(oid, 'pg_proc') IS NOT NULL ORDER BY proname"""
SHORT_TYPES = {"timestamp with time zone": "timestamptz", "double precision": "float8"}


def reference(url: str) -> str:
    with connect(url) as connection:
        rows = connection.execute(COLUMNS).fetchall()
        functions = connection.execute(FUNCTIONS).fetchall()
    lines = ["# Schema reference", "", "`firesift db describe` writes this page from the database's comments."]
    for (name, is_view, meaning), columns in groupby(rows, lambda row: row[:3]):
        lines += ["", f"## {name}", "", f"{'View' if is_view else 'Table'}. {meaning}", ""]
        lines += ["| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{column}` | {SHORT_TYPES.get(kind, kind)} | {said} |" for *_, column, kind, said in columns]
    lines += ["", "## Functions", "", "| Function | Meaning |", "|---|---|"]
    lines += [f"| `{name}({arguments or ''})` | {said} |" for name, arguments, said in functions]
    return "\n".join(lines) + "\n"
