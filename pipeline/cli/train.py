from typing import Any

import click

from firesift.pipeline.cli import options, wording


@click.command()
@options.training
@options.database
def train(model_kind: str, **settings: Any) -> None:
    """Fit a classifier and a size forecast, validate them on held-out 5-degree blocks, and make them active.

    \b
    firesift train --until 2023-12-31
    """
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.sources import tiles
    from firesift.pipeline.sources.job import downloads
    from firesift.pipeline.training import job

    with connect(url := options.ready_url()) as connection:
        for layer, count in tiles.partly_loaded(connection, downloads()).items():
            options.progress(f"{count} tiles of {layer} are missing. Get them with firesift fetch --only rasters.")
    click.echo(wording.trained(job.train(url, model_kind, progress=options.progress, **settings)))
