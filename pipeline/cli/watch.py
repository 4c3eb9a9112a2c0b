import click

from firesift.pipeline.cli import options


@click.command()
@click.option("--once", is_flag=True, help="One round, for cron. The exit code is 1 if any part failed.")
@click.option("--every", "minutes", type=click.FloatRange(1, 1440), default=15, show_default=True, help="Minutes.")
@click.option("--webhook", envvar="FIRESIFT_WEBHOOK", show_envvar=True, help="Post each new urgent cluster here.")
@options.database
def watch(once: bool, minutes: float, webhook: str | None) -> None:
    """Fetch the feeds and the current fires, score and cluster, again and again.

    \b
    firesift watch --every 10
    """
    from firesift.pipeline.scoring import watch as job

    if webhook and not webhook.startswith(("http://", "https://")):
        raise click.UsageError("--webhook must be an http or https address.")
    if not once:
        job.keep_watch(options.ready_url, minutes, webhook, options.progress)
    elif failures := job.one_round(options.ready_url(), webhook, options.progress):
        raise click.ClickException(" ".join(failures))
