"""Back up and restore, with PostgreSQL's own programs."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from firesift.pipeline.database import binaries, schema
from firesift.pipeline.database.connection import (
    Connection,
    connect,
    create_database,
    drop_database,
    parts_of,
    scalar,
    take_session_lock,
    with_database,
)
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.output import replacing

# What every database with PostGIS has already.
ALREADY_THERE = re.compile(r" (EXTENSION -|COMMENT - EXTENSION|SCHEMA -? ?public |TABLE DATA \S+ spatial_ref_sys )")
# All else follows from these.
SOURCES = ["detections", "perimeters", "incidents", "ecoregions", "states", "rasters", "scenes", "runs", "verdicts"]
SOURCES += ["weather_values", "drought_values", "place_versions", "app_users", "subscriptions"]
USERS_OBJECTS = """SELECT EXISTS (
    SELECT FROM pg_depend AS d JOIN pg_class AS ours ON ours.oid = d.refobjid,
        pg_identify_object(d.classid, d.objid, 0) AS theirs
    WHERE d.refclassid = 'pg_class'::regclass AND d.deptype = 'n' AND ours.relnamespace = 'firesift'::regnamespace
        AND theirs.identity NOT LIKE '%firesift.%'
)"""


@dataclass(frozen=True)
class Restored:
    detections: int
    verdicts: int
    set_aside_as: str | None


def backup(url: str, file: Path | None, is_embedded: bool) -> Path:
    """The embedded database goes whole, with the user's own tables and views. Another server may hold others' data."""
    file = file or Path(f"firesift-{datetime.now(UTC):%Y%m%d-%H%M%S}.dump")
    with connect(url) as connection, replacing(file, 0o600) as draft:
        only = [] if is_embedded else ["--schema=firesift"]
        _run(connection, "pg_dump", "--format=custom", "--compress=1", f"--file={draft.absolute()}", *only, url=url)
    return file


def restore(url: str, file: Path, replace: bool) -> Restored:
    with connect(url) as connection:
        is_empty, name = _is_empty(connection), connection.info.dbname
    if not (is_empty or replace):
        raise FiresiftError(
            "The database already holds data. Restore into a new FIRESIFT_HOME or an empty database, or add --replace."
        )
    if not replace:
        _restore_into(url, file)
    aside = _swap_in(url, name, file) if replace else None
    with connect(url) as connection:
        ((detections, verdicts),) = connection.execute(
            "SELECT (SELECT count(*) FROM detections), count(*) FROM verdicts"
        )
    return Restored(detections, verdicts, aside)


def _is_empty(connection: Connection) -> bool:
    stored = [f"SELECT FROM {table}" for table in SOURCES] + ["SELECT FROM cost_matrices WHERE matrix <> 'paper'"]
    return not any(
        scalar(connection, query) for query in (f"SELECT EXISTS ({' UNION ALL '.join(stored)})", USERS_OBJECTS)
    )


def _restore_into(url: str, file: Path) -> None:
    with connect(url) as connection, TemporaryDirectory() as folder:
        contents = _run(connection, "pg_restore", "--list", str(file.absolute())).splitlines()
        if not any(" TABLE DATA firesift schema_state " in line for line in contents):
            raise FiresiftError(f"{file} is not a backup of firesift. Give a file that firesift db backup wrote.")
        chosen = Path(folder, "contents")
        chosen.write_text("\n".join(line for line in contents if not ALREADY_THERE.search(line)), encoding="utf-8")
        # No other command may make the empty schema again before the backup's is in.
        take_session_lock(connection, "schema", "an upgrade or another restore")
        with connection.transaction():
            connection.execute(f"LOCK {', '.join(SOURCES)}")
            if not _is_empty(connection):
                raise FiresiftError("Something was loaded meanwhile. Stop other commands, and restore again.")
            connection.execute("DROP SCHEMA firesift CASCADE")
        options = ["--single-transaction", "--no-owner", "--no-privileges", f"--use-list={chosen}"]
        _run(connection, "pg_restore", *options, str(file.absolute()), url=url)
        connection.execute("SET default_statistics_target = 10; ANALYZE")
        # A dump's privileges are left behind. Installing the definitions again gives them anew.
        connection.execute("UPDATE firesift.schema_state SET digest = ''")
    schema.ensure_current(url)


def _swap_in(url: str, name: str, file: Path) -> str:
    """Restore beside the database, and exchange their names. Returns the old one's."""
    staging, aside = f"{name}_restoring", f"{name}_until_{datetime.now(UTC):%Y%m%d_%H%M%S}"
    with connect(with_database(url, "postgres")) as admin:
        take_session_lock(admin, "restore", "another restore")
        drop_database(admin, staging)
        create_database(admin, staging)
        try:
            schema.ensure_current(with_database(url, staging))
            _restore_into(with_database(url, staging), file)
            with admin.transaction():
                admin.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [name])
                for old, new in ((name, aside), (staging, name)):
                    admin.execute(sql.SQL("ALTER DATABASE {} RENAME TO {}").format(*map(sql.Identifier, (old, new))))
        finally:
            with suppress(psycopg.Error):
                drop_database(admin, staging)
    return aside


def _run(connection: Connection, program: str, *arguments: str, url: str | None = None) -> str:
    """The password goes by the environment, where other users cannot see it."""
    info = connection.info
    # Not the connection's own settings: they include some that an older pg_dump does not know.
    address = [f"--dbname={make_conninfo('', **parts_of(url) | {'password': None})}"] if url else []
    command = [binaries.client(program, info.server_version // 10000), "--no-password", *address, *arguments]
    done = subprocess.run(command, env=os.environ | {"PGPASSWORD": info.password}, capture_output=True, text=True)
    if done.returncode:
        cause = next(iter(done.stderr.splitlines()), f"{program} was stopped")
        raise FiresiftError(f"{cause[:300]}. Nothing was changed.")
    return done.stdout
