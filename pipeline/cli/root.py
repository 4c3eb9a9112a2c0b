"""The firesift command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from firesift.pipeline import __version__
from firesift.pipeline.cli import options
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.output import printable
from firesift.pipeline.system import remedy_for

# Each is the function of that name in the module of that name.
COMMANDS = [
    "alerts",
    "classify",
    "db",
    "demo",
    "export",
    "fetch",
    "load",
    "model",
    "queue",
    "report",
    "review",
    "run",
    "score",
    "serve",
    "severity",
    "show",
    "sql",
    "study",
    "train",
    "unload",
    "users",
    "watch",
]


class Root(click.Group):
    """Imports a command when it is asked for, and turns whatever the user can fix into one line and a non-zero exit."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__package__}.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A terminal shows what it can. A pipe or file gets UTF-8, so that no letter is lost.
            sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            if not isinstance(error, FiresiftError) and (remedy := remedy_for(error)):
                raise click.ClickException(remedy) from error
            if isinstance(error, FiresiftError | OSError | UnicodeError):
                raise click.ClickException(" ".join(printable(str(error)).split())) from error
            psycopg = sys.modules.get("psycopg")
            # SQLAlchemy wraps the driver's errors during a migration.
            cause = getattr(error, "orig", error)
            if not (psycopg and isinstance(cause, psycopg.Error)):
                raise
            said = cause.diag.message_primary or " ".join(str(cause).split())
            remedy = "That step changed nothing; put it right and run the command again."
            raise click.ClickException(f"The database says: {printable(said)}. {remedy}") from error


@click.group(cls=Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="firesift")
@options.database
def main() -> None:
    """Sift NASA FIRMS hot pixels for new wildfires. It supports a decision; it never confirms a fire.

    \b
    firesift classify firms_7_days.csv -o scored.csv
    firesift serve --demo
    firesift run my-data/
    firesift sql "SELECT tier, count(*) FROM scored_detections GROUP BY tier"
    """
    # The libraries' millions of objects live to the end, and sweeping them would take a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
