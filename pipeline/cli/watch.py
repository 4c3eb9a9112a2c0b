import click

from firesift.pipeline.cli import options


@click.command()
@click.option("--once", is_flag=True, help="One round, for cron. The exit code is 1 if any part failed.")
@click.option(
    "--every",
    "minutes",
    type=click.FloatRange(1, 1440),
    default=15,
    show_default=True,
    help="Minutes between fetches of the feeds, the fire records, the weather and the tiles.",
)
@click.option("--webhook", envvar="FIRESIFT_WEBHOOK", show_envvar=True, help="Post each escalation here.")
@options.database
def watch(once: bool, minutes: float, webhook: str | None) -> None:
    """Take each GOES scan, VIIRS pass, fire record and forecast as it appears; score, cluster and announce.

    With a FIRMS key in $FIRMS_MAP_KEY, VIIRS passes come minutes old, and not hours.

    \b
    firesift watch --every 10
    """
    from firesift.pipeline.scoring.watch import Watch

    if webhook and not webhook.startswith(("http://", "https://")):
        raise click.UsageError("--webhook must be an http or https address.")
    job = Watch(options.ready_url, webhook, options.progress, options.progress_of_load)
    if not once:
        job.keep_up(minutes)
    elif failures := job.one_round():
        raise click.ClickException(" ".join(failures))
