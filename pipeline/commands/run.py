from pathlib import Path
from typing import Any

import click

from firesift.pipeline.commands import options


@click.command()
@click.argument("paths", nargs=-1)
@options.reading
@options.training
@options.output("firesift-report.html")
@options.database
def run(paths: tuple[str, ...], output: Path, model_kind: str, **given: Any) -> None:
    """The main job: load the files, train, score, and write the report.

    \b
    firesift run my-data/
    """
    from firesift.pipeline.load import Hints
    from firesift.pipeline.run import main_job

    training = {name: given.pop(name) for name in ("before", "alarm_budget", "force", "seed")} | {"kind": model_kind}
    click.echo(main_job(options.ready_url(), paths, Hints(**given), training, output, options.progress))
