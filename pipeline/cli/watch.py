import click

from firesift.pipeline.cli import options


@click.command()
@click.option("--once", is_flag=True, help="One round, for cron. The exit code is 1 if any part failed.")
@options.watching
@options.database
def watch(once: bool, minutes: float, webhook: str | None, public_url: str | None) -> None:
    """Take each GOES scan, VIIRS pass, fire record and forecast as it appears; score, cluster and announce.

    With a FIRMS key in $FIRMS_MAP_KEY, VIIRS passes come minutes old, and not hours.

    \b
    firesift watch --every 10
    """
    from firesift.pipeline.scoring.watch import Watch

    job = Watch(options.ready_url, webhook, options.progress, options.progress_of_load, app_address=public_url)
    if not once:
        job.keep_up(minutes)
    elif failures := job.one_round():
        raise click.ClickException(" ".join(failures))
