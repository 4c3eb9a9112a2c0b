"""One pixel is one detection, however it is spelt and wherever reprocessing moves it."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from world import km, pixel

STORED = "SELECT latitude, longitude, frp FROM detections ORDER BY 1, 2, 3"


@pytest.fixture
def feed():
    random = np.random.default_rng(1)
    places = [
        km(0.375 * (n % 12) + random.normal(0, 0.01), 0.375 * (n // 12) + random.normal(0, 0.01)) for n in range(96)
    ]
    return pd.DataFrame([pixel(at, frp=round(random.exponential(3), 2), version="2.0NRT") for at in places])


def spellings(feed):
    return [
        feed.round({"latitude": 4, "longitude": 4}),
        feed.round({"latitude": 3, "longitude": 3, "frp": 0}),
        feed.assign(frp=np.floor(feed.frp * 10) / 10),
        feed.astype({"latitude": "float32", "longitude": "float32"}).astype({"latitude": float, "longitude": float}),
    ]


def test_a_rounded_copy_is_already_there(db, feed):
    db.ok("load", db.csv(feed))
    stored = db.rows(STORED)
    for copy in spellings(feed):
        assert " 0 added, 96 already there" in db.ok("load", db.csv(copy))
    assert db.rows(STORED) == stored


def test_the_fullest_spelling_stands_in_any_order_and_the_next_when_it_is_unloaded(db, feed):
    paths = [db.csv(rows) for rows in (feed, *spellings(feed)[:2])]
    expected = [
        sorted(zip(*(rows[name] for name in ("latitude", "longitude", "frp")), strict=True))
        for rows in map(pd.read_csv, paths)
    ]
    for order in list(permutations(paths))[1::2]:
        for path in order:
            db.ok("load", path)
        for path, rows in zip(paths, expected, strict=True):
            assert db.rows(STORED) == rows
            db.ok("unload", path)
    db.ok("load", db.csv(pd.concat([*spellings(feed), feed])))
    assert db.rows(STORED) == expected[0]
    assert set(db.each("dens_6h", "features")) == set(db.column("SELECT count(*) FROM detections GROUP BY cell"))


def test_real_pixels_that_overlap_all_stay(db):
    rows = [pixel(frp=3), pixel(frp=4), pixel(frp=4), pixel(frp=4.61), pixel(frp=4.67)]
    db.add(*rows, pixel(satellite="N20", frp=3), pixel(km(0.1), frp=3))
    assert db.column("SELECT frp FROM detections ORDER BY 1") == [3, 3, 3, 4, 4.61, 4.67]


@pytest.mark.parametrize("order", [1, -1])
def test_a_misplaced_pass_gives_way_to_its_correction(db, order):
    early = [pixel(km(east), frp=7.25, bright_ti4=330 + east, version="2.0NRT") for east in (0, 1, 2)]
    moved = [row | pixel(km(east, 1.2), frp=7.25, version="2") for east, row in enumerate(early[:2])]
    for rows in [early, moved][::order]:
        db.add(*rows)
    assert db.rows("SELECT bright_ti4, stage FROM detections ORDER BY 1") == [(330, 4), (331, 4), (332, 3)]
