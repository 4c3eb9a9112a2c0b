"""The Python API, which `import firesift` offers. It calls the same jobs and views as the commands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from firesift.pipeline.database import connection as database
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.database.ready import ready
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.export import layers
from firesift.pipeline.features import store
from firesift.pipeline.home import named_url
from firesift.pipeline.load.formats.table import Hints, Table
from firesift.pipeline.review.area import Area
from firesift.pipeline.review.queue import Selection, standing

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Day = str | date
"""A day in UTC, like '2024-07-25'."""
DateOrder = Literal["dmy", "mdy"]
Box = tuple[float, float, float, float]
"""West, south, east and north, in degrees."""
IN_PERIOD = "acquired_at >= %s AND acquired_at < %s"


@dataclass(frozen=True)
class Training:
    model_id: int
    is_active: bool
    objection: str | None
    """Why it was not activated."""
    metrics: pd.DataFrame = field(repr=False)
    """Its figures on held-out blocks."""


def connect(url: str | None = None, *, demo: bool = False) -> "Database":
    """The database that the commands use: at `url`, at $FIRESIFT_DATABASE_URL, or else the embedded one.

    With `demo`, the simulated season that `firesift demo` made.
    """
    return Database(ready(url or named_url(), demo))


def classify(
    frame: pd.DataFrame,
    *,
    fires: bool = False,
    columns: Mapping[str, str] | None = None,
    date_order: DateOrder | None = None,
) -> pd.DataFrame:
    """A copy of a frame of FIRMS rows, with the scores added as columns. Nothing is stored.

    With `fires`, one row for each likely wildfire instead. `columns` gives your names, like {'frp': 'power_mw'}.
    """
    return connect().classify(frame, fires=fires, columns=columns, date_order=date_order)


class Database:
    """Made by `connect`. It holds nothing open between calls, so there is nothing to close."""

    def __init__(self, url: str) -> None:
        self._url = url

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def classify(
        self,
        frame: pd.DataFrame,
        *,
        fires: bool = False,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
    ) -> pd.DataFrame:
        """As `firesift.classify`, with this database's model, history and maps."""
        from firesift.pipeline.classify import job

        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"classify takes a pandas DataFrame, and not {type(frame).__name__}.")
        rows = pd.DataFrame(frame).reset_index(drop=True)
        table = Table("The frame", rows, Hints(date_order=date_order, columns=dict(columns or {})), "row")
        done = job.classify(self._url, [table])
        return done.fires if fires else done.beside(frame)

    def load(
        self,
        *paths: str | Path,
        kind: str | None = None,
        columns: Mapping[str, str] | None = None,
        date_order: DateOrder | None = None,
        year: int | None = None,
        crs: str | None = None,
        legend: str | None = None,
        layer: str | None = None,
        fire_type: Literal["wildfire", "prescribed"] | None = None,
        covers: tuple[Day, Day] | None = None,
        covers_box: Box | None = None,
    ) -> pd.DataFrame:
        """Files or folders, with the options of `firesift load`. Returns a row for each file or layer."""
        from firesift.pipeline.load import job

        if covers_box and not covers:
            raise FiresiftError("covers_box needs covers.")
        hints = Hints(kind, date_order, year, crs, legend, dict(columns or {}), layer, fire_type)
        coverage = job.Coverage(_start(covers[0]), _end(covers[1]), covers_box) if covers else None
        if coverage and coverage.since >= coverage.until:
            raise FiresiftError("covers takes the first day, then the last.")
        loaded = job.load(self._url, paths, hints, coverage)
        counts = pd.DataFrame([each.counts for each in loaded]).fillna(0).astype(int)
        rows = pd.DataFrame([(each.source, each.kind) for each in loaded], columns=["source", "kind"]).join(counts)
        return rows.assign(notes=["; ".join(each.notes) for each in loaded])

    def train(
        self, *, until: Day | None = None, alarm_budget: float = 5, force: bool = False, seed: int = 42
    ) -> Training:
        """As `firesift train`."""
        from firesift.pipeline.training import job

        done = job.train(self._url, "context", _end(until) if until else None, alarm_budget, seed, force)
        metrics = self.sql("SELECT m.* FROM metrics AS m JOIN models USING (run_id) WHERE model_id = %s", done.model_id)
        return Training(done.model_id, not done.objection, done.objection, metrics)

    def score(self) -> int:
        """As `firesift score`. Returns how many pixels had no current score."""
        from firesift.pipeline.scoring.job import Scorer

        return Scorer().score(self._url)

    def queue(
        self,
        *,
        states: Sequence[str] = (),
        box: Box | None = None,
        everything: bool = False,
        as_of: str | datetime | None = None,
    ) -> "GeoDataFrame":
        """The clusters that need review, in rank order; with `everything`, all the active ones."""
        selection = Selection(_several(states), box=box, everything=everything, as_of=_start(as_of) if as_of else None)
        with database.connect(self._url) as connection:
            standing(connection, selection)
        return self.sql(selection.query())

    def pixels(self, *, since: Day | None = None, until: Day | None = None) -> "GeoDataFrame":
        """The scored pixels of every sensor, oldest first."""
        return self._over_time("pixels", since, until)

    def outlines(self, *, since: Day | None = None, until: Day | None = None, latest: bool = False) -> "GeoDataFrame":
        """Each fire's outline after each half-day or, with `latest`, after its last one in the period."""
        return self._over_time("outlines", since, until, latest)

    def features(self, *, since: Day | None = None, until: Day | None = None) -> pd.DataFrame:
        """Every model input of each VIIRS detection, brought up to date. Indexed by detection_id, and with no label."""
        with database.connect(self._url) as connection, store.up_to_date(connection, "context"):
            query = "SELECT f.* FROM features AS f JOIN detections USING (detection_id) WHERE {} ORDER BY detection_id"
            rows = read_frame(connection, query.format(IN_PERIOD), *_period(since, until))
        return rows.drop(columns="is_pending").set_index("detection_id").copy()

    def labels(self, *, since: Day | None = None, until: Day | None = None) -> "GeoDataFrame":
        """Each detection's time, place, block and label, indexed by detection_id.

        `is_wildfire` is missing where the records cannot tell. Learn and judge only where `is_covered`.
        """
        query = f"""SELECT l.*, acquired_at, satellite, latitude, longitude, x_m, y_m,
                block_of(latitude, longitude) AS block_id, geom
            FROM labels AS l JOIN detections USING (detection_id) WHERE {IN_PERIOD} ORDER BY detection_id"""
        return self.sql(query, *_period(since, until)).set_index("detection_id")

    def costs(self, name: str | None = None) -> np.ndarray:
        """A cost matrix in dollars, by actual class and then by call. By default, the active one."""
        with database.connect(self._url) as connection:
            return read_matrix(connection, name)[1]

    def sql(self, query: str, *parameters: object) -> pd.DataFrame:
        """A SELECT's result, with %s for each parameter. It is a GeoDataFrame if it has a column geom."""
        with database.connect(self._url) as connection:
            rows = read_frame(connection, query.strip().removesuffix(";") + "\n", *parameters)
        if "geom" not in rows:
            return rows
        import geopandas
        import shapely

        shapes = shapely.from_wkb(rows.geom.to_numpy(object, na_value=None))
        srid = max(shapely.get_srid(shapes), default=0)
        return geopandas.GeoDataFrame(rows.assign(geom=shapes), geometry="geom", crs=int(srid) if srid > 0 else 4326)

    def study(
        self,
        estimator: Any,
        *,
        features: Sequence[str] | None = None,
        extra: pd.DataFrame | None = None,
        years: Sequence[int] = (),
        regimes: Sequence[str] = ("random", "spatial_block"),
        against: str | None = "gcc",
        gap_km: float = 0,
        seed: int = 42,
        resamples: int = 1000,
    ) -> pd.DataFrame:
        """Put any scikit-learn estimator through the study's splits, as the model 'yours'. Returns a row per figure.

        It reads `features`, by default those of firesift's own model, and the numeric columns of `extra`, which is
        keyed by detection_id. `against` names a model of the study to compare it with.
        """
        from firesift.pipeline.studies.detection import own
        from firesift.pipeline.studies.detection.data import Scope

        scope, names = Scope(tuple(years)), None if features is None else _several(features)
        return own.study(self._url, estimator, names, extra, scope, _several(regimes), against, gap_km, seed, resamples)

    def _over_time(self, name: str, since: Day | None, until: Day | None, latest: bool = False) -> "GeoDataFrame":
        start, end = _period(since, until)
        with database.connect(self._url) as connection:
            layer = layers.over_time(connection, name, Area(), since=start, before=end, latest=latest)
        return self.sql(layer.query)


def _several(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _start(moment: Day) -> datetime:
    return pd.to_datetime(str(moment), format="ISO8601", utc=True).to_pydatetime()


def _end(day: Day) -> datetime:
    """The first moment after it."""
    return datetime.combine(_start(day).date() + timedelta(days=1), time(), UTC)


def _period(since: Day | None, until: Day | None) -> tuple[datetime, datetime]:
    return _start(since or "2000-01-01"), _end(until or "2200-01-01")
