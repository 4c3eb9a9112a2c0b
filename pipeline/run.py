"""The main job, from files to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from psycopg.rows import dict_row

from firesift.pipeline.database.connection import connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Hints, Loaded, covered_periods, load
from firesift.pipeline.progress import Progress
from firesift.pipeline.report.page import write_report
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import TooFewLabelsError, Trained, train


@dataclass(frozen=True)
class Outcome:
    covered: list[tuple]
    trained: Trained | str
    """Or why nothing was, so that the model in use stays."""
    summary: dict[str, int]
    report: Path


def main_job(
    url: str,
    paths: Sequence[str],
    hints: Hints,
    training: dict[str, Any],
    report: Path,
    progress: Progress,
    on_loaded: Callable[[Loaded], None],
    year: int | None = None,
) -> Outcome:
    """Load the files, fetch the year if one is given, train, score and report."""
    load(url, paths, hints, on_loaded=on_loaded)
    if year:
        _fetch_year(url, year, progress, on_loaded)
    try:
        trained: Trained | str = train(url, progress=progress, **training)
    except TooFewLabelsError:
        # Whoever asks for a back-test or for their own model must not get another's scores.
        if training.get("before") or training.get("force") or training.get("kind") == "paper":
            raise
        trained = "There are too few labels to train on, so the model in use scored them: see firesift model show."
    Scorer(progress).score(url)
    write_report(url, report)
    with connect(url) as connection:
        summary = connection.cursor(row_factory=dict_row).execute("SELECT * FROM summary").fetchall()[0]
    return Outcome(covered_periods(url), trained, summary, report)


def _fetch_year(url: str, year: int, progress: Progress, on_loaded: Callable[[Loaded], None]) -> None:
    """A source that is down does not stop a run that has enough without it, but a part of a map would mislead."""
    from firesift.pipeline.sources import job, tiles

    for failure in job.fetch(url, year, progress=progress, on_loaded=on_loaded):
        progress(f"Not fetched: {failure}")
    with connect(url) as connection:
        lacking = tiles.partly_loaded(connection, job.downloads())
    if lacking:
        raise FiresiftError(
            f"Tiles are missing ({', '.join(f'{count} of {layer}' for layer, count in lacking.items())}), so nothing "
            "was trained. Run this again to fetch them, or firesift train to learn from the tiles that there are."
        )
