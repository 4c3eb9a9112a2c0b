"""The card of a model that was trained here, from its run's records."""

import calendar

from psycopg.rows import dict_row

from firesift.models.bundle.card import MEASURES, Card, card
from firesift.pipeline.database.connection import Connection

TESTS = {
    "validation": ("VIIRS, on held-out 5-degree blocks", ["f1", "ece", "first_pass_recall_at_2"]),
    "goes_validation": ("GOES, on held-out 5-degree blocks", ["first_pass_recall_at_10"]),
    "forecast": ("The next 24 hours, on held-out 5-degree blocks", ["skill"]),
}
FIGURES = """SELECT experiment, metric, value FROM metrics JOIN models USING (run_id)
    WHERE model_id = %s AND fold IS NULL AND value <> 'NaN'
        AND (experiment = 'forecast' OR sampling = 'natural' AND setting IN ('', 'all fires'))"""


def of_training(connection: Connection, model_id: int) -> Card:
    (model,) = connection.cursor(row_factory=dict_row).execute(
        """SELECT detections, data_from, data_until, m.settings, goes IS NOT NULL AS has_goes, is_simulated()
        FROM models AS m JOIN runs USING (run_id) WHERE model_id = %s""",
        [model_id],
    )
    settings, familiar = model["settings"], model["settings"]["familiar"]
    figures = {(test, name): value for test, name, value in connection.execute(FIGURES, [model_id])}
    scored = {
        words: {MEASURES[name]: figures[test, name] for name in names if (test, name) in figures}
        for test, (words, names) in TESTS.items()
    }
    learnt_from = [
        "{detections:,} {0}VIIRS detections, {data_from:%Y-%m-%d} to {data_until:%Y-%m-%d}".format(
            "simulated " * model["is_simulated"], **model
        )
        + f", in {len(settings['fold_of_block'])} blocks of 5 degrees",
        *(f"{layer} raster {scheme and f'({scheme})'}".strip() for layer, scheme in settings["rasters"].items()),
        *([f"{settings['weather']} weather"] if settings.get("weather") else []),
    ]
    months = [calendar.month_name[month] for month in range(1, 13) if month not in familiar["season"]]
    weak = {
        "Simulated data says nothing about accuracy.": model["is_simulated"],
        f"It knows only these satellites: {', '.join(familiar['sensor'])}.": True,
        f"It has seen little or nothing of {', '.join(months)}.": months,
        "It has no classifier for GOES.": not model["has_goes"],
        "Observed weather stood in for forecasts, so its figures are upper bounds.": settings.get("weather")
        == "observed",
        "It was tested on other places of its own period, and not on a later one.": True,
    }
    return card(learnt_from, scored, [words for words, holds in weak.items() if holds])
