"""The main job, from files to a report."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from firesift.pipeline.database.connection import connect
from firesift.pipeline.load.job import Hints, describe_coverage, load
from firesift.pipeline.report.page import write_report
from firesift.pipeline.scoring.job import score
from firesift.pipeline.training.job import train


def main_job(
    url: str,
    paths: Sequence[str],
    hints: Hints,
    training: dict[str, Any],
    output: Path,
    progress: Callable[[Any], None],
) -> str:
    """Load, train, score and report. Returns a summary."""
    load(url, paths, hints, on_loaded=progress)
    progress(describe_coverage(url))
    trained = train(url, progress=progress, **training)
    score(url, progress)
    write_report(url, output)
    with connect(url) as connection:
        counts = connection.execute("SELECT * FROM summary").fetchall()[0]
    totals = (
        "{:,} detections: {:,} wildfire, {:,} not, {:,} that the records cannot tell.\n{trained}\n"
        "Tiers: {:,} high, {:,} review, {:,} low, in firesift.scored_detections.\nReport: {output}"
    )
    return totals.format(*counts, trained=trained, output=output)
