"""Connections, set up the same way whatever the server's own defaults."""

import re
from typing import Any
from urllib.parse import urlsplit

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from firesift.pipeline.errors import FiresiftError

Connection = psycopg.Connection[tuple[Any, ...]]

# PostGIS may live in any schema. Bulk queries here are short enough that compiling them never pays.
SESSION = """
SELECT set_config('search_path', concat_ws(', ', 'firesift', (
    SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'postgis'), 'public'), false);
SET timezone = 'UTC'; SET datestyle = 'ISO'; SET extra_float_digits = 1;
SET jit = off; SET work_mem = '96MB'; SET temp_buffers = '96MB'; SET client_min_messages = error
"""


def parts_of(url: str) -> dict[str, Any]:
    try:
        return conninfo_to_dict(re.sub(r"^postgresql\+\w+://", "postgresql://", url))
    except psycopg.ProgrammingError:
        # The driver's own message would repeat the password.
        raise FiresiftError("The database URL is malformed. Write postgresql://user:password@host:port/name.") from None


def connect(url: str) -> Connection:
    """A connection in autocommit mode: a job opens a transaction around whatever must be atomic."""
    parts: dict[str, Any] = {"connect_timeout": 10} | parts_of(url)
    try:
        connection = psycopg.connect(make_conninfo(**parts), autocommit=True)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise FiresiftError(
            f"Cannot reach the database ({cause}). Start it, or correct or unset FIRESIFT_DATABASE_URL."
        ) from None
    connection.execute(SESSION)
    return connection


def scalar(connection: Connection, query: str, *parameters: Any) -> Any:
    """The first value of the first row, or None."""
    row = connection.execute(query, parameters or None).fetchone()
    return row[0] if row else None


def create_database(admin: Connection, name: str) -> None:
    if not scalar(admin, "SELECT true FROM pg_database WHERE datname = %s", name):
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))


def drop_database(admin: Connection, name: str) -> None:
    admin.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))


def with_database(url: str, name: str) -> str:
    """The address of another database on the same server."""
    parts = urlsplit(url)
    return parts._replace(path=f"/{name}").geturl() if parts.netloc else make_conninfo(url, dbname=name)
