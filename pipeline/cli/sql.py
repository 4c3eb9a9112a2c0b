import sys

import click

from firesift.pipeline.cli import options


@click.command()
@click.argument("query")
@options.database
def sql(query: str) -> None:
    """Run a query: a table on a terminal, CSV with a header in a pipe. Give - to read it from standard input.

    \b
    firesift sql "SELECT category, count(*) FROM negative_composition GROUP BY 1"
    """
    from firesift.pipeline.cli import printing as job

    job.print_result(options.ready_url(), sys.stdin.read() if query == "-" else query, sys.stdout)
