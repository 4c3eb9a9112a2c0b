"""Read the result tables and write the page."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from psycopg import IsolationLevel
from psycopg.rows import dict_row

from firesift.pipeline import __version__
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.output import save
from firesift.pipeline.report import figures, findings, tables
from firesift.pipeline.report.answers import answers
from firesift.pipeline.report.names import dollars, spoken
from firesift.pipeline.templates import render
from firesift.pipeline.training.severity_measures import OWN

GRAVEST = """SELECT * FROM active_clusters WHERE tier <> 'low' AND expected_cost IS NOT NULL
    ORDER BY expected_cost DESC, cluster_id LIMIT 8"""


def write_report(url: str, output: Path) -> None:
    with connect(url) as connection:
        connection.isolation_level = IsolationLevel.REPEATABLE_READ
        with connection.transaction():
            content = _content(connection)
    wording = {"spoken": spoken, "dollars": dollars, "forecast_title": tables.FORECAST}
    save(output, render(Path(__file__).with_name("page.html"), content | wording))


def _content(connection: Connection) -> dict[str, Any]:
    def records(query: str) -> list[dict[str, Any]]:
        return connection.cursor(row_factory=dict_row).execute(query).fetchall()

    def newest(table: str) -> str:
        current = f"SELECT max(run_id) FROM {table} JOIN current_study_runs USING (run_id)"
        return f"SELECT * FROM {table} WHERE run_id = ({current}) ORDER BY 1"

    metrics = read_frame(connection, "SELECT * FROM current_metrics ORDER BY metric_id")
    card = scalar(connection, "SELECT card FROM models JOIN active_model USING (model_id)")
    if metrics.empty and not card:
        raise FiresiftError("There is nothing to report yet. Run firesift score, train or study first.")
    studies = records("SELECT * FROM current_study_runs ORDER BY run_id")
    outlines = """SELECT encode(ST_AsBinary(ST_Simplify(ST_Union(p.geom, 1), 3000)), 'hex') AS outline
        FROM region_parts AS p JOIN ecoregions AS e USING (name) WHERE kind = 'ecoregion'
        GROUP BY coalesce(level1_name, name)"""

    def severity(experiment: str) -> list[dict[str, str] | None]:
        run = "run_id = (SELECT run_id FROM current_severity_runs WHERE experiment = %s)"
        shown = "('cross_entropy', 'hybrid', 'same_as_today', (SELECT kind FROM active_forecast_model))"
        cells = f"SELECT * FROM severity_confusion WHERE {run} AND setting = %s AND model IN {shown}"
        return [
            figures.confusions(read_frame(connection, cells, experiment, OWN)),
            figures.dispatch_budget(read_frame(connection, f"SELECT * FROM curves WHERE {run} ORDER BY 1", experiment)),
        ]

    pictures = {
        tables.NEW_FIRES: [figures.new_fires(metrics, "validation")],
        tables.FORECAST: severity("forecast"),
        "On scenes": severity("severity_scenes"),
        "On chips": severity("severity_chips"),
        "Does the test leak?": [figures.regime_gap(metrics)],
        "Models": [figures.curves(read_frame(connection, newest("curves")))],
        "New fires": [figures.new_fires(metrics, "alerts")],
        "Features": [figures.importance(metrics)],
    }

    def sections(part: dict[str, list[tables.Spec]]) -> list[dict[str, Any]]:
        laid_out = (
            {
                "title": title,
                "figures": [figure for figure in pictures.get(title, []) if figure],
                "tables": [table for spec in specs if (table := tables.lay_out(spec, metrics))],
                "worst": records(newest("worst_errors")) if title == "Errors" else [],
                "gravest": records(GRAVEST) if title == tables.FORECAST else [],
            }
            for title, specs in part.items()
        )
        return [section for section in laid_out if section["figures"] or section["tables"] or section["worst"]]

    pooled, summary = metrics[metrics.fold.isna()], records("SELECT * FROM summary")[0]
    trained_by = next(iter(records("SELECT r.* FROM runs AS r JOIN active_model USING (run_id)")), None)
    return {
        "is_simulated": scalar(connection, "SELECT is_simulated()"),
        "is_upper_bound": not card and scalar(connection, "SELECT true FROM active_model WHERE weather = 'observed'"),
        "card": card,
        "written_at": datetime.now(UTC),
        "version": __version__,
        "summary": summary,
        "answers": answers(pooled, trained_by, summary["wildfire"] + summary["not_wildfire"]),
        "class_starts": scalar(connection, "SELECT class_starts()"),
        "active": sections(tables.ACTIVE),
        "label_map": figures.label_map(
            read_frame(connection, "SELECT * FROM label_map"), read_frame(connection, outlines).outline
        ),
        "detection": {"findings": findings.of_detection(pooled), "sections": sections(tables.DETECTION_STUDY)},
        "severity": {"findings": findings.of_severity(pooled), "sections": sections(tables.SEVERITY_STUDY)},
        "study": studies[-1] if studies else None,
        "skipped": {name: reasons for run in studies for name, reasons in run["skipped"].items()},
        "runs": records("SELECT * FROM runs WHERE run_id IN (SELECT run_id FROM current_metrics) ORDER BY run_id"),
    }
