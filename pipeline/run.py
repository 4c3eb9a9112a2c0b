"""The main job, from files to a report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from psycopg.rows import dict_row

from firesift.pipeline.database.connection import connect
from firesift.pipeline.load.job import Hints, Loaded, covered_periods, load
from firesift.pipeline.progress import Progress
from firesift.pipeline.report.page import write_report
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import Trained, train


@dataclass(frozen=True)
class Outcome:
    covered: list[tuple]
    trained: Trained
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
) -> Outcome:
    """Load, train, score and report."""
    load(url, paths, hints, on_loaded=on_loaded)
    trained = train(url, progress=progress, **training)
    Scorer(progress).score(url)
    write_report(url, report)
    with connect(url) as connection:
        summary = connection.cursor(row_factory=dict_row).execute("SELECT * FROM summary").fetchall()[0]
    return Outcome(covered_periods(url), trained, summary, report)
