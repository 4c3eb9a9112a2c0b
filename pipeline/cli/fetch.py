import click

from firesift.pipeline.cli import options

PARTS = ["regions", "fires", "history", "current", "feeds", "real-time", "scans", "rasters", "places", "weather"]


@click.command()
@click.option("--year", type=options.YEAR, help="This year and the one before it. Default: up to today.")
@click.option("--only", type=click.Choice(PARTS), multiple=True, help="May be repeated.")
@click.option("--history-layer", is_flag=True, help="Take perimeters from NIFC's History layer, as the paper did.")
@options.database
def fetch(year: int | None, only: tuple[str, ...], history_layer: bool) -> None:
    """Download detections, fire records, regions, rasters, places and weather, and load them.

    With a FIRMS key in $FIRMS_MAP_KEY, it also fills the months between the last yearly file and this week.

    \b
    firesift fetch --year 2025
    firesift fetch --only feeds
    """
    from firesift.pipeline.sources import job

    if failures := job.fetch(
        options.ready_url(), year, only, history_layer, options.progress, options.progress_of_load
    ):
        raise click.ClickException(f"The rest is loaded, but run it again for: {' '.join(failures)}")
