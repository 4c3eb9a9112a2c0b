import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from world import real_data

from firesift.models.networks import images, splits
from firesift.pipeline.demo import scenes as simulate
from firesift.pipeline.features.scenes import SceneFiles
from firesift.pipeline.load.formats.scenes import fingerprint
from firesift.pipeline.training import tensorflow

QUICK = ["--size", 16, 16, "--epochs", 2, "--alpha", 0.1, "--alpha", 0.5, "--beta", 0.02, "--resamples", 50]


def scene(db, fire_pixels=0, name="2021-02-04.tif", bands=23, change=lambda values: values):
    values = np.random.default_rng(0).uniform(1, 17, (bands, 20, 20)).round().astype("float32")
    values[-1] = np.where(np.arange(400) < fire_pixels, 2106, np.nan).reshape(20, 20)
    (db.folder / "fire_1").mkdir(exist_ok=True)
    return db.raster(f"fire_1/{name}", change(values), (714375, 4252500, 721875, 4260000), "EPSG:32610")


def streamed(*paths):
    return SceneFiles([(str(path), fingerprint(path)) for path in paths], np.array([0]), (20, 20))


def test_scenes_load_with_their_classes_and_footprints(db):
    for day, count in enumerate([0, 1, 8, 9, 28, 29]):
        scene(db, count, f"2021-02-1{day}.tif")
    db.text("year,fire,images,latitude,longitude\n2021,fire_1,6,38.4,-120.5")
    db.ok("load", db.folder)
    classes = db.column("SELECT class FROM scene_classes ORDER BY observed_on")
    assert classes == ["insignificant", "small", "small", "medium", "medium", "large"]
    assert db.value("SELECT bool_and(ST_Contains(geom, ST_Point(-120.5, 38.43, 4326))) FROM scenes")
    assert db.value("SELECT count(*) FROM incidents") == 0
    assert db.ok("load", db.folder / "fire_1").count("0 added, 1 already there") == 6


def test_the_real_scenes_and_the_papers_split(db):
    folder = real_data() / "wildfirespreadts"
    db.ok("load", folder)
    assert db.column("SELECT fire_pixels FROM scenes ORDER BY observed_on") == [4, 0, 34, 32, 0, 4, 10, 0]
    fires = pd.read_csv(folder / "fires.csv")
    days = fires.loc[fires.index.repeat(fires.images)].reset_index()
    parts = splits.by_group(days.fire)
    assert parts.value_counts().to_dict() == {"train": 9641, "test": 2098, "validation": 1868}
    assert (parts.str[:3] == days.paper_split.str[:3]).all()


def test_bad_scenes_are_named_and_refused(db):
    cut = scene(db, name="2021-02-01.tif")
    cut.write_bytes(cut.read_bytes()[:-9000])
    for path, cause in [
        (cut, "cannot be read"),
        (scene(db, name="2021-02-02.tif", bands=22), "this has 22"),
        (scene(db, name="2021-02-03.tif", change=lambda values: values[::-1] * 1000), "band 23"),
        (scene(db, name="2021-02-31.tif"), "named after its day"),
    ]:
        assert cause in (error := db.error("load", path))
        assert path.name in error
    assert db.value("SELECT count(*) FROM scenes") == 0
    assert "No scenes" in db.error("severity", "study")
    db.ok("load", scene(db))
    assert "too few separate fires" in db.error("severity", "study")


def test_band_23_is_never_an_input_and_a_missing_band_is_the_mean(db):
    def without_wind(values):
        values[6:8] = np.nan
        return values

    paths = [scene(db, 0, "2021-02-01.tif"), scene(db, 99, "2021-02-02.tif"), scene(db, change=without_wind)]
    db.ok("load", *paths)
    assert db.column("SELECT missing_bands FROM scenes ORDER BY observed_on") == [[], [], [7, 8]]
    files = streamed(*paths)
    calm, burning, windless = map(files.read, range(3))
    assert calm.shape == (20, 20, 22)
    assert (calm == burning).all()
    assert (calm == files.read(0)).all()
    assert (windless == calm * ~np.isin(np.arange(22), [6, 7])).all()
    assert len(np.unique(calm[..., 16])) == 17


def test_a_scene_that_changed_after_loading_is_not_used(db):
    files = streamed(scene(db))
    scene(db, 5)
    with pytest.raises(Exception, match="changed since it was loaded"):
        files.read(0)


def test_streaming_holds_no_scene_in_memory(db):
    files = streamed(*[scene(db)] * 300)
    files.read(0)
    tracemalloc.start()
    for position in range(300):
        files.read(position)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 300 * 20 * 20 * 22 / 10


