"""Score tables of pixels as load and score would, in a transaction that is rolled back."""

from dataclasses import dataclass
from itertools import count

import pandas as pd

from firesift.models import inputs
from firesift.models.bundle import archive
from firesift.pipeline.classify import fires, rows
from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.database.frames import id_array, read_frame
from firesift.pipeline.features import store as features
from firesift.pipeline.load.formats.kinds import is_pixels
from firesift.pipeline.load.formats.table import Table, plain_name
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.scoring import clusters, pixels
from firesift.pipeline.scoring.budget import ration_reviews
from firesift.pipeline.training import registry

SCORES = ["probability", "priority", "tier", "likely_source", "cluster_id", "reasons", "basis"]
NO_GOES = "the active model has no classifier for GOES"
HAS_CONTEXT = """SELECT EXISTS (SELECT FROM rasters)
    OR EXISTS (SELECT FROM history_store WHERE site_heat_years IS NOT NULL)"""


@dataclass(frozen=True)
class Classified:
    scores: pd.DataFrame
    """A row for each row of the tables: the SCORES, and why it is `not_scored`."""
    positions: pd.DataFrame
    """The `latitude` and `longitude` of each, where they could be read."""
    fires: pd.DataFrame
    has_context: bool
    """Whether any history or raster was there to help."""

    def beside(self, own: pd.DataFrame) -> pd.DataFrame:
        """The user's rows with the scores after their columns, under other names where theirs has the same."""
        taken = set(map(plain_name, own.columns))

        def free(name: str) -> str:
            return next(new for times in count() if plain_name(new := "firesift_" * times + name) not in taken)

        return own.assign(**{free(name): column.array for name, column in self.scores.items()})


def warm_up() -> None:
    """Load the trees that a new database will need."""
    pixels.prepared(archive.shipped(), inputs.PIXELS_ALONE, False)


def classify(url: str, tables: list[Table], progress: Progress = silent) -> Classified:
    if not is_pixels(tables[0]):
        tables[0].fail("this is no table of hot pixels. Give a FIRMS file, or name its columns with --column.")
    with connect(url) as connection, connection.transaction(force_rollback=True):
        # Exclusive, so that no load holds a year's lock while this holds the stream's.
        connection.execute("SELECT take_lock('records')")
        bundle = registry.read(connection)
        loading = pixels.start_loading(connection, bundle)
        own, positions = rows.merge(connection, tables)
        connection.execute("SELECT narrow_pending_to(id_set(%s::bigint[]))", [id_array(own.detection_id.dropna())])
        features.refresh(connection)
        if not bundle.goes:
            connection.execute("SELECT leave_goes_unscored()")
        for sensor, lineup in loading.result().items():
            for batch in pixels.predict(connection, lineup, sensor, progress):
                pixels.replace_scores(connection, batch.assign(model_id=0))
        ration_reviews(connection, bundle.viirs["settings"].get("alarm_budget"))
        scored = _clustered(connection, own.detection_id)
        scores = scored.set_index("detection_id")[SCORES].reindex(own.detection_id.fillna(0)).set_axis(own.index)
        scores["not_scored"] = own.not_scored.mask(own.not_scored.isna() & scores.tier.isna(), NO_GOES)
        return Classified(
            scores,
            positions.reindex(own.index),
            fires.likely(connection, scored),
            has_context=scalar(connection, HAS_CONTEXT),
        )


def _clustered(connection: Connection, ids: pd.Series) -> pd.DataFrame:
    """The scored pixels, with clusters numbered in the order of first sight."""
    scored = read_frame(connection, "SELECT *, NULL::bigint AS tied_to FROM classified_pixels()")
    # The alarm budget may have changed the tiers of stored pixels too.
    scored = scored[scored.detection_id.isin(ids)].sort_values(["acquired_at", "x_m", "y_m", "frp"], ignore_index=True)
    component = clusters.components(connection, scored) if len(scored) else scored.index
    return scored.assign(cluster_id=pd.array(pd.factorize(component)[0] + 1, "Int64"))
