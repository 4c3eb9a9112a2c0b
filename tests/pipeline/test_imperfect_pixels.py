"""Bad rows in a fetch, values out of range, and files that correct earlier ones."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from world import km, perimeter, pixel, square_km

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import load

FAULTS = [
    {"frp": None},
    {"frp": "hot"},
    {"frp": -999},
    {"latitude": 134},
    {"longitude": None},
    {"acq_time": "2561"},
    {"acq_date": "2024-02-30"},
    {"acq_date": "2099-01-01"},
    {"satellite": "Met11"},
    {"daynight": "dusk"},
    {"satellite": "G19", "confidence": "sure"},
]
COVERS = ["--covers", "2024-07-25", "2024-07-25"]
BOX = ["--covers-box", -117, 42, -116, 44]
LIVE = "SELECT frp FROM detections JOIN labels USING (detection_id) ORDER BY 1"


def fetch(db, path):
    return load(db.url, [path], fetched_as="a feed")[0].counts


@settings(max_examples=15)
@given(st.lists(st.sampled_from([{}, *FAULTS]), max_size=8).flatmap(lambda faults: st.permutations([{}, *faults])))
def test_a_fetch_loads_its_good_rows_and_lists_each_other(new_world, faults):
    with new_world() as db:
        counts = fetch(db, db.csv([pixel(km(line), frp=line) | fault for line, fault in enumerate(faults, 2)]))
        bad = [line for line, fault in enumerate(faults, 2) if fault]
        assert db.column(LIVE) == [line for line, fault in enumerate(faults, 2) if not fault]
        assert counts["skipped"] == len(bad)
        listed = db.value("SELECT set_aside FROM loads")
        assert sorted(reason.split(":")[0] for reason in listed) == sorted(f"line {line}" for line in bad)


def test_a_broken_line_in_a_fetch_is_set_aside_unless_the_answer_ends_there(db):
    header, first, second = pd.DataFrame([pixel(), pixel(km(5))]).to_csv(index=False).splitlines()
    with pytest.raises(FiresiftError, match="cut short"):
        fetch(db, db.text("\n".join([header, first, second[:20]])))
    counts = fetch(db, db.text("\n".join([header, first[:20], second])))
    assert (counts["added"], counts["skipped"]) == (1, 1)
    assert db.value("SELECT set_aside FROM loads") == ["line 2: 3 fields where the header has 8"]


def test_an_answer_that_is_all_bad_is_an_error(db):
    with pytest.raises(FiresiftError, match="Nothing was loaded"):
        fetch(db, db.csv([pixel() | fault for fault in FAULTS]))
    assert db.rows("SELECT FROM loads") == []


def test_a_bad_fire_record_in_a_fetch_is_set_aside_too(db):
    shapes = perimeter("Park", square_km(2), "2024-07-24"), perimeter("Odd", square_km(2), "2024-07-24", out="soon")
    assert fetch(db, db.geojson(*shapes))["skipped"] == 1
    assert db.column("SELECT name FROM perimeters") == ["Park"]


def test_an_optional_value_out_of_range_is_missing(db):
    db.add(pixel(bright_ti4=0, bright_ti5=290, scan=-999, type=9, confidence=-1))
    assert db.rows("SELECT bright_ti4, bright_ti5, scan, nasa_type, confidence FROM detections") == [
        (None, 290, None, None, None)
    ]


@pytest.fixture
def streak(db):
    """Each row's FRP names it: 1 and 2 are in the corrected file, 3 to 6 beyond its reach, and the rest a streak."""
    early = [
        pixel(frp=1),
        pixel(km(100), frp=3),
        pixel(km(5), "2024-07-26 00:00", frp=4),
        pixel(km(5), frp=5, satellite="N20"),
        *(pixel(km(n - 10, 10), frp=n) for n in range(10, 30)),
    ]
    first = db.csv([*(row | {"version": "2.0NRT"} for row in early), pixel(km(-5), frp=6, version="2")])
    return first, db.csv([pixel(frp=1, version="2"), pixel(km(20), "2024-07-25 09:00", frp=2, version="2")])


@pytest.mark.parametrize("order", [1, -1])
def test_a_complete_file_removes_the_earlier_rows_that_it_leaves_out_until_it_is_unloaded(db, streak, order):
    first, corrected = streak
    said = [db.ok("load", *arguments) for arguments in [[first], [corrected, *COVERS, *BOX]][::order]]
    assert "20 replaced" in said[1]
    assert db.column(LIVE) == [1, 2, 3, 4, 5, 6]
    assert "replaced" not in db.ok("load", corrected, *COVERS, *BOX) + db.ok("load", first)
    db.ok("unload", corrected)
    assert db.column(LIVE) == [1, 3, 4, 5, 6, *range(10, 30)]


def test_a_partial_file_removes_nothing_until_it_is_stated_to_be_complete(db, streak):
    first, corrected = streak
    for arguments in ([first], [corrected], [corrected, *COVERS]):
        db.ok("load", *arguments)
    assert len(db.column(LIVE)) == 26
    db.ok("load", corrected, *COVERS, *BOX)
    db.ok("load", other := db.csv([pixel(km(-20), frp=7, version="2")]))
    db.ok("unload", other)
    assert db.column(LIVE) == [1, 2, 3, 4, 5, 6]
