import re
from pathlib import Path

import click

from firesift.pipeline.cli import options


@click.group()
def db() -> None:
    """Start, stop, upgrade, check, describe, back up or restore the database."""


@db.command()
@options.database
def start() -> None:
    """Install and start the embedded database. Every other command does this when it must."""
    options.ready_url()
    options.progress("The database is ready.")


@db.command()
@options.database
def stop() -> None:
    """Stop the embedded database. Its data stays."""
    from firesift.pipeline.database.embedded import Server
    from firesift.pipeline.home import default_home

    if options.given_url():
        raise click.ClickException("firesift stops only its embedded database. Unset FIRESIFT_DATABASE_URL first.")
    options.progress("Stopped." if Server(default_home()).stop() else "The database was not running.")


@db.command()
@click.option(
    "--role",
    type=click.Choice(["reader", "reviewer", "app"]),
    help="An account that can only read, or read and add verdicts, or do so for serve. It is created on first use.",
)
@click.option("--name", "person", help="With --role: an account for this person alone, to sign verdicts with.")
@options.database
def url(role: str | None, person: str | None) -> None:
    """Print the address, password included, for psql, QGIS or a BI tool.

    \b
    psql "$(firesift db url --role reader)"
    """
    from firesift.pipeline.database.roles import PERSON_LETTERS, role_url

    if person is not None and not (role and re.fullmatch(f"[A-Za-z0-9_.-]{{1,{PERSON_LETTERS}}}", person)):
        raise click.UsageError(f"--name goes with --role, and takes up to {PERSON_LETTERS} plain letters or digits.")
    click.echo(role_url(options.ready_url(), role, person and person.lower()) if role else options.ready_url())


@db.command()
@options.database
def check() -> None:
    """Tell a quiet day from a dead feed. The exit code is 1 if the queue cannot be relied on."""
    from firesift.pipeline.database.connection import connect

    with connect(options.ready_url()) as connection:
        query = "SELECT satellite, health, newest_detection_at, failure, gap_from, gap_days FROM freshness ORDER BY 1"
        for satellite, health, newest, failure, gap_from, gap_days in connection.execute(query):
            facts = [
                f"newest detection {newest:%Y-%m-%d %H:%M} UTC" if newest else "no detections",
                gap_days and f"longest gap {gap_days} days from {gap_from}",
                failure,
            ]
            click.echo(f"{satellite}: {health} ({'; '.join(filter(None, facts))})")
        problems = connection.execute("SELECT problem, remedy FROM problems").fetchall()
    if problems:
        raise click.ClickException(" ".join(map(" ".join, problems)))


@db.command()
@options.database
def upgrade() -> None:
    """Bring tables, views and functions up to this version. Every other command does this when it must."""
    options.ready_url()
    options.progress("The database is up to date.")


@db.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, writable=True, path_type=Path))
@options.database
def backup(file: Path | None) -> None:
    """Write everything in the database to one file, while it stays in use. Default: a dated name in this folder.

    \b
    firesift db backup nightly.dump
    """
    from firesift.pipeline.database import backup as job

    click.echo(job.backup(options.ready_url(), file, options.is_embedded()))


@db.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set the embedded database's present data aside, if it has any.")
@options.database
def restore(file: Path, replace: bool) -> None:
    """Bring back a backup, whole or not at all.

    \b
    firesift db restore nightly.dump
    """
    from firesift.pipeline.database import backup as job

    if replace and not options.is_embedded():
        raise click.UsageError("--replace is for the embedded database. On your own server, name an empty database.")
    done = job.restore(options.ready_url(), file, replace)
    click.echo(f"Restored {done.detections:,} detections and {done.verdicts:,} verdicts.")
    if done.set_aside_as:
        click.echo(f"What was there is now the database {done.set_aside_as}: drop it when you are sure.")


@db.command()
@options.database
def describe() -> None:
    """Print every public relation and column with its comment, as Markdown."""
    from firesift.pipeline.database.reference import reference

    click.echo(reference(options.ready_url()), nl=False)
