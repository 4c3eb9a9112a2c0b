"""After unload, all is as if the file had never been loaded."""

import numpy as np
import pandas as pd
import pytest
from heat import active, front, see
from hypothesis import given, settings
from hypothesis import strategies as st
from served import as_csv, feed, yearly
from world import PAPER_COSTS, feature, km, perimeter, pixel, square_km

from firesift.models.forecast.policies import CLASSES

STORED = [
    "SELECT acquired_at, latitude, longitude, stage, bright_ti4, is_live FROM all_versions ORDER BY 1, 2, 3",
    "SELECT * FROM fires ORDER BY 1",
    "SELECT fire_id, set_aside, has_stated_coverage, geom FROM perimeters ORDER BY 1, 4",
    "SELECT fire_id, geom FROM incidents ORDER BY 1, 2",
    "SELECT covered_from, covered_until, geom FROM coverage ORDER BY 1, 2",
    "SELECT name, ST_Normalize(geom) FROM ecoregions ORDER BY 1",
    "SELECT source, scheme FROM rasters ORDER BY 1",
    "SELECT * FROM costs ORDER BY 1, 2, 3",
]
PIXELS = st.lists(
    st.builds(
        lambda east, day, version, brightness: pixel(
            km(east), f"2024-07-{day} 20:00", version=version, bright_ti4=brightness
        ),
        st.sampled_from([0, 0.1, 0.35, 3]),
        st.sampled_from([20, 25]),
        st.sampled_from(["2", "2.0NRT", "2.0URT"]),
        st.sampled_from([None, 330, 340]),
    ),
    min_size=1,
    max_size=6,
)
FIRES = st.builds(
    lambda name, side, kind, modified: perimeter(name, square_km(side), kind=kind, attr_ModifiedOnDateTime_dt=modified),
    st.sampled_from(["A", "B"]),
    st.sampled_from([1, 8]),
    st.sampled_from(["WF", "WF", "RX", "FA"]),
    st.sampled_from([None, "2024-08-01", "2024-08-02"]),
)


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.everything(), other.everything(), check_exact=True)
    for query in STORED:
        assert one.rows(query) == other.rows(query), query


@settings(max_examples=8)
@given(
    st.lists(PIXELS, min_size=2, max_size=3), st.lists(FIRES, min_size=2, max_size=3), st.randoms(use_true_random=False)
)
def test_any_files_can_be_taken_out_again(new_world, pixels, fires, random):
    with new_world() as undone, new_world() as never:
        loads = [[undone.csv(rows)] for rows in pixels]
        loads += [
            [undone.geojson(fire), *["--covers", "2024-01-01", f"2024-07-2{n}"] * (n % 2)]
            for n, fire in enumerate(fires, 4)
        ]
        random.shuffle(loads)
        regretted = random.sample(loads, 2)
        for arguments in loads:
            undone.ok("load", *arguments)
            if arguments not in regretted:
                never.ok("load", *arguments)
        undone.refresh()
        for path, *_ in regretted:
            undone.ok("unload", path)
        assert_same(undone, never)


def test_regions_rasters_and_cost_matrices_go_back_to_what_they_were(db, new_world):
    def files(folder, side, cover, factor):
        (db.folder / folder).mkdir()
        pd.DataFrame(PAPER_COSTS * factor, CLASSES, CLASSES).to_csv(db.folder / folder / "agency.csv")
        db.geojson(feature(square_km(side), US_L3NAME="Plain")).rename(db.folder / folder / "plain.geojson")
        db.raster(f"{folder}/land_cover.tif", np.full((4, 4), cover, "uint8"))
        return db.folder / folder

    first, second, pixels = files("first", 10, 13, 2), files("second", 90, 82, 3), db.csv([pixel()])
    db.ok("load", first, pixels)
    assert "1 replaced" in db.ok("load", second)
    db.refresh()
    db.ok("unload", second)
    with new_world() as never:
        never.ok("load", first, pixels)
        assert_same(db, never)


def test_the_queue_is_as_it_was_and_verdicts_are_kept(season):
    def shown():
        return season.rows(
            "SELECT cluster_id, status, pixels, priority, nearest_fire, p_large FROM active_clusters ORDER BY 1"
        )

    early = season.csv(front(3, version="2.0NRT"))
    season.ok("load", early)
    season.ok("score")
    season.ok("review", *active(season), "confirm")
    before = shown()
    wrong = [
        season.csv(front(30, north=0.1, version="2")),
        season.geojson(perimeter("Vast", square_km(300), year=2025)),
    ]
    season.ok("load", *wrong)
    season.ok("score")
    assert shown() != before
    wrong[0].unlink()
    season.ok("unload", wrong[0], season.value("SELECT max(load_id) FROM loads"))
    assert shown() == before

    season.ok("unload", early)
    assert season.value("SELECT clock() < '2025-06-01' AND count(*) = 1 FROM verdicts")
    see(season, *front(3, version="2.0NRT"))
    assert active(season, "status") == ["confirmed"]


def test_one_fire_goes_by_its_id_and_an_unknown_name_unloads_nothing(db):
    db.add(pixel(), pixel(km(9)))
    db.add_perimeters(perimeter("Wrong", square_km(2)), perimeter("Right", square_km(2, km(9))))
    assert "Nothing was unloaded" in db.error("unload", "2024-TEST-Wrong", "nothing.csv")
    assert db.each("is_wildfire", "labels") == [True, True]
    db.ok("unload", "2024-TEST-Wrong")
    assert db.each("is_wildfire", "labels") == [False, True]


@pytest.mark.parametrize("part", ["feeds", "history"])
def test_what_a_fetch_withdrew_comes_back(db, services, part):
    on = pd.Timestamp.now("UTC") - pd.Timedelta(hours=3) if part == "feeds" else "2024-07-25 20:00"
    db.add(pixel(on=on, version="2.0URT"))
    feed(services, N=[pixel(km(9), on)])
    yearly(services, 2024, as_csv([pixel(km(9), on, version="2")]))
    db.ok("fetch", "--only", part, *["--year", 2024] * (part == "history"))
    assert db.value("SELECT stage FROM detections") > 1
    db.ok("unload", db.value("SELECT max(load_id) FROM loads WHERE added > 0"))
    assert db.each("stage", "detections JOIN labels USING (detection_id)") == [1]


def test_loads_lists_each_file_with_the_rows_that_were_set_aside(db):
    path = db.geojson(perimeter("Park", square_km(2)), perimeter("Unmapped", None))
    db.ok("load", path)
    assert db.rows("SELECT source, kind, added, skipped, set_aside FROM loads") == [
        (str(path), "perimeters", 1, 1, ["feature 2: no shape or possible position"])
    ]
