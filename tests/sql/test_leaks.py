"""No input of any model may tell the future, a fire record or a coordinate."""

import pandas as pd
import pytest

from firesift.models import inputs
from firesift.models.forecast import trees
from firesift.pipeline.demo import season as simulate

# A half-day ends then.
NOW = "2024-07-28 11:00"
PAST = f"""JOIN (SELECT detection_id, acquired_at, satellite, latitude, longitude FROM all_pixels) AS p
    USING (detection_id) WHERE p.acquired_at < '{NOW}' ORDER BY p.acquired_at, p.satellite, p.latitude, p.longitude"""
OF_SAMPLES = (
    "(SELECT f.*, detection_id FROM severity_features AS f JOIN detection_forecasts USING (cluster_day_id)) AS f"
)
READ = {
    "features": [*inputs.FEATURES["context"], *inputs.FEATURES["paper"]],
    "goes_features": inputs.FEATURES["goes"],
    OF_SAMPLES: trees.FEATURES,
    "labels JOIN persistence USING (detection_id)": ["is_wildfire", "is_persistent"],
}
*VIEWS, HINDSIGHT = READ


@pytest.fixture(scope="module")
def then_and_later(new_world):
    """The pixels before a moment, as they stood then, and once the rest of the year and the fire records are in."""

    def snapshot():
        world.ok("score")
        return {
            view: world.frame(f"SELECT {', '.join(dict.fromkeys(names))}, p.latitude, p.longitude FROM {view} {PAST}")
            for view, names in READ.items()
        }

    with new_world() as world, pytest.MonkeyPatch.context() as patch:
        patch.setattr(simulate, "GOES_DAYS", pd.date_range("2024-07-15", "2024-08-10", tz="UTC"))
        simulate.write_season(world.folder, seed=3, scale=0.2, goes=True)
        files = sorted(world.folder.iterdir())
        for name in ("viirs", "goes"):
            rows = pd.read_csv(world.folder / f"simulated_{name}_2024.csv", dtype=str)
            is_past = pd.to_datetime(rows.acq_date + " " + rows.acq_time.str.zfill(4)) < NOW
            world.ok("load", world.csv(rows[is_past]))
        then = snapshot()
        world.ok("load", *files, "--covers", "2024-01-01", "2024-12-31")
        # NASA's own verdict comes with the archive.
        world.rows("UPDATE detections SET nasa_type = 2 * (frp < 2)::int")
        # What is stored is worked out afresh, so that a leak cannot hide behind a missed update.
        world.rows("SELECT refill(store) FROM stores")
        yield then, snapshot()


@pytest.mark.parametrize("view", VIEWS, ids=["VIIRS", "GOES", "forecast"])
def test_later_pixels_and_fire_records_change_no_input(then_and_later, view):
    then, later = (each[view] for each in then_and_later)
    assert len(then) > 100
    assert (then.nunique() > 2).sum() > 15
    pd.testing.assert_frame_equal(then, later)


def test_that_comparison_does_catch_what_looks_ahead(then_and_later):
    then, later = (each[HINDSIGHT] for each in then_and_later)
    for name in READ[HINDSIGHT]:
        assert not then[name].equals(later[name])


@pytest.mark.parametrize("view", VIEWS, ids=["VIIRS", "GOES", "forecast"])
def test_no_input_is_a_coordinate_in_disguise(then_and_later, view):
    rows = then_and_later[1][view].astype(float)
    with_position = rows.corr("spearman", min_periods=100)[["latitude", "longitude"]].abs().max(axis=1)
    assert set(with_position.index[with_position > 0.9]) == {"latitude", "longitude"}
