"""Read everything that the study needs in one snapshot, so that the fits never touch the database."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from firesift.models import inputs
from firesift.models.land import meanings
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.features import store as features
from firesift.pipeline.studies.detection.plan import OTHER_WINDOWS, Split


@dataclass(frozen=True)
class Scope:
    years: tuple[int, ...] = ()
    label_rule: str = "default"

    def period(self) -> tuple[datetime, datetime]:
        first, last = (min(self.years), max(self.years)) if self.years else (2000, 2200)
        return datetime(first, 1, 1, tzinfo=UTC), datetime(last, 12, 31, 23, 59, 59, tzinfo=UTC)


def read_study_rows(connection: Connection, scope: Scope, splits: list[Split]) -> pd.DataFrame:
    """A row per VIIRS detection. Labels and blocks have a column for each buffer and size that the splits use."""
    period = scope.period()
    with features.up_to_date(connection, "context"):
        chosen = "SELECT detection_id FROM viirs_detections WHERE acquired_at BETWEEN %s AND %s"
        rows = features.read_inputs(
            connection, "context", chosen, *period, also=[*inputs.FEATURES["paper"], "land_cover"]
        )
        if scope.years:
            rows = rows[rows.acquired_at.dt.year.isin(scope.years)]

        def joined(query: str, *parameters: object) -> pd.DataFrame:
            found = read_frame(connection, query, *parameters).set_index("detection_id")
            return rows.join(found.drop(columns=rows.columns, errors="ignore"), "detection_id")

        rows = joined("SELECT * FROM study_inputs(%s, %s)", *period)
        for short, long in OTHER_WINDOWS:
            rows = joined(
                f"""SELECT detection_id, dens_short AS dens_{short}h, dens_long AS dens_{long}h
                FROM density_at(%s, %s, since => %s, until => %s)""",
                *(short, long, *period),
            )
        for size in sorted({split.block_deg for split in splits}):
            rows = joined(
                f"""SELECT detection_id, block_of(latitude, longitude, %s) AS "block_{size:g}" FROM viirs_detections
                WHERE acquired_at BETWEEN %s AND %s""",
                *(size, *period),
            )
        for buffer_m in sorted({split.buffer_m for split in splits}):
            rows = joined(
                f"""SELECT
                    detection_id, CASE WHEN is_covered THEN is_wildfire END AS is_wildfire_{buffer_m},
                    fire_id AS fire_id_{buffer_m},
                    acres AS acres_{buffer_m}, category(is_persistent, is_isolated) AS category_{buffer_m}
                FROM labels_at(%s, %s, %s, %s) JOIN persistence USING (detection_id) LEFT JOIN fires USING (fire_id)""",
                *(buffer_m, scope.label_rule, *period),
            )
        level1: dict[str, str] = dict(
            connection.execute("SELECT name, coalesce(level1_name, name) FROM ecoregions").fetchall()
        )
        covers = meanings(features.raster_schemes(connection).get("land_cover", ""))
    classes = {code: covers.get(code, f"class {code:g}") for code in rows.land_cover.dropna().unique()}
    return rows.copy().assign(
        abs_latitude=rows.latitude.abs(),
        level1=rows.ecoregion.map(level1).astype("str"),
        mapped_cover=rows.land_cover.map(classes).astype("str"),
    )
