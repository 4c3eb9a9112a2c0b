"""The store of outlines follows the clusters through passes, merges, splits and unloads."""

import pytest
from heat import front, see

from firesift.pipeline.database.connection import connect

ROWS = """SELECT cluster_id, as_of, acres, new_acres, detections, frp, speed_kmh, direction_deg, geom, front
    FROM fire_outlines WHERE as_of > '2025-12-01' ORDER BY outline_id"""
VERSIONS = "SELECT xmin::text FROM outline_store"


def as_if_all_were_redone(world):
    rows = world.rows(ROWS)
    world.rows("SELECT refill('outlines')")
    world.ok("score")
    return world.rows(ROWS) == rows


def test_outlines_follow_a_pass_a_late_row_a_merge_and_its_unloading(season):
    see(season, *front(16), *front(4, day=1, east=3.3, across=1), *front(4, east=7.5))
    before = set(season.column(VERSIONS))
    see(season, *front(2, day=2, north=-0.55))
    assert sum(version not in before for version in season.column(VERSIONS)) == 1
    apart = season.rows(ROWS)

    bridge = season.csv(front(14, day=3, across=14) + front(1, day=-1))
    season.ok("load", bridge)
    season.ok("score")
    assert [row[4] for row in season.rows(ROWS)] == [1, 20, 4, 2, 14]
    assert as_if_all_were_redone(season)

    season.ok("unload", bridge)
    season.ok("score")
    assert sorted(row[1:] for row in season.rows(ROWS)) == sorted(row[1:] for row in apart)
    each_half_day = "SELECT DISTINCT cluster_id, half_day_end(half_day(acquired_at)) FROM scored_pixels"
    assert season.rows("SELECT cluster_id, as_of FROM fire_outlines ORDER BY 1, 2") == season.rows(
        f"{each_half_day} WHERE sensor = 'VIIRS' ORDER BY 1, 2"
    )


def test_a_fire_that_runs_east_says_so_by_true_north_with_its_acres(season):
    see(season, *front(16), *front(12, day=0.5, east=2.2, across=3))
    cluster_id, _, acres, _, _, frp, speed_kmh, direction_deg, *_ = season.rows(ROWS)[-1]
    assert direction_deg == pytest.approx(90, abs=3)
    assert speed_kmh == pytest.approx(1.55 / 12, rel=0.1)
    assert frp == 12 * 250
    on_the_globe = "SELECT max(acres_of(ST_Area(geom::geography))) FROM fire_outlines WHERE as_of > '2025-12-01'"
    assert season.value(f"SELECT acres_burnt({cluster_id})") == acres == pytest.approx(season.value(on_the_globe), 1e-3)


def test_a_map_window_finds_outlines_by_index(db):
    window = "geom && ST_MakeEnvelope(-117, 43, -116.8, 43.2, 4326)"
    with connect(db.url) as connection:
        connection.execute("SET enable_seqscan = off")
        plan = connection.execute(f"EXPLAIN SELECT * FROM fire_outlines WHERE {window}").fetchall()
    assert "outline_store_in_degrees" in str(plan)
