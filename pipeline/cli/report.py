from pathlib import Path

import click

from firesift.pipeline.cli import options


@click.command()
@options.output("firesift-report.html")
@options.database
def report(output: Path) -> None:
    """Write the active model's validation and the study's results as one HTML file that works offline.

    \b
    firesift report -o season.html
    """
    from firesift.pipeline.report.page import write_report

    write_report(options.ready_url(), output)
    click.echo(output)
