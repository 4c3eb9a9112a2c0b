import shutil
import sys
import textwrap

import click

from firesift.pipeline.cli import options

TOPIC_WIDTH, LEAST_WIDTH = 10, 40


@click.command()
@click.argument("cluster_id", type=click.IntRange(1, 2**62))
@options.database
def show(cluster_id: int) -> None:
    """Print all that is known of one cluster, listed or long past.

    \b
    firesift show 8123
    """
    from firesift.pipeline.database.connection import connect, scalar
    from firesift.pipeline.errors import FiresiftError

    with connect(options.ready_url()) as connection:
        if not scalar(connection, "SELECT current_cluster(%s)", cluster_id):
            raise FiresiftError(f"There is no cluster {cluster_id}. See the ids with: firesift queue --all")
        facts = connection.execute("SELECT topic, fact FROM cluster_facts(%s) ORDER BY line", [cluster_id]).fetchall()
    # Piped, each fact stays on one line.
    width = max(shutil.get_terminal_size().columns, LEAST_WIDTH) if sys.stdout.isatty() else None
    for (topic, fact), (previous, _) in zip(facts, [("", ""), *facts], strict=False):
        line = f"{topic if topic != previous else '':{TOPIC_WIDTH}}{fact}"
        click.echo(textwrap.fill(line, width, subsequent_indent=" " * (TOPIC_WIDTH + 2)) if width else line)