@given(st.integers(0, 359), st.booleans(), st.booleans(), st.integers(-180, 180), st.floats(0.8, 1.2))
def test_the_wind_still_blows_at_the_same_spot_after_any_warp(bearing, mirror, upside_down, turn, zoom):
    image = np.zeros((101, 81, 4), "int8")
    row, column = round(50 - 30 * np.cos(np.radians(bearing))), round(40 + 30 * np.sin(np.radians(bearing)))
    image[row - 1 : row + 2, column - 1 : column + 2, 0] = 100
    image[..., 1], image[..., 2] = (images.angle_bytes(np.array(bearing), period) for period in (360, 180))
    image[..., 3] = np.random.default_rng(bearing).choice([-113, 14, 99], (101, 81))
    image[:9, :, 1] = 0
    warped = images.warped(image, images.Warp(mirror, upside_down, turn, zoom), {1: 360, 2: 180})
    down, right = np.argwhere(warped[..., 0]).mean(axis=0) - (50, 40)
    for band, period in ((1, 360), (2, 180)):
        gap = images.angle_degrees(warped[50, 40, band], period) - np.degrees(np.arctan2(right, -down))
        assert abs((gap + period / 2) % period - period / 2) < 4
    assert np.hypot(down, right) == pytest.approx(30 * zoom, abs=1.5)
    assert set(np.unique(warped[..., 3])) <= {-113, 0, 14, 99}
    assert set(np.unique(warped[..., 1])) <= {0, warped[50, 40, 1]}


def test_oversampling_keeps_every_image_and_lifts_the_rare_classes():
    actual = np.repeat([0, 1, 3], [100, 4, 70])
    drawn = images.oversampled(actual, np.random.default_rng(0))
    assert set(drawn) == set(range(174))
    assert np.bincount(actual[drawn]).tolist() == [100, 50, 0, 70]


def test_splits_by_year_and_by_overlap():
    fires = pd.Series([*"abcdefg", "g"])
    days = pd.to_datetime(
        pd.Series(["2019-07-01"] * 3 + ["2019-08-01", "2019-08-01", "2021-07-01", "2019-12-31", "2020-01-01"])
    )
    parts = splits.by_year(fires, days, 2020).fillna("unused").tolist()
    assert sorted(parts[:5]) == ["train"] * 4 + ["validation"]
    assert parts[5:] == ["unused", "test", "test"]
    west = np.array([0, 8, 16, 0, 50, 0, 0, 0])
    assert "".join(splits.overlapping(fires, days, shapely.box(west, 0, west + 10, 10))) == "aaadefgg"


def test_the_whole_protocol_on_simulated_scenes_here_and_on_dask(db, page):
    from distributed import LocalCluster

    simulate.write_scenes(db.folder, fires=14, size=(24, 20))
    db.ok("load", db.folder)
    assert "15 fits made" in db.ok("severity", "study", *QUICK)
    assert db.value("SELECT count(published) FROM current_metrics") == 32
    assert db.value("SELECT count(DISTINCT model) FROM severity_predictions WHERE scene_id IS NOT NULL") == 14
    assert db.value("SELECT count(DISTINCT fire) FROM severity_predictions JOIN scenes USING (scene_id)") == 3
    priced = """SELECT bool_and(abs(simulated_cost - value) < 1), count(*) FROM severity_costs
        JOIN metrics USING (run_id, model, setting) WHERE metric = 'total_cost'"""
    assert db.rows(priced) == [(True, 14 * 4 + 3 + 2 * 3)]
    unequal = """SELECT setting, metric FROM metrics WHERE metric LIKE 'calls_%' AND setting <> 'own calls'
        GROUP BY 1, 2 HAVING max(value) - min(value) > 1e-6"""
    assert db.rows(unequal) == []
    grid = db.frame("SELECT * FROM metrics WHERE model = 'grid'").pivot(
        index="setting", columns="metric", values="value"
    )
    sound = grid[grid.classes_called >= min(3, grid.classes_called.max())]
    chosen = db.value("SELECT settings -> 'hybrid' FROM runs")
    assert sound.validation_cost.idxmin() == f"alpha {chosen['alpha']}, beta 0.02"

    db.ok("report", "--output", db.folder / "report.html")
    page.goto((db.folder / "report.html").as_uri())
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    assert page.locator("img").count() == 2
    for words in ("Always Large", "Same as today", "Blind", "Cost-Bayes", "Wilcoxon", "2,000 other cost matrices"):
        assert words in page.inner_text("body")

    assert "0 fits made" in db.ok("severity", "study", *QUICK)
    costs = "SELECT model, value FROM current_metrics WHERE metric = 'log_loss' ORDER BY 1"
    alone = dict(db.rows(costs))
    db.rows("DELETE FROM study_fits WHERE ctid IN (SELECT ctid FROM study_fits LIMIT 2)")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads=2"]
        with subprocess.Popen([*command, "--no-nanny", "--no-dashboard", "--host=127.0.0.1"], cwd=db.folder) as worker:
            try:
                assert "2 fits made" in db.ok("severity", "study", *QUICK, "--scheduler", cluster.scheduler_address)
            finally:
                worker.kill()
    assert dict(db.rows(costs)) == pytest.approx(alone, rel=1e-3)


def test_without_tensorflow_the_error_names_the_extra(db, monkeypatch):
    monkeypatch.setattr(tensorflow, "find_spec", lambda _: None)
    for job in ("study", "train", "demo"):
        assert "[tensorflow]" in db.error("severity", job)
