import click

from firesift.pipeline.cli import options


@click.command()
@click.argument("targets", nargs=-1, required=True, metavar="FILE|FOLDER|LOAD_ID|FIRE_ID...")
@options.database
def unload(targets: tuple[str, ...]) -> None:
    """Take a load out again, as if it had never come, or remove one fire's records. Verdicts are kept.

    \b
    firesift unload wrong_perimeters.geojson
    firesift unload 2025-NVX-000125
    """
    from firesift.pipeline.load import unload as job

    url = options.ready_url()
    done = job.unload(url, list(targets))
    for source in done.sources:
        click.echo(f"Unloaded {source}")
    click.echo(f"Removed {done.detections:,} detections and {done.records:,} fire records that no other load lists.")
    if done.needs_score:
        from firesift.pipeline.scoring.job import Scorer

        Scorer(options.progress).score(url)
