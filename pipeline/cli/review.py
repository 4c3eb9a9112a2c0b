import getpass

import click

from firesift.pipeline.cli import options

REASONS = ["industrial", "agricultural", "prescribed", "artefact", "already known", "duplicate"]


@click.command()
@click.argument("cluster_id", type=click.IntRange(1, 2**62))
@click.argument("verdict", type=click.Choice(["confirm", "dismiss"]))
@click.option("--reason", type=click.Choice(REASONS, case_sensitive=False), help="Why it is dismissed.")
@click.option("--note", help="Anything that the next shift should know.")
@click.option("--by", "reviewer", default=getpass.getuser, help="Your name. Default: your login.")
@options.database
def review(cluster_id: int, verdict: str, reason: str | None, note: str | None, reviewer: str) -> None:
    """Record a verdict on a cluster. To change one, give another.

    \b
    firesift review 8123 dismiss --reason industrial --note "Refinery flare"
    """
    from firesift.pipeline.database.connection import connect, scalar

    if (verdict == "dismiss") != bool(reason):
        raise click.UsageError("dismiss needs a --reason, and confirm takes none.")
    with connect(options.ready_url()) as connection:
        verdict_id = scalar(
            connection, "SELECT review(%s, %s, %s, %s, %s)", cluster_id, verdict, reason, note, reviewer
        )
        judged = scalar(connection, "SELECT cluster_id FROM verdicts WHERE verdict_id = %s", verdict_id)
    merged = "" if judged == cluster_id else f", into which {cluster_id} has merged"
    click.echo(f"Recorded: {verdict} cluster {judged}{merged}.")
