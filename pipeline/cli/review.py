import getpass

import click

from firesift.pipeline.cli import options


@click.command()
@click.argument("cluster_id", type=click.IntRange(1, 2**62))
@click.argument("verdict", type=click.Choice(["confirm", "dismiss", "undo"]))
@click.option("--reason", help="Why it is dismissed, such as industrial. Leave it out to see them all.")
@click.option("--note", help="Anything that the next shift should know.")
@click.option("--by", "reviewer", default=getpass.getuser, help="Your name. Default: your login.")
@options.database
def review(cluster_id: int, verdict: str, reason: str | None, note: str | None, reviewer: str) -> None:
    """Record a verdict on a cluster. To change one, give another. undo leaves the cluster with none.

    \b
    firesift review 8123 dismiss --reason industrial --note "Refinery flare"
    """
    from firesift.pipeline.database.connection import connect, scalar

    reason = reason and reason.lower()
    with connect(options.ready_url()) as connection:
        reasons = scalar(connection, "SELECT array_agg(reason ORDER BY reason) FROM dismissal_reasons")
        if reason not in (reasons if verdict == "dismiss" else [None]):
            raise click.UsageError(f"dismiss, and nothing else, needs a --reason: {', '.join(reasons)}.")
        verdict_id = scalar(
            connection, "SELECT review(%s, %s, %s, %s, %s)", cluster_id, verdict, reason, note, reviewer
        )
        ((judged, signed),) = connection.execute(
            "SELECT cluster_id, reviewer FROM verdicts WHERE verdict_id = %s", [verdict_id]
        )
    merged = "" if judged == cluster_id else f", into which {cluster_id} has merged"
    click.echo(f"Recorded: {verdict} cluster {judged}{merged}, by {signed}.")
