import click

from firesift.pipeline.commands import options


@click.group()
def db() -> None:
    """Start, stop, upgrade or find the database."""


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
    from firesift.pipeline.database.embedded import Server, default_home

    if options.given_url():
        raise click.ClickException("firesift stops only its embedded database. Unset FIRESIFT_DATABASE_URL first.")
    options.progress("Stopped." if Server(default_home()).stop() else "The database was not running.")


@db.command()
@options.database
def url() -> None:
    """Print the address, password included, for psql, QGIS or a BI tool.

    \b
    psql "$(firesift db url)"
    """
    click.echo(options.ready_url())


@db.command()
@options.database
def upgrade() -> None:
    """Bring tables, views and functions up to this version. Every other command does this when it must."""
    options.ready_url()
    options.progress("The database is up to date.")
