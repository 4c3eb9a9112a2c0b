import shlex
import shutil
import sys
from pathlib import Path

import click

from firesift.pipeline.cli import options, wording

GOES_FIRST = """SELECT cluster_id, (date_part('epoch', min(acquired_at) - first_seen) / 60)::integer
    FROM review_queue JOIN scored_pixels USING (cluster_id) WHERE sensor = 'VIIRS'
    GROUP BY rank, cluster_id, first_seen HAVING min(acquired_at) > first_seen ORDER BY rank LIMIT 1"""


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

    from firesift.pipeline.database.connection import connect
    from firesift.pipeline.demo.player import write_demo
    from firesift.pipeline.load.job import Hints
    from firesift.pipeline.run import main_job

    url = options.ready_url(fresh_demo=True)
    with TemporaryDirectory(prefix="firesift-") as folder:
        write_demo(Path(folder), seed)
        training = {"seed": seed, "force": True}
        done = main_job(url, [folder], Hints(), training, output, options.progress, options.progress_of_load)
    click.echo(wording.outcome(done))
    with connect(url) as connection:
        if lead := connection.execute(GOES_FIRST).fetchone():
            click.echo("GOES saw cluster {} first, {} minutes before VIIRS sharpened its position.".format(*lead))
    click.echo("This season is simulated: it shows how firesift works, not how accurate it is.")
    click.echo("Look around with: firesift queue --demo")
    click.echo(f"Open the live map with: {_command()} serve --demo")


def _command() -> str:
    """After make demo, the virtual environment is not active."""
    return "firesift" if shutil.which("firesift") else shlex.quote(sys.argv[0])
