"""Bring a database's tables, views, functions and stores up to this version of the code."""

import hashlib
import logging
import re
import time
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path

import psycopg
from packaging.version import Version
from psycopg.types.json import Jsonb

import firesift.migrations
import firesift.sql
from firesift.pipeline import __version__
from firesift.pipeline.database import roles
from firesift.pipeline.database.connection import SESSION, Connection, connect, scalar, take_session_lock
from firesift.pipeline.errors import FiresiftError

MIGRATIONS = Path(firesift.migrations.__file__).parent
SQL = Path(firesift.sql.__file__).parent
# The four packages lie side by side, installed or not.
ROOT = SQL.parent
# Each revision's file starts with its id, so the usual check needs no Alembic import.
REVISIONS = sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
# All that a definition or a store's rule can come from.
SOURCES = ["sql/**/*.sql", "sql/**/*.csv", "models/**/*.py", "pipeline/features/*.py"]
OLDEST_SERVER, OLDEST_POSTGIS = 15, Version("3.3")
# Well under the second after which PostgreSQL looks for a deadlock, so that the upgrade gives way and no reader does.
LOCK_TIMEOUT, SECONDS_BETWEEN_TRIES = "200ms", 0.5
OUR_RELATIONS = """SELECT oid FROM pg_class
    WHERE relnamespace = 'firesift'::regnamespace AND relkind IN ('r', 'v') AND pg_has_role(relowner, 'usage')"""


def ensure_current(url: str) -> None:
    """Upgrade if needed, in one transaction, and refuse a database that a newer firesift wrote."""
    with connect(url) as connection:
        if _is_current(connection):
            return
        take_session_lock(connection, "schema", "another upgrade or a restore")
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
        if scalar(raw, "SELECT to_regnamespace('firesift')"):
            _lock_everything(raw)
        else:
            raw.execute("CREATE SCHEMA firesift")
        keep_password = partial(roles.keep_password, raw)
        settings = config.Config(attributes={"connection": connection, "keep_password": keep_password})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, revision)
        if revision == "head":
            _install(raw)


def _lock_everything(connection: Connection) -> None:
    """All at once or none, so that the upgrade never holds what a reader needs while it waits for that reader."""
    names = scalar(connection, f"SELECT string_agg(oid::regclass::text, ', ') FROM ({OUR_RELATIONS}) AS ours")
    said = None
    while names:
        try:
            with connection.transaction():
                connection.execute(
                    f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'; LOCK {names}; SET LOCAL lock_timeout = 0"
                )
            return
        except (psycopg.errors.LockNotAvailable, psycopg.errors.DeadlockDetected):
            holders = scalar(
                connection,
                f"""SELECT string_agg(DISTINCT format('session %s (%s)', pid, concat_ws(', ', usename,
                    nullif(application_name, ''))), ' and ')
                FROM pg_locks JOIN pg_stat_activity USING (pid), pg_stat_clear_snapshot()
                WHERE granted AND datname = current_database() AND relation IN ({OUR_RELATIONS})""",
            )
            if holders and holders != said:
                logging.getLogger("firesift").warning("The upgrade waits for the transaction of %s to end.", holders)
            said = holders
            time.sleep(SECONDS_BETWEEN_TRIES)


def _install(connection: Connection) -> None:
    """Run install.sql as psql would, and refill the stores whose rule has changed."""
    for line in (SQL / "install.sql").read_text().splitlines():
        if included := re.fullmatch(r"\\ir (\S+)", line):
            connection.execute((SQL / included[1]).read_bytes())
        elif copied := re.fullmatch(r"\\copy (.+) FROM '(.+)' (.+)", line):
            with connection.cursor().copy(f"COPY {copied[1]} FROM STDIN {copied[3]}") as copy:
                copy.write((SQL / copied[2]).read_bytes())
        else:
            connection.execute(line)
    rules = {store: _checksum(files) for store, files in connection.execute("SELECT store, files FROM stores")}
    connection.execute("SELECT adopt_rules(%s)", [Jsonb(rules)])
    connection.execute("DELETE FROM schema_state")
    connection.execute("INSERT INTO schema_state VALUES (%s, %s)", [__version__, _digest()])


def _checksum(patterns: Iterable[str]) -> str:
    paths = [path for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


@cache
def _digest() -> str:
    return _checksum(SOURCES)


def _is_current(connection: Connection) -> bool:
    if not scalar(connection, "SELECT to_regclass('firesift.schema_state')"):
        return False
    revision = scalar(connection, "SELECT version_num FROM firesift.alembic_version")
    version, digest = connection.execute("SELECT version, digest FROM firesift.schema_state").fetchone() or ("0", "")
    if revision not in REVISIONS or Version(version) > Version(__version__):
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
    if Version(postgis) < OLDEST_POSTGIS:
        raise FiresiftError(f"The database has PostGIS {postgis}. Use version {OLDEST_POSTGIS} or later.")
