import sys
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options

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
    from firesift.pipeline.review import queue as job

    ending = output.suffix.lower().lstrip(".") if output else ""
    form = form or (ending if ending in FORMS else "table" if sys.stdout.isatty() and not output else "csv")
    text, heading = job.queue(options.ready_url(), job.Selection(**filters), form)
    options.progress(heading)
    if output:
        from firesift.pipeline.output import save

        save(output, text)
    else:
        click.echo(text, nl=False)
