from datetime import UTC, datetime, timedelta
from typing import Any

import click

from firesift.pipeline.cli import options, wording


@click.command()
@click.argument("paths", nargs=-1, required=True)
@options.reading
@click.option(
    "--year",
    type=click.IntRange(1900, 2200),
    help="The year of fires whose records give none, or that a land-cover or fuel map shows.",
)
@click.option(
    "--covers",
    type=options.DAY,
    nargs=2,
    metavar="FIRST LAST",
    help="The days for which the files are complete. Default: inferred for perimeters, and none for detections.",
)
@options.box(
    "--covers-box",
    "With --covers: the degrees within which they are complete. Default for perimeters: the whole country. "
    "Detections of an earlier processing stage that a file leaves out there are removed.",
)
@options.database
def load(
    paths: tuple[str, ...],
    covers: tuple[datetime, datetime] | None,
    covers_box: tuple[float, float, float, float] | None,
    **hints: Any,
) -> None:
    """Load hot pixels, GOES scans, fire records, weather, places, rasters, scenes and costs, from files or folders.

    Each file is loaded whole or not at all, and loading it again changes nothing.

    \b
    firesift load viirs_2024.csv perimeters_2024.geojson land_cover.tif
    firesift load park_fire.zip --covers 2024-07-01 2024-09-30 --covers-box -122.5 39.5 -121 40.6
    """
    from firesift.pipeline.load import job

    coverage = None
    if covers_box and not covers:
        raise click.UsageError("--covers-box needs --covers.")
    if covers:
        first, last = (day.replace(tzinfo=UTC) for day in covers)
        if last < first:
            raise click.UsageError("--covers takes the first day, then the last.")
        coverage = job.Coverage(first, last + timedelta(days=1), covers_box)
    url = options.ready_url()
    loaded = job.load(url, paths, job.Hints(**hints), coverage, lambda each: click.echo(wording.loaded(each)))
    if any(result.kind == "perimeters" for result in loaded):
        click.echo(wording.coverage(job.covered_periods(url)))
