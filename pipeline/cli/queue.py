import io
import json
import sys
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options, wording
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review.brief import BRIEF

FORMS = ["table", "csv", "geojson", "html"]


@click.command()
@options.tiers
@options.area_and_moment
@options.everything
@click.option("--format", "form", type=click.Choice(FORMS), help="Default: by the file's ending, or table or CSV.")
@options.output(None)
@options.database
def queue(form: str | None, output: Path | None, **filters: Any) -> None:
    """List the clusters that need an analyst, most urgent first.

    \b
    firesift queue --state ID --tier high
    firesift queue --near "Paradise, CA" --radius 20mi -o queue.kml
    firesift queue --as-of 2024-07-25T21:00 -o queue.html
    """
    from firesift.pipeline.cli.printing import print_result
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.output import save
    from firesift.pipeline.review import queue as job

    form = _form(form, output)
    url, selection, text = options.ready_url(), job.Selection(**filters), io.StringIO()
    with connect(url) as connection:
        standing = job.standing(connection, selection)
        heading = wording.standing(standing)
        if output and form is None:
            from firesift.pipeline.export import files, layers

            files.write(connection, layers.queue(selection), output)
        elif form == "html":
            from firesift.pipeline.web.snapshot import snapshot

            text.write(snapshot(connection, selection))
        elif form == "geojson":
            print(json.dumps({"type": "FeatureCollection", "features": job.features(connection, selection)}), file=text)
        else:
            described = connection.execute(f"{selection.query()} LIMIT 0").description or []
            columns = BRIEF if form == "table" else ", ".join(each.name for each in described if each.name != "geom")
            print_result(url, f"SELECT {columns} FROM ({selection.query()}) AS q", text, as_table=form == "table")
    options.progress(heading)
    if not output:
        click.echo(text.getvalue(), nl=False)
    elif form:
        save(output, text.getvalue())


def _form(asked: str | None, output: Path | None) -> str | None:
    """None for a file that export writes."""
    if not output:
        return asked or ("table" if sys.stdout.isatty() else "csv")
    from firesift.pipeline.export.formats import FORMATS

    ending, endings = output.suffix.lower(), [*FORMATS, ".html"]
    if ending not in endings:
        # A device, such as /dev/stdout, has no ending.
        if ending and not asked:
            raise FiresiftError(f"{output}: end it in one of {', '.join(endings)}, or name a format with --format.")
        return asked or "csv"
    if asked and ending != f".{asked}":
        raise FiresiftError(f"{output}: its ending is not that of --format {asked}. Change one, or leave out --format.")
    return "html" if ending == ".html" else None
