import sys
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options, wording


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@options.output(None)
@click.option("--fires", "by_fire", is_flag=True, help="One row for each likely wildfire instead, the largest first.")
@options.date_order
@options.columns
@options.layer
@options.database
def classify(file: Path, output: Path | None, by_fire: bool, **hints: Any) -> None:
    """Score a FIRMS file: your own rows come back with the scores added. It needs no set-up, and stores nothing.

    The output's ending picks the format: .csv, .xlsx, .geojson, .gpkg, .parquet or .kml. Without one, it prints CSV.

    \b
    firesift classify firms_7_days.csv -o scored.csv
    firesift classify firms_7_days.csv --fires -o fires.gpkg
    """
    if output and output.exists() and output.samefile(file):
        raise click.UsageError("The output would replace the file itself. Name another.")
    with options.head_start() as is_new:
        from firesift.pipeline.classify import files, job
        from firesift.pipeline.export.formats import format_of
        from firesift.pipeline.load.formats.table import Hints

        if output:
            format_of(output)
        tables = files.read(file, Hints(**hints))
        if is_new:
            job.warm_up()
    done = job.classify(options.ready_url(), tables, options.progress)
    if by_fire:
        rows, positions, verbatim = done.fires, done.fires, 0
    else:
        own = files.own_rows(tables)
        rows, positions = done.beside(own), done.positions
        verbatim = len(own.columns) if all(table.is_plain_text for table in tables) else 0
    if output:
        files.write(rows, positions, "fires" if by_fire else "detections", output, verbatim)
    else:
        files.write_csv(rows, sys.stdout.buffer, verbatim)
    options.progress(wording.classified(done))
    if output:
        options.progress(f"Wrote {len(rows):,} row{'' if len(rows) == 1 else 's'} to {output}.")
