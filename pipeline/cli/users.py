import sys

import click

from firesift.pipeline.cli import options


@click.group()
@options.database
def users() -> None:
    """Who may sign in to the web app.

    \b
    firesift users add sam --name "Sam Reyes" --role reviewer
    """


def _password() -> str:
    return options.secret("Password", confirm=True)


@users.command()
@click.argument("login")
@click.option("--name", help="Their real name, which their verdicts carry. Default: the login.")
@click.option("--role", type=click.Choice(["viewer", "reviewer"]), default="viewer", show_default=True)
@options.database
def add(login: str, name: str | None, role: str) -> None:
    """Add a user. The password is asked for, or read from standard input."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.web import users as job

    with connect(options.ready_url()) as connection:
        job.add(connection, job.plain_login(login), name or login, role, _password())
    click.echo(f"Added {job.plain_login(login)}, as a {role}.")


@users.command("list")
@options.database
def list_users() -> None:
    """Each user's login, name and role."""
    from firesift.pipeline.cli.printing import print_result

    print_result(options.ready_url(), "SELECT login, name, role FROM app_users ORDER BY login", sys.stdout)


@users.command()
@click.argument("login")
@options.database
def password(login: str) -> None:
    """Set a new password, which signs the user out everywhere."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.web import users as job

    with connect(options.ready_url()) as connection:
        job.set_password(connection, job.plain_login(login), _password())
    click.echo("Changed.")


@users.command()
@click.argument("login")
@options.database
def remove(login: str) -> None:
    """Remove a user, at once. Their verdicts stay."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.web import users as job

    with connect(options.ready_url()) as connection:
        job.remove(connection, job.plain_login(login))
    click.echo("Removed.")
