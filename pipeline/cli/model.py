import sys
from pathlib import Path

import click

from firesift.pipeline.cli import options

LISTED = """SELECT model_id::text AS model, is_active AND NOT {is_due} AS is_active, origin, kind, sensors,
        has_forecast, learnt_until, stored_at
    FROM (SELECT * FROM model_list ORDER BY model_id) AS stored
    UNION ALL
    SELECT 'shipped', {is_due}, 'shipped', 'context', 'VIIRS, GOES', true, {until}, NULL WHERE NOT {is_stored}"""


@click.group()
def model() -> None:
    """The shipped model and your own: see them, choose one, or take one to another database.

    \b
    firesift model list
    firesift model export -o my-model.zip
    """


@model.command("list")
@options.database
def list_() -> None:
    """Every model, and which of them is active."""
    from psycopg import sql

    from firesift.models.bundle import archive
    from firesift.pipeline.cli.printing import print_result
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.training import registry

    with connect(url := options.ready_url()) as connection:
        query = sql.SQL(LISTED).format(
            is_due=registry.is_shipped_due(connection),
            is_stored=bool(registry.shipped_id(connection)),
            until=archive.shipped().viirs["settings"]["trained_until"][: len("2026-01-01")],
        )
    print_result(url, query.as_string(), sys.stdout)


@model.command()
@click.argument("name", metavar="[MODEL]", required=False)
@options.database
def show(name: str | None) -> None:
    """A model's card: what it learnt from, how it scored and where it is weak. By default, the active one's."""
    from firesift.models.bundle import card
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.training import registry

    with connect(options.ready_url()) as connection:
        click.echo("\n".join(card.lines(registry.read(connection, name).card)))


@model.command()
@click.argument("name", metavar="MODEL")
@options.database
def use(name: str) -> None:
    """Make a model and its forecast active. MODEL is a number from the list, or 'shipped'."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.training import registry

    with connect(options.ready_url()) as connection, connection.transaction():
        model_id = registry.use(connection, name)
    click.echo(_now_active(model_id))


@model.command()
@click.argument("name", metavar="[MODEL]", required=False)
@options.output(None, required=True)
@options.database
def export(name: str | None, output: Path) -> None:
    """Write a model to one zip file. By default, the active one."""
    from firesift.models.bundle import archive
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.output import replacing
    from firesift.pipeline.training import registry

    with connect(options.ready_url()) as connection:
        bundle = registry.read(connection, name)
    with replacing(output) as draft:
        archive.write(bundle, draft)
    click.echo(f"Wrote {output}, with the parts {', '.join(bundle.parts())}.", err=True)


@model.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--use", "is_wanted", is_flag=True, help="Also make it active.")
@options.database
def import_(file: Path, is_wanted: bool) -> None:
    """Check and store a model that firesift model export wrote."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.training import registry

    with connect(options.ready_url()) as connection, connection.transaction():
        model_id = registry.add_file(connection, file)
        if is_wanted:
            registry.use(connection, model_id)
    next_step = _now_active(model_id) if is_wanted else f"To score with it: firesift model use {model_id}"
    click.echo(f"{file} is model {model_id}. {next_step}")


@model.command()
@options.database
def recalibrate() -> None:
    """Fit the active model's probabilities to your labels and verdicts. Three wildfires are enough."""
    from firesift.pipeline.training import recalibration

    done = recalibration.recalibrate(options.ready_url())
    click.echo(
        f"On {done.detections:,} labelled detections, the Brier score (lower is better) is "
        f"{done.correction.before:.4f} as it was, and {done.correction.after:.4f} recalibrated, on held-out fires."
    )
    click.echo(_now_active(done.model_id) if done.model_id else "That is no better, so nothing was changed.")


def _now_active(model_id: int) -> str:
    return f"Model {model_id} is active. Run firesift score to bring the scores up to date."
