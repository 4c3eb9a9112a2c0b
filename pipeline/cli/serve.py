import os
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

import click
from click.core import ParameterSource

from firesift.pipeline.cli import options


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--watch", "watches", is_flag=True, help="Also fetch, score and alert, as firesift watch does.")
@options.watching
@options.database
def serve(port: int, host: str, watches: bool, minutes: float, webhook: str | None, public_url: str | None) -> None:
    """The live map and its API. It prints a link with a token, which $FIRESIFT_TOKEN can set.

    With --demo it plays a simulated day.

    \b
    firesift serve --watch
    firesift serve --demo
    """
    from firesift.pipeline.database.ready import ready
    from firesift.pipeline.web import server

    is_demo = bool(options.chosen("demo"))
    if is_demo and watches:
        raise click.UsageError("--watch would mix real data into the demo. Give one or the other.")
    if not watches and click.get_current_context().get_parameter_source("webhook") == ParameterSource.COMMANDLINE:
        raise click.UsageError("--webhook goes with --watch.")
    listener, site = server.listen(host, port, public_url, os.environ.get("FIRESIFT_TOKEN", "").strip())
    ready_url, address = partial(ready, options.given_url(), is_demo), server.address_of(site)
    companion = None
    if watches:
        companion = partial(_watch, ready_url, minutes, webhook, address)
    elif is_demo:
        companion = partial(_play, ready_url)

    def on_ready() -> None:
        click.echo(f"{address}/#token={quote(site.token, safe='')}")
        options.progress("Open that link, and keep it to yourself: it signs in as a reviewer. Ctrl-C stops the app.")

    with listener:
        server.serve(listener, site, ready_url, on_ready, options.progress, companion)


def _watch(ready_url: Callable[[], str], minutes: float, webhook: str | None, address: str) -> None:
    from firesift.pipeline.scoring.watch import Watch

    Watch(ready_url, webhook, options.progress, options.progress_of_load, app_address=address).keep_up(minutes)


def _play(ready_url: Callable[[], str]) -> None:
    from firesift.pipeline.demo.player import play

    play(ready_url(), options.progress)
