import re
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from firesift.pipeline.cli import options, wording

PERIOD = {"since", "before"}
# The filters that each takes. All but the last two take an area too.
FILTERS = {
    "queue": {"tiers", "everything", "as_of"},
    "pixels": {"tiers", *PERIOD},
    "outlines": {"latest", *PERIOD},
    "fronts": {"latest", *PERIOD},
    "series": PERIOD,
    "study": set(),
}


@click.command()
@click.argument("what", type=click.Choice(list(FILTERS)), metavar="WHAT")
@click.argument("which", required=False, metavar="[CLUSTER|EXPERIMENT]")
@options.output(None, required=True)
@options.tiers
@options.everything
@options.area_and_moment
@options.period
@click.option("--latest", is_flag=True, help="Only each cluster's last outline or front.")
@options.database
def export(what: str, which: str | None, output: Path, **given: Any) -> None:
    """Write the queue, pixels, outlines, fronts, a cluster's series or a study's figures to a file.

    WHAT is queue, pixels, outlines, fronts, series or study. The file's ending picks the format: .csv, .xlsx, .geojson,
    .gpkg, .parquet or .kml.

    \b
    firesift export outlines --latest --state CA --since 2024-07-01 -o fires.gpkg
    firesift export series 4812 -o park.csv
    firesift export study regimes -o regimes.csv
    """
    from firesift.pipeline.database.connection import connect, scalar
    from firesift.pipeline.export import files, formats, layers
    from firesift.pipeline.review.area import Area
    from firesift.pipeline.review.queue import Selection, standing

    formats.format_of(output)
    area = {field.name: given[field.name] for field in fields(Area) if what not in ("series", "study")}
    filters = {name: given[name] for name in FILTERS[what]}
    _refuse_others(what, {name for name, value in given.items() if value} - {*area, *filters})
    if given["since"] and given["before"] and given["since"] >= given["before"]:
        raise click.UsageError("--since is after --until.")
    cluster_id = None if what == "study" else _cluster_id(what, which)
    with connect(options.ready_url()) as connection:
        if what == "queue":
            selection = Selection(**area, **filters)
            options.progress(wording.standing(standing(connection, selection)))
            layer = layers.queue(selection)
        elif what == "study":
            layer = layers.study(connection, which)
        else:
            layer = layers.over_time(connection, what, Area(**area), cluster_id, **filters)
        rows = files.write(connection, layer, output)
        simulated = " of simulated data" if scalar(connection, "SELECT is_simulated()") else ""
    options.progress(f"Wrote {rows:,} row{'' if rows == 1 else 's'}{simulated} to {output}.")


def _refuse_others(what: str, unused: set[str]) -> None:
    """A filter that was ignored would leave a file that seems filtered."""
    for option in click.get_current_context().command.params:
        if option.name in unused:
            raise click.UsageError(f"{option.opts[0]} does not apply to export {what}.")


def _cluster_id(what: str, which: str | None) -> int | None:
    if which is None and what == "series":
        raise click.UsageError("Say which cluster, like firesift export series 4812 -o park.csv.")
    if which is not None and what == "queue":
        raise click.UsageError("export queue takes no cluster. Narrow it with options such as --state.")
    if which is not None and not re.fullmatch("[0-9]{1,18}", which):
        raise click.UsageError(f"{which} is no cluster's id. Take one from firesift queue --all.")
    return None if which is None else int(which)
