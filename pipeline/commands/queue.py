import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.commands import options

FORMS = ["table", "csv", "geojson", "html"]


def _moment(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text) if text else None
    except ValueError:
        raise click.BadParameter("write it like 2024-07-25T21:00, in UTC unless it names a zone.") from None
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


@click.command()
@click.option("--tier", "tiers", type=click.Choice(["high", "review", "low"]), multiple=True, help="May be repeated.")
@click.option("--state", "states", multiple=True, help="A state's name. May be repeated.")
@options.box("--box", "Only clusters within these degrees.")
@click.option("--all", "everything", is_flag=True, help="Also low, known, confirmed and dismissed clusters.")
@click.option("--as-of", metavar="TIME", callback=_moment, help="The list as it stood then.")
@click.option("--format", "form", type=click.Choice(FORMS), help="Default: by the file's ending, or table or CSV.")
@options.output(None)
@options.database
def queue(form: str | None, output: Path | None, **filters: Any) -> None:
    """List the clusters that need an analyst, most urgent first.

    \b
    firesift queue --state Idaho --tier high
    firesift queue --as-of 2024-07-25T21:00 -o queue.html
    """
    from firesift.pipeline import queue as job

    ending = output.suffix.lower().lstrip(".") if output else ""
    form = form or (ending if ending in FORMS else "table" if sys.stdout.isatty() and not output else "csv")
    text, heading = job.queue(options.ready_url(), job.Selection(**filters), form)
    options.progress(heading)
    if output:
        from firesift.pipeline.report.files import save

        save(output, text)
    else:
        click.echo(text, nl=False)
