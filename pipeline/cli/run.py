from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options, wording


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--year", type=options.YEAR, help="Download this year's data, and the year before for history.")
@options.reading
@options.training
@options.output("firesift-report.html")
@options.database
def run(paths: tuple[str, ...], year: int | None, output: Path, model_kind: str, **given: Any) -> None:
    """The main job: load the files or download a year, train, score, and write the report.

    \b
    firesift run my-data/
    firesift run --year 2025
    """
    from firesift.pipeline.load.job import Hints
    from firesift.pipeline.run import main_job

    training = {name: given.pop(name) for name in ("before", "alarm_budget", "force", "seed")} | {"kind": model_kind}
    done = main_job(
        options.ready_url(), paths, Hints(**given), training, output, options.progress, options.progress_of_load, year
    )
    click.echo(wording.outcome(done))
