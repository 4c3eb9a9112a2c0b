"""Score every pixel that has no current score, cluster it, and forecast its cluster."""

from concurrent.futures import Future
from datetime import timedelta
from functools import cache

from firesift.pipeline.database.connection import Connection, analyse_after, connect, scalar
from firesift.pipeline.features import store as features
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.scoring import pixels
from firesift.pipeline.scoring.budget import ration_reviews
from firesift.pipeline.scoring.clusters import update_clusters
from firesift.pipeline.scoring.forecasting import Forecaster
from firesift.pipeline.scoring.outlines import update_outlines
from firesift.pipeline.scoring.surroundings import prepare_surroundings
from firesift.pipeline.training import registry

BACKLOG_SLICE = 30_000
NONE = "{}"
ACTIVE = """SELECT model_id, m.kind, settings -> 'alarm_budget', m.activated_at
    FROM active_model JOIN models AS m USING (model_id)"""


class Scorer:
    """It keeps the active models loaded from one call to the next."""

    def __init__(self, progress: Progress = silent) -> None:
        self.progress = progress
        self.has_backlog = False
        self._say_once = cache(progress)
        self._forecaster = Forecaster(self._say_once)
        self._loaded: tuple[tuple, Future[pixels.Lineups]] | None = None

    def score(self, url: str, live: timedelta | None = None) -> int:
        """Scores, clusters, outlines, forecasts and the queue's record, all or nothing. Returns the pixels scored.

        Given how old a live pixel can be, it takes only a slice of the older ones, and sets `has_backlog`.
        """
        with connect(url) as connection, connection.transaction():
            features.hold_still(connection)
            registry.ensure_active(connection)
            (active,) = connection.execute(ACTIVE)
            model_id, kind, alarm_budget, _ = active
            held = scalar(connection, "SELECT hold_backlog(%s, %s)::text", BACKLOG_SLICE, live) if live else NONE
            self.has_backlog = held != NONE
            is_needed = scalar(connection, "SELECT NOT isempty(pending('scores'))")
            # It loads while the database works out the features.
            loading = self._classifiers(connection, active) if is_needed else None
            if kind != "paper" or scalar(connection, "SELECT true FROM active_forecast_model"):
                features.refresh(connection)
            scored = self._predict_all(connection, model_id, loading.result()) if loading else 0
            self._forecaster.update(connection, held)
            analyse_after(connection, scored, "predictions (detection_id)")
            ration_reviews(connection, alarm_budget)
            update_clusters(connection)
            update_outlines(connection)
            analyse_after(connection, scored, "cluster_store, forecast_store")
            prepare_surroundings(connection)
            if self.has_backlog:
                connection.execute("SELECT release_backlog()")
            connection.execute("SELECT list_clusters(), record_queue(), prune_history()")
        return scored

    def _classifiers(self, connection: Connection, active: tuple) -> Future[pixels.Lineups]:
        if not self._loaded or self._loaded[0] != active:
            self._loaded = active, pixels.start_loading(connection, registry.read(connection, active[0]))
        return self._loaded[1]

    def _predict_all(self, connection: Connection, model_id: int, lineups: pixels.Lineups) -> int:
        if "GOES" not in lineups and scalar(connection, f"SELECT EXISTS (SELECT FROM {pixels.UNSCORED['GOES']})"):
            connection.execute("SELECT leave_goes_unscored()")
            self._say_once("The model has not learnt from GOES and ignores it. Run firesift train to use it.")
        total = 0
        for sensor, lineup in lineups.items():
            scored = 0
            for batch in pixels.predict(connection, lineup, sensor, self._say_once):
                # Others see the old scores until the new ones are committed.
                pixels.replace_scores(connection, batch.assign(model_id=model_id))
                scored += len(batch)
                self.progress(f"Scored {scored:,} {sensor} pixels")
            total += scored
        return total
