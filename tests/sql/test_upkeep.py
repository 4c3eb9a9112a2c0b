"""A change costs only what it reaches, and nobody waits for it or sees a hole."""

import subprocess
import time

import numpy as np
import pandas as pd
import pytest
from heat import active, front, incident, report, see
from world import FIRESIFT, km, pixel

from firesift.models import grid
from firesift.models.forecast.policies import CLASSES
from firesift.pipeline.database.connection import connect
from firesift.pipeline.features import store as features
from firesift.pipeline.scoring.job import Scorer

RESULTS = """SELECT d.acquired_at, d.latitude, d.longitude, d.frp, s.probability, s.priority, f.p_large, cluster_day_id
    FROM detections AS d JOIN scored_detections AS s USING (detection_id)
    JOIN detection_forecasts AS f USING (detection_id) ORDER BY 1, 2, 3, 4"""


def stale(world):
    return world.frame("SELECT acquired_at, latitude, longitude FROM scored_detections WHERE is_stale")


def rewritten(world, table, change):
    before = set(world.column(f"SELECT xmin::text FROM {table}"))
    change()
    return sum(version not in before for version in world.column(f"SELECT xmin::text FROM {table}"))


def test_an_old_row_outdates_its_week_and_its_place_and_ends_as_if_all_were_redone(season):
    scores = season.value("SELECT count(*) FROM scored_detections")
    season.add(pixel(km(100), "2024-07-10 20:00"))
    late = stale(season).query("acquired_at > '2024-07-17 20:00Z'")
    assert season.value("SELECT count(*) FROM scored_detections") == scores
    assert 0 < len(stale(season)) < scores / 10
    assert ((late.latitude - 43).abs() < 0.2).all()
    assert (
        rewritten(season, "forecast_store", lambda: season.ok("score"))
        < season.value("SELECT count(*) FROM forecast_store") / 10
    )
    by_reach = season.rows(RESULTS)
    season.rows("SELECT refill(store) FROM stores ORDER BY store_id")
    season.ok("score")
    assert season.rows(RESULTS) == by_reach


def test_a_change_to_a_scar_is_followed_for_as_long_as_it_shows(db, new_world):
    """Heat every 25 days is one scar, and a day more at its start changes its totals for over a year."""
    first, *rest = (pixel(on=day) for day in pd.date_range("2023-01-01 20:00", periods=30, freq="25D"))
    db.add(*rest)
    db.refresh()
    db.add(first)
    db.refresh()
    with new_world() as at_once:
        at_once.add(first, *rest)
        at_once.refresh()
        query = "SELECT cluster_day_id, successor_id, halves_seen, squares_seen FROM cluster_day_store ORDER BY 1"
        assert db.rows(query) == at_once.rows(query)


def test_an_updated_row_outdates_only_itself(season):
    see(season, *front(8, version="2.0URT"), *front(8, day=1))
    season.add(*front(1, version="2.0NRT", bright_ti4=350))
    assert len(stale(season)) == 1


def test_weather_outdates_only_the_days_after_its_own(season):
    days = np.ones((1, 2, 2), "float32")
    season.ok("load", season.raster("vpd_2026-07-01.tif", days, (-125, 30, -100, 50)))
    assert len(stale(season)) == 0
    season.ok("load", season.raster("vpd_2024-08-01.tif", days, (-125, 30, -100, 50)))
    assert set(stale(season).acquired_at.dt.strftime("%m-%d")) == {"08-02", "08-03"}


@pytest.fixture
def large(season):
    """The season and 60,000 more detections, years earlier and far away."""
    random = np.random.default_rng(0)
    times = pd.Timestamp("2020-01-01 20:00") + pd.to_timedelta(random.integers(0, 300, 60_000), "D")
    places = random.integers(0, 40, (len(times), 2)) / 100 + (-85, 33)
    see(season, *(pixel(at, on, frp=1 + n % 97) for n, (at, on) in enumerate(zip(places, times, strict=True))))
    season.rows("VACUUM ANALYZE")
    return season


