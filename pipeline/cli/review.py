import getpass

import click

from firesift.pipeline.cli import options


@click.command()
@click.argument("cluster_id", type=click.IntRange(1, 2**62))
@click.argument("verdict", type=click.Choice(["confirm", "dismiss", "undo", "note"]))
@click.option("--reason", help="Why it is dismissed, such as industrial. Leave it out to see them all.")
@click.option("--note", help="Anything that the next shift should know.")
@click.option("--by", "reviewer", default=getpass.getuser, help="Your name. Default: your login.")
@options.database
def review(cluster_id: int, verdict: str, reason: str | None, note: str | None, reviewer: str) -> None:
    """Record a verdict on a cluster. To change one, give another. undo leaves the cluster with none.

    note records only what --note says.

    \b
    firesift review 8123 dismiss --reason industrial --note "Refinery flare"
    """
    from firesift.pipeline.database.connection import connect, scalar

    reason = reason and reason.lower()
    with connect(options.ready_url()) as connection:
        reasons = scalar(connection, "SELECT array_agg(reason ORDER BY reason) FROM dismissal_reasons")
        if reason not in (reasons if verdict == "dismiss" else [None]):
            raise click.UsageError(f"dismiss, and nothing else, needs a --reason: {', '.join(reasons)}.")
        if verdict == "note":
            recorded = scalar(connection, "SELECT add_note(%s, %s, %s)", cluster_id, note, reviewer)
            row = "cluster_notes WHERE note_id"
        else:
            words = verdict, reason, note, reviewer
            recorded = scalar(connection, "SELECT review(%s, %s, %s, %s, %s)", cluster_id, *words)
            row = "verdicts WHERE verdict_id"
        ((judged, signed),) = connection.execute(f"SELECT cluster_id, reviewer FROM {row} = %s", [recorded])
    merged = "" if judged == cluster_id else f", into which {cluster_id} has merged"
    click.echo(f"Recorded: {verdict} cluster {judged}{merged}, by {signed}.")
