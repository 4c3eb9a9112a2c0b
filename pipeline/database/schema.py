"""Bring a database's tables, views and functions up to this version of the code."""

import hashlib
import json
import re
from pathlib import Path

import psycopg

import firesift.migrations
import firesift.sql
from firesift.pipeline import __version__
from firesift.pipeline.database.connection import SESSION, Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError

MIGRATIONS = Path(firesift.migrations.__file__).parent
SQL = Path(firesift.sql.__file__).parent
DEFINITIONS = [SQL / name for name in re.findall(r"(?m)^\\ir (\S+)", (SQL / "install.sql").read_text())]
# Each revision's file starts with its id, so the usual check needs no Alembic import.
REVISIONS = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
OLDEST_SERVER, OLDEST_POSTGIS = 15, (3, 3)


def ensure_current(url: str) -> None:
    """Upgrade if needed, in one transaction, and refuse a database that a newer firesift wrote."""
    with connect(url) as connection:
        if _is_current(connection):
            return
        connection.execute("SELECT pg_advisory_lock(hashtext('firesift.schema'))")
        if not _is_current(connection):
            _require_postgis(connection)
            upgrade(url)


def upgrade(url: str, revision: str = "head") -> None:
    """Migrate the tables to a revision. Views and functions describe the newest, and come only with it."""
    from alembic import command, config
    from sqlalchemy import NullPool, create_engine

    raw = connect(url)
    raw.autocommit = False
    with create_engine("postgresql+psycopg://", creator=lambda: raw, poolclass=NullPool).begin() as connection:
        if not scalar(raw, "SELECT to_regnamespace('firesift')"):
            raw.execute("CREATE SCHEMA firesift")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, revision)
        if revision == "head":
            for path in DEFINITIONS:
                raw.execute(path.read_bytes())
            raw.execute("DELETE FROM firesift.schema_state")
            raw.execute("INSERT INTO firesift.schema_state VALUES (%s, %s)", [__version__, _digest()])


def _digest() -> str:
    return hashlib.sha256(json.dumps([REVISIONS, [path.read_text() for path in DEFINITIONS]]).encode()).hexdigest()


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def _is_current(connection: Connection) -> bool:
    if not scalar(connection, "SELECT to_regclass('firesift.schema_state')"):
        return False
    revision = scalar(connection, "SELECT version_num FROM firesift.alembic_version")
    version, digest = connection.execute("SELECT version, digest FROM firesift.schema_state").fetchone() or ("0", "")
    if revision not in REVISIONS or _numbers(version) > _numbers(__version__):
        raise FiresiftError(
            f"The database (firesift {version}, revision {revision}) is newer than this firesift "
            f"({__version__}, revision {REVISIONS[-1]}). Upgrade firesift."
        )
    return revision == REVISIONS[-1] and digest == _digest()


def _require_postgis(connection: Connection) -> None:
    server = connection.info.server_version // 10000
    if server < OLDEST_SERVER:
        raise FiresiftError(f"The server is PostgreSQL {server}. Use version {OLDEST_SERVER} or later.")
    try:
        connection.execute("CREATE EXTENSION IF NOT EXISTS postgis SCHEMA public")
    except psycopg.Error as error:
        raise FiresiftError(
            f"The database has no PostGIS ({error.diag.message_primary}). "
            "Ask its administrator to run CREATE EXTENSION postgis in it."
        ) from error
    connection.execute(SESSION)
    postgis = scalar(connection, "SELECT postgis_lib_version()")
    if _numbers(postgis) < OLDEST_POSTGIS:
        raise FiresiftError(f"The database has PostGIS {postgis}. Use version 3.3 or later.")
