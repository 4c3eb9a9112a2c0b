"""The firesift command."""

import atexit
import gc
import re
import sys
from importlib import import_module
from typing import Any

import click

from firesift.pipeline import __version__
from firesift.pipeline.cli import options
from firesift.pipeline.errors import FiresiftError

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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (FiresiftError, OSError) as error:
            # It may quote a file, which must not steer the terminal.
            raise click.ClickException(re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", str(error)).strip()) from error
        except Exception as error:
            psycopg = sys.modules.get("psycopg")
            # SQLAlchemy wraps the driver's errors during a migration.
            cause = getattr(error, "orig", error)
            if not (psycopg and isinstance(cause, psycopg.Error)):
                raise
            said = cause.diag.message_primary or " ".join(str(cause).split())
            remedy = "That step changed nothing; put it right and run the command again."
            raise click.ClickException(f"The database says: {said}. {remedy}") from error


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
