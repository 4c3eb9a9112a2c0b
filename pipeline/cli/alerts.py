import sys
from typing import Any

import click

from firesift.pipeline.cli import options

ID = click.IntRange(1, 2**62)


@click.group()
@options.database
def alerts() -> None:
    """Who is told of what, and where. firesift watch, or serve --watch, sends the alerts.

    \b
    firesift alerts add ntfy://my-secret-topic --state Idaho --level high
    firesift alerts test
    """


@alerts.command()
@click.argument("address", required=False)
@click.option(
    "--level",
    type=click.Choice(["review", "high", "fast"], case_sensitive=False),
    default="high",
    show_default=True,
    help="review: all that enters the queue. high: likely wildfires. fast: only those that grow fast or break out.",
)
@click.option("--name", help="What to call it in lists, which never show the address.")
@options.area
@options.database
def add(address: str | None, level: str, name: str | None, **places: Any) -> None:
    """Subscribe an address: Slack, Teams, Discord, ntfy, e-mail, SMS or any other that Apprise knows.

    Leave it out to type it unseen, or to pipe it in.
    """
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.review import subscriptions
    from firesift.pipeline.review.area import Area

    address = (address or options.secret("Address")).strip()
    with connect(options.ready_url()) as connection:
        added = subscriptions.add(connection, address, Area(**places), level, name)
    click.echo(f"Added subscription {added}. Try it with: firesift alerts test {added}")


@alerts.command("list")
@options.database
def list_subscriptions() -> None:
    """Each subscription, with how many alerts were sent and how many wait."""
    from firesift.pipeline.cli.printing import print_result
    from firesift.pipeline.review.subscriptions import LISTING

    print_result(options.ready_url(), LISTING, sys.stdout)


@alerts.command()
@click.argument("subscription_id", metavar="ID", type=ID)
@options.database
def remove(subscription_id: int) -> None:
    """End a subscription, and forget its address."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.review import subscriptions

    with connect(options.ready_url()) as connection:
        subscriptions.remove(connection, subscription_id)
    click.echo(f"Removed subscription {subscription_id}.")


@alerts.command()
@click.argument("ids", metavar="[ID]...", type=ID, nargs=-1)
@options.public_url
@options.database
def test(ids: tuple[int, ...], public_url: str | None) -> None:
    """Send a test message to these subscriptions, or to all."""
    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.errors import FiresiftError
    from firesift.pipeline.review import subscriptions

    failures = []
    with connect(options.ready_url()) as connection:
        if not (chosen := ids or subscriptions.in_force(connection)):
            raise FiresiftError("There are no subscriptions. Add one with: firesift alerts add")
        for subscription_id in chosen:
            try:
                subscriptions.test(connection, subscription_id, public_url)
                click.echo(f"Sent to subscription {subscription_id}.")
            except FiresiftError as error:
                failures.append(f"Subscription {subscription_id}: {error}")
    if failures:
        raise FiresiftError(" ".join(failures))
