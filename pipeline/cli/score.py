import click

from firesift.pipeline.cli import options


@click.command()
@options.database
def score() -> None:
    """Bring features, scores, clusters and forecasts up to date with what is loaded.

    \b
    firesift load todays_feed.csv && firesift score
    """
    from firesift.pipeline.scoring.job import Scorer

    scored = Scorer(options.progress).score(options.ready_url())
    click.echo(f"Scored {scored:,} pixels that had no current score.")
