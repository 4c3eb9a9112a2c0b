import click

from firesift.pipeline.cli import options


@click.command()
@options.database
def score() -> None:
    """Bring features, scores, clusters and forecasts up to date with what is loaded.

    \b
    firesift load todays_feed.csv && firesift score
    """
    from firesift.pipeline.scoring import job

    click.echo(f"Scored {job.score(options.ready_url(), options.progress):,} detections that had no current score.")
