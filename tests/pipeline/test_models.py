"""The shipped model, and moving between it and others."""

import io
import zipfile

import pandas as pd
import pytest
from heat import front
from served import feed, whole_year
from world import km, pixel

from firesift.models import inputs
from firesift.models.bundle import archive
from firesift.models.detection import boosting
from firesift.pipeline.demo import season as simulate
from firesift.pipeline.scoring import job as scoring
from firesift.pipeline.training import registry

SCORES = """SELECT probability, priority, tier, reasons, s.basis, p_large FROM scored_detections AS s
    LEFT JOIN detection_forecasts USING (detection_id) ORDER BY s.acquired_at, s.latitude, s.longitude, frp"""
ACTIVE = "SELECT origin FROM model_list WHERE is_active"
FORECAST = "SELECT job FROM active_forecast_model JOIN runs USING (run_id)"


def listed(world):
    return pd.read_csv(io.StringIO(world.ok("model", "list")), dtype=str)[
        ["model", "is_active", "origin"]
    ].values.tolist()


@pytest.fixture(scope="module")
def untrained_template(new_world):
    with new_world() as world:
        simulate.write_season(world.folder, seed=1, scale=0.3)
        world.ok("load", world.folder)
        world.ok("score")
        yield world


@pytest.fixture
def untrained(new_world, untrained_template):
    """The simulated season, scored by the shipped model."""
    with new_world(untrained_template.name) as world:
        yield world


def as_if_unseen(world):
    for table in ("models", "forecast_models"):
        world.rows(f"UPDATE {table} SET settings = settings - 'learnt'")


