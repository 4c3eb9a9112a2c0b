"""The same ground gives the same features, whatever the legend, resolution, projection or tiling of its maps."""

import numpy as np
import pandas as pd
import pytest
import rasterio.warp
from hypothesis import given, settings
from hypothesis import strategies as st
from world import km, pixel

from firesift.pipeline.features.landscape import LATTICES, OWN, STEPS

BOUNDS = (-117, 42.5, -116, 43.5)
COVER = "cover, forest_around, open_around, crop_around, built_around"
TERRAIN = "mean_elevation_m, relief_m, rise_m"
# Forest, open land, crops, built-up land and water, in two of each legend's classes.
CLASSES = {
    "igbp": [(1, 8), (10, 7), (12, 14), (13, 13), (0, 11)],
    "worldcover": [(10, 10), (30, 20), (40, 40), (50, 50), (80, 90)],
    "nlcd": [(42, 41), (71, 52), (82, 82), (22, 24), (11, 95)],
}
RANDOM = np.random.default_rng(0)
GROUND, HEIGHTS = RANDOM.integers(5, size=(20, 20)), RANDOM.uniform(500, 2500, (12, 12))
PIXELS = [pixel(km(*RANDOM.uniform(-25, 25, 2)), "2025-07-25 20:00", frp=30) for _ in range(40)]


def finer(values, times):
    return values.repeat(times, axis=0).repeat(times, axis=1)


def mapped(legend, times):
    """Where it is fine, a fifth of it is speckle of any cover."""
    random, covers = np.random.default_rng(1), finer(GROUND, times)
    if times > 1:
        covers = np.where(random.random(covers.shape) < 0.2, random.integers(5, size=covers.shape), covers)
    return np.array(CLASSES[legend], "uint8")[covers, random.integers(2, size=covers.shape)]


def in_albers(values):
    bounds = rasterio.warp.transform_bounds("EPSG:4326", "EPSG:5070", *BOUNDS)
    target = np.zeros((700, 700), values.dtype)
    rasterio.warp.reproject(
        values,
        target,
        rasterio.transform.from_bounds(*BOUNDS, *values.shape),
        src_crs="EPSG:4326",
        dst_transform=rasterio.transform.from_bounds(*bounds, *target.shape),
        dst_crs="EPSG:5070",
    )
    return target, bounds, "EPSG:5070"


def test_coarse_and_fine_maps_of_any_legend_give_the_same_features_and_scores(db):
    def read_with(*paths):
        db.ok("load", *paths)
        assert "ignores" not in db.run("score").stderr
        found = (
            np.array(db.each(columns, view), float)
            for columns, view in [(COVER, "features"), (TERRAIN, "features"), ("priority", "predictions")]
        )
        found = (*found, db.each("cover_here, local_slope_deg", "features"))
        db.ok("unload", *paths)
        return found

    db.add(*PIXELS)
    coarse = db.raster("land_cover.tif", mapped("igbp", 1)), db.raster("elevation.tif", HEIGHTS.astype("float32"))
    cover, terrain, priority, local = read_with(*coarse)
    assert len(set(cover[:, 0])) == 5
    assert set(local) == {(None, None)}
    db.ok("score")
    without_maps = np.abs(db.each("priority", "predictions") - priority).mean()

    rough = (finer(HEIGHTS, 40) + np.random.default_rng(2).normal(0, 60, (480, 480))).astype("float32")
    halves = [(slice(0, 240), (-117, 42.5, -116.5, 43.5)), (slice(240, None), (-116.5, 42.5, -116, 43.5))]
    tiles = [db.raster(f"dem_{n}.tif", rough[:, part], bounds) for n, (part, bounds) in enumerate(halves)]
    for fine in (
        db.raster("worldcover.tif", mapped("worldcover", 18)),
        db.raster("nlcd.tif", *in_albers(mapped("nlcd", 18))),
    ):
        its_cover, its_terrain, its_priority, local = read_with(fine, *tiles)
        assert its_cover.tolist() == cover.tolist()
        assert its_terrain == pytest.approx(terrain, abs=45)
        assert np.abs(its_priority - priority).mean() < without_maps / 4
        assert not pd.DataFrame(local).isna().any(axis=None)


def test_a_tile_that_comes_later_reaches_the_pixels_beside_it(db):
    db.add(pixel((-116.01, 43)))
    db.ok("load", db.raster("dem_west.tif", np.full((12, 12), 1000, "float32")))
    db.refresh()
    assert db.each(TERRAIN, "features") == [(1000, 0, 0)]
    db.ok("load", db.raster("dem_east.tif", np.full((12, 12), 1900, "float32"), (-116, 42.5, -115, 43.5)))
    db.refresh()
    assert db.each(TERRAIN, "features") == [(1000, 900, -300)]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.floats(-126, -66), st.floats(24, 50)), min_size=1), st.sampled_from(list(LATTICES.values()))
)
def test_each_point_lies_in_its_own_cell_with_the_eight_others_around_it(places, lattice):
    points = pd.DataFrame(places, columns=["longitude", "latitude"]).assign(acquired_at=pd.Timestamp("2024-07-25"))
    cells, around = lattice.cells_around(points, by_year=True)
    centres = cells[["longitude", "latitude"]].to_numpy()[around] * lattice.cells_per_degree
    assert np.abs(centres[:, OWN] - np.array(places) * lattice.cells_per_degree).max() <= 0.5 + 1e-6
    assert centres - centres[:, [OWN]] == pytest.approx(np.broadcast_to(STEPS, centres.shape), abs=1e-6)
    assert set(cells.year) == {2024}
