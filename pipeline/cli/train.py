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
    from firesift.pipeline.training import job

    click.echo(wording.trained(job.train(options.ready_url(), model_kind, progress=options.progress, **settings)))
