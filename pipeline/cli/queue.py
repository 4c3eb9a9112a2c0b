import io
import json
import sys
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options, wording
from firesift.pipeline.review.brief import BRIEF

FORMS = ["table", "csv", "geojson", "html"]


@click.command()
@click.option("--tier", "tiers", type=click.Choice(["high", "review", "low"]), multiple=True, help="May be repeated.")
@options.area_and_moment
@click.option("--all", "everything", is_flag=True, help="Also low, known, confirmed and dismissed clusters.")
@click.option("--format", "form", type=click.Choice(FORMS), help="Default: by the file's ending, or table or CSV.")
@options.output(None)
@options.database
def queue(form: str | None, output: Path | None, **filters: Any) -> None:
    """List the clusters that need an analyst, most urgent first.

    \b
    firesift queue --state Idaho --tier high
    firesift queue --as-of 2024-07-25T21:00 -o queue.html
    """
    from firesift.pipeline.cli.printing import print_result
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.output import save
    from firesift.pipeline.review import queue as job

    ending = output.suffix.lower().lstrip(".") if output else ""
    form = form or (ending if ending in FORMS else "table" if sys.stdout.isatty() and not output else "csv")
    url, selection, text = options.ready_url(), job.Selection(**filters), io.StringIO()
    with connect(url) as connection:
        standing = job.standing(connection, selection)
        heading = wording.standing(standing)
        if form == "html":
            text.write(job.page(connection, selection, standing, heading))
        elif form == "geojson":
            print(json.dumps({"type": "FeatureCollection", "features": job.features(connection, selection)}), file=text)
        else:
            described = connection.execute(f"{selection.query()} LIMIT 0").description or []
            columns = BRIEF if form == "table" else ", ".join(each.name for each in described if each.name != "geom")
            print_result(url, f"SELECT {columns} FROM ({selection.query()}) AS q", text, as_table=form == "table")
    options.progress(heading)
    if output:
        save(output, text.getvalue())
    else:
        click.echo(text.getvalue(), nl=False)
