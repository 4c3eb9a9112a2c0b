"""The firesift command."""

import re
import sys
from typing import Any

import click

from firesift.pipeline import __version__
from firesift.pipeline.cli import (
    db,
    demo,
    fetch,
    load,
    options,
    queue,
    report,
    review,
    run,
    score,
    severity,
    sql,
    study,
    train,
    watch,
)
from firesift.pipeline.errors import FiresiftError


class Root(click.Group):
    """Turns whatever the user can fix into one line and a non-zero exit."""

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
    firesift demo
    firesift run my-data/
    firesift sql "SELECT tier, count(*) FROM scored_detections GROUP BY tier"
    """


for module in (demo, run, load, fetch, train, score, study, severity, queue, review, watch, report, sql, db):
    main.add_command(getattr(module, module.__name__.rpartition(".")[2]))