def test_a_pass_an_incident_and_the_queue_read_little_of_what_is_stored(large):
    stores = ["detections", "label_store", "activity_store", "history_store", "predictions", "cluster_members"]

    def read_by(work):
        large.rows("SELECT pg_stat_reset()")
        work()
        # A session reports what it has read when it ends.
        while large.value("SELECT numbackends FROM pg_stat_database WHERE datname = current_database()") > 1:
            time.sleep(0.02)
        return dict(
            large.rows(
                "SELECT relname, seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE schemaname = 'firesift'"
            )
        )

    if not large.value("SELECT rolsuper FROM pg_roles WHERE rolname = user"):
        pytest.skip("this account may not reset the statistics")
    for step, work in enumerate(
        (
            lambda: see(large, *front(24)),
            lambda: report(large, incident("Park")),
            lambda: large.ok("queue"),
            lambda: large.ok("review", *active(large), "confirm"),
            lambda: large.ok("queue"),
        )
    ):
        read = read_by(work)
        assert {store: read[store] for store in stores if read[store] > 3000} == {}, step


def test_reviewers_readers_and_score_never_wait_for_each_other(season):
    see(season, *front(2), *front(2, east=50))
    west, east = active(season)
    season.add(*front(4, day=1), *front(4, day=1, east=50))
    season.rows(f"ALTER DATABASE {season.name} SET lock_timeout = '5s'")
    with connect(season.url) as slow:
        slow.execute(f"BEGIN; SELECT FROM review_queue; SELECT review({west}, 'dismiss', 'artefact')")
        season.ok("score")
        season.ok("review", east, "confirm")
        slow.execute("COMMIT")
    assert active(season, "verdict, detections") == [(None, 6), ("confirm", 6)]

    with connect(season.url) as job:
        job.execute("BEGIN; SELECT refill('clusters')")
        season.ok("review", west, "confirm")
        assert active(season, "status") == ["confirmed", "confirmed"]


def test_a_job_that_waits_says_for_what(season):
    with connect(season.url) as holder:
        holder.execute("SET application_name = 'the night shift'; BEGIN")
        features.hold_still(holder)
        with subprocess.Popen(
            [*FIRESIFT, "score", "--database-url", season.url], stderr=subprocess.PIPE, text=True
        ) as job:
            assert "Waiting for the night shift" in job.stderr.readline()
            holder.execute("COMMIT")
            job.communicate()
    assert job.returncode == 0


def test_a_changed_rule_or_setting_refills_its_store(season):
    labels = season.rows("TABLE labels ORDER BY 1")
    season.rows("UPDATE label_store SET is_wildfire = NULL; UPDATE schema_state SET digest = 'older'")
    season.rows("UPDATE store_state SET rule = 'older' WHERE store IN ('labels', 'history')")
    season.ok("db", "upgrade")
    assert season.rows("TABLE labels ORDER BY 1") == labels
    assert len(stale(season)) == len(labels)

    see(season, *front(1), *front(1, day=-2, east=50))
    season.rows("UPDATE settings SET value = 72 WHERE name = 'queue_hours'")
    assert len(active(season)) == 2


def test_old_history_is_pruned_unless_it_has_a_verdict(season):
    see(season, *front(1), *front(1, east=50))
    judged, other = active(season)
    season.ok("review", judged, "confirm")
    see(season, *front(1, day=9, east=100))
    season.rows("UPDATE settings SET value = 1e-9 WHERE name = 'history_days'")
    season.ok("score")
    assert set(season.column("SELECT cluster_id FROM queue_history")) == {judged, *active(season)} != {other}
    assert "Nothing was on record" in season.error("queue", "--as-of", "2025-12-30")


def test_a_resident_scorer_reads_its_model_once_and_follows_a_new_one(season):
    scorer = Scorer()
    for day in range(2):
        season.add(*front(1, day))
        assert scorer.score(season.url) == 1
        season.rows("UPDATE models SET boosters = '{}'")
    season.ok("train", "--features", "paper", "--force")
    scorer.score(season.url)
    assert season.column("SELECT DISTINCT model_id FROM scored_detections") == [2]


def test_python_and_sql_number_squares_alike(db):
    east, north = np.random.default_rng(0).integers(-4000, 4000, (2, 50))
    pairs = f"unnest(ARRAY{east.tolist()}, ARRAY{north.tolist()}) AS p (east, north), cell_number(east, north) AS cell"
    numbers, *back = np.transpose(db.rows(f"SELECT cell, cell_east(cell), cell_north(cell) FROM {pairs}"))
    assert numbers.tolist() == grid.cell_number(east, north).tolist()
    assert np.transpose(back).tolist() == grid.east_and_north(numbers).tolist() == np.transpose([east, north]).tolist()


def test_sql_and_the_models_name_the_classes_alike(db):
    assert db.column("SELECT severity_name(severity_of(pixels)) FROM unnest(0 || class_starts()) AS pixels") == CLASSES