def test_with_no_training_the_shipped_model_scores_forecasts_and_marks_what_it_learnt_from(db):
    assert listed(db) == [["shipped", "t", "shipped"]]
    assert "lone 7-day file" in db.ok("model", "show")
    blaze = [pixel(km(n % 6 * 0.4, n // 6 * 0.4), "2025-07-25 09:30", frp=40) for n in range(36)]
    db.add(*blaze, pixel(km(300), "2025-01-20 20:00", frp=1), pixel(km(300), "2023-07-25 20:00"))
    db.ok("score")
    learnt, speck, *fire = db.each("basis, tier", "predictions")
    assert (learnt[0], speck, set(fire)) == ("in_sample", ("unseen", "low"), {("unseen", "high")})
    assert db.rows("SELECT detections, p_large > 0.1 FROM review_queue") == [(36, True)]
    assert db.each("basis", "detection_forecasts")[:2] == ["in_sample", "unseen"]
    assert listed(db) == [["1", "t", "shipped"]]


def test_run_on_a_lone_feed_ends_with_scores_and_the_card(db):
    said = db.ok("run", path := db.csv([pixel(on="2025-07-25 20:00", frp=900)]), "-o", db.folder / "report.html")
    assert "too few labels to train on" in said
    assert db.value("SELECT count(*) FROM review_queue") == 1
    assert "lone 7-day file" in (db.folder / "report.html").read_text()
    assert "Too few labels" in db.error("run", path, "--until", "2025-07-01")


def test_each_pixel_goes_to_the_classifier_that_reads_what_is_known_of_it():
    known = [{}, {"wind_vs_normal": 1}, {"cover": 0}, {"site_heat_years": 0}, {"cover": 0, "wind_vs_normal": 1}]
    rows = pd.DataFrame(known, columns=list(inputs.CONTEXT), dtype=float)
    assert inputs.stand_in_for(rows).tolist() == [inputs.PIXELS_ALONE] * 2 + [inputs.NO_WEATHER] * 2 + [""]


def test_a_model_must_beat_the_shipped_one_on_rows_that_neither_learnt_from(untrained):
    assert "cannot be compared" in untrained.ok("train")
    assert (untrained.value(ACTIVE), untrained.value(FORECAST)) == ("shipped", "shipped")
    # Simulated fires are not like real ones, so a model of them wins.
    as_if_unseen(untrained)
    assert "not activated" not in untrained.ok("train")
    assert untrained.rows("SELECT origin, sensors FROM model_list WHERE is_active") == [("trained", "VIIRS, GOES")]


def test_a_worse_model_does_not_replace_the_shipped_one_unless_forced(untrained, monkeypatch):
    as_if_unseen(untrained)
    for role in ("probability", "priority"):
        monkeypatch.setitem(boosting.SETTINGS[role], "min_gain_to_split", 1e9)
    assert "the shipped model does at least as well" in untrained.ok("train")
    assert untrained.value(ACTIVE) == "shipped"
    untrained.ok("train", "--force")
    assert (untrained.value(ACTIVE), untrained.value(FORECAST)) == ("trained", "train")


def test_a_back_test_leaves_nothing_of_the_shipped_model_in_use(untrained):
    untrained.ok("train", "--until", "2024-09-30", "--features", "paper")
    untrained.ok("score")
    assert untrained.rows("SELECT origin, sensors FROM model_list WHERE is_active") == [("trained", "VIIRS")]
    assert untrained.rows(FORECAST) == untrained.rows("TABLE forecast_store") == []
    assert untrained.column("SELECT DISTINCT basis FROM predictions ORDER BY 1") == ["out_of_fold", "unseen"]
    untrained.ok("model", "use", "shipped")
    assert (untrained.value(ACTIVE), untrained.value(FORECAST)) == ("shipped", "shipped")


def test_an_exported_model_gives_the_same_scores_elsewhere(season, untrained):
    season.ok("model", "export", "-o", path := season.folder / "mine.zip")
    shipped = untrained.rows(SCORES)
    assert "is model 2" in untrained.ok("model", "import", path)
    assert listed(untrained) == [["1", "t", "shipped"], ["2", "f", "imported"]]
    assert "is model 2" in untrained.ok("model", "import", path, "--use")
    untrained.ok("score")
    assert shipped != untrained.rows(SCORES) == season.rows(SCORES)
    assert "simulated VIIRS detections" in untrained.ok("model", "show") == season.ok("model", "show")
    untrained.ok("model", "use", 1)
    untrained.ok("score")
    assert untrained.rows(SCORES) == shipped


def test_a_bad_file_or_name_is_one_error_and_changes_nothing(db):
    (cut := db.folder / "cut.zip").write_bytes(archive.SHIPPED.read_bytes()[:100_000])
    assert "cut.zip: it is damaged" in db.error("model", "import", cut)
    with zipfile.ZipFile(newer := db.folder / "newer.zip", "w") as bundle:
        bundle.writestr("manifest.json", '{"format": 99}')
    assert "newer.zip: its format, 99, is newer" in db.error("model", "import", newer, "--use")
    for name in ("7", "best", "1; DROP TABLE models"):
        assert f"There is no model {name}" in db.error("model", "use", name)
    assert "no model 7" in db.error("model", "export", 7, "-o", db.folder / "none.zip")
    assert db.rows("TABLE runs") == list(db.folder.glob("none*")) == []


def test_a_later_release_brings_its_own_shipped_model_but_leaves_a_chosen_one(db, monkeypatch):
    db.add(*front(2))
    db.ok("score")
    monkeypatch.setattr(registry, "_shipped_checksum", lambda: "of a later release")
    assert listed(db) == [["1", "f", "shipped"], ["shipped", "t", "shipped"]]
    db.ok("score")
    assert db.rows("SELECT DISTINCT p.model_id, f.model_id FROM predictions AS p, forecast_store AS f") == [(2, 2)]
    db.ok("model", "import", archive.SHIPPED, "--use")
    monkeypatch.setattr(registry, "_shipped_checksum", lambda: "of the next")
    db.ok("score")
    assert db.value(ACTIVE) == "imported"


def test_recalibration_fits_local_labels_and_leaves_the_trees(db, untrained):
    assert "0 wildfires" in db.error("model", "recalibrate")
    as_if_unseen(untrained)
    # Here only one in three of the wildfires is on record.
    untrained.rows("UPDATE label_store SET (is_wildfire, fire_id) = (false, NULL) WHERE hashtext(fire_id) % 3 <> 0")
    brier = (
        "SELECT avg((probability - is_wildfire::integer) ^ 2) FROM predictions JOIN training_set USING (detection_id)"
    )
    before = untrained.value(brier)
    assert "Model 2 is active" in untrained.ok("model", "recalibrate")
    untrained.ok("score")
    assert untrained.value(brier) < 0.9 * before
    assert untrained.rows("SELECT count(*), count(DISTINCT boosters) FROM models") == [(2, 1)]
    assert "local detections" in untrained.ok("model", "show")


def test_a_backlog_is_scored_in_slices_behind_the_live_pixels_and_ends_as_if_scored_at_once(
    db, untrained_template, monkeypatch
):
    monkeypatch.setattr(scoring, "BACKLOG_SLICE", 700)
    db.ok("load", *untrained_template.folder.glob("simulated*"))
    scorer, live = scoring.Scorer(), pd.Timedelta(days=60).to_pytimedelta()
    scorer.score(db.url, live)
    newest, waiting = db.rows("SELECT clock(), max(acquired_at) FROM unscored_detections")[0]
    assert newest == db.value("SELECT max(acquired_at) FROM detections") > waiting + live
    while scorer.has_backlog:
        scorer.score(db.url, live)
    assert not db.value("SELECT is_anything_pending()")
    assert db.rows(SCORES) == untrained_template.rows(SCORES)
    clusters = "SELECT first_seen, last_seen, detections, tier, status FROM clusters ORDER BY 1, 2, 3, 4, 5"
    assert db.rows(clusters) == untrained_template.rows(clusters)


def test_a_first_watch_has_a_queue_and_brings_history_and_places_behind_it(db, services):
    now = pd.Timestamp.now("UTC")
    whole_year(db, services)
    flare = [pixel(km(50), f"{now.year - 1}-{month:02}-{day:02} 09:00") for month in (3, 4, 5) for day in range(1, 29)]
    path = f"data/country/viirs-snpp/{now.year - 1}/viirs-snpp_{now.year - 1}_United_States.csv"
    services.put(path, db.csv(flare).read_text())
    recently = now.floor("D") - pd.Timedelta(hours=15)
    feed(services, N20=[pixel(on=recently, frp=900), pixel(km(50), recently)])
    said = db.run("watch", "--once")
    assert said.exit_code == 0, said.output
    assert db.column("SELECT county FROM review_queue WHERE rank = 1") == ["Sage County"]
    assert db.each("likely_source", "predictions")[-1] == "persistent"
    assert not db.value("SELECT is_anything_pending()")
    db.ok("watch", "--once")
    assert len(services.requests(path)) == 1
