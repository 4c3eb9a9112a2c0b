from pathlib import Path

import click

from firesift.pipeline.cli import options, wording


@click.command()
@options.seed
@options.output("firesift-demo.html")
@options.database
def demo(seed: int, output: Path) -> None:
    """The main job on a simulated season, in a database apart from your own data.

    \b
    firesift demo
    firesift sql --demo "SELECT likely_source, count(*) FROM scored_detections GROUP BY 1"
    """
    from tempfile import TemporaryDirectory

    from firesift.pipeline.demo.season import write_season
    from firesift.pipeline.load.job import Hints
    from firesift.pipeline.run import main_job

    url = options.ready_url(fresh_demo=True)
    with TemporaryDirectory(prefix="firesift-") as folder:
        write_season(Path(folder), seed, live_week=True)
        done = main_job(url, [folder], Hints(), {"seed": seed}, output, options.progress, options.progress_of_load)
    click.echo(wording.outcome(done))
    click.echo("This season is simulated: it shows how firesift works, not how accurate it is.")
    click.echo("Look around with: firesift queue --demo")
