"""Connections, set up the same way whatever the server's own defaults."""

import logging
import os
import re
from typing import Any
from urllib.parse import urlsplit

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from firesift.pipeline.errors import FiresiftError

Connection = psycopg.Connection[tuple[Any, ...]]
BULK_ROWS = 20_000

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


def connection_settings(url: str) -> dict[str, Any]:
    """Keepalives let a connection that only waits notice, within a minute, that its server has vanished."""
    keepalives = {"keepalives_idle": 20, "keepalives_interval": 10, "keepalives_count": 4}
    return {"connect_timeout": 10, "application_name": f"firesift, process {os.getpid()}"} | keepalives | parts_of(url)


def connect(url: str) -> Connection:
    """A connection in autocommit mode: a job opens a transaction around whatever must be atomic."""
    try:
        connection = psycopg.connect(make_conninfo(**connection_settings(url)), autocommit=True)
    except psycopg.OperationalError as error:
        cause = str(error).splitlines()[0]
        raise FiresiftError(
            f"Cannot reach the database ({cause}). Start it, or correct or unset FIRESIFT_DATABASE_URL."
        ) from None
    connection.add_notice_handler(lambda notice: logging.getLogger("firesift").warning("%s", notice.message_primary))
    connection.execute(SESSION)
    return connection


def scalar(connection: Connection, query: str, *parameters: Any) -> Any:
    """The first value of the first row, or None."""
    row = connection.execute(query, parameters or None).fetchone()
    return row[0] if row else None


def try_session_lock(connection: Connection, name: str) -> bool:
    """It is held until the connection closes."""
    return scalar(connection, "SELECT pg_try_advisory_lock(hashtext(%s))", f"firesift.{name}")


def take_session_lock(connection: Connection, name: str, holder: str) -> None:
    if not try_session_lock(connection, name):
        logging.getLogger("firesift").warning("Waiting for %s to end.", holder)
        connection.execute("SELECT pg_advisory_lock(hashtext(%s))", [f"firesift.{name}"])


def analyse_after(connection: Connection, rows_written: int, tables: str) -> None:
    """The planner must know about a large write before the next query. A small sample tells it enough."""
    if rows_written >= BULK_ROWS:
        connection.execute(f"SET default_statistics_target = 20; ANALYZE {tables}; RESET default_statistics_target")


def create_database(admin: Connection, name: str) -> None:
    if not scalar(admin, "SELECT true FROM pg_database WHERE datname = %s", name):
        admin.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))


def drop_database(admin: Connection, name: str) -> None:
    admin.execute(sql.SQL("DROP DATABASE IF EXISTS {} WITH (FORCE)").format(sql.Identifier(name)))


def with_database(url: str, name: str) -> str:
    """The address of another database on the same server."""
    parts = urlsplit(url)
    return parts._replace(path=f"/{name}").geturl() if parts.netloc else make_conninfo(url, dbname=name)
