import json
import pickle
import re
import zipfile

import lightgbm as lgb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firesift.models import inputs
from firesift.models.bundle import archive, card
from firesift.models.bundle.archive import Bundle, BundleError
from firesift.models.detection.recalibration import correction
from firesift.models.splits import UnsplittableError, periods_by_block, stored_basis

TREES = "trees/VIIRS/probability/-1.txt"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A real bundle of a few trees, one of whose features is a class."""
    random = np.random.default_rng(0)
    seen = np.column_stack([random.normal(size=900), random.integers(5, size=900)])
    rows = lgb.Dataset(seen, seen[:, 0] + (seen[:, 1] == 3) > 0.5, categorical_feature=[1])
    trees = lgb.train({"objective": "binary", "verbose": -1, "num_leaves": 5}, rows, 3).model_to_string()
    known = {
        "trained_until": "2024-09-30T20:00:00+00:00",
        "fold_of_block": {},
        "calibration": [1.0, 0.0],
        "review_priority": 0.5,
        "rasters": {},
        "familiar": {"ecoregion": [], "sensor": ["SNPP"], "season": [7]},
    }
    part = {
        "features": ["frp", "cover"],
        "settings": known,
        "boosters": {"probability/-1": trees, "priority/-1": trees},
    }
    bundle = Bundle("context", part, card.card(["made-up rows"], {}, []))
    archive.write(bundle, path := tmp_path_factory.mktemp("bundle") / "small.zip")
    return bundle, path


def edited(path, member, change):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(copy := path.with_name("edited.zip"), "w") as new:
        for name in old.namelist():
            content = change(old.read(name).decode()) if name == member else old.read(name)
            if content is not None:
                new.writestr(name, content)
    return copy


def test_a_bundle_comes_back_the_same_and_is_written_the_same(small, tmp_path):
    bundle, path = small
    assert vars(archive.read(path)) == vars(bundle)
    archive.write(archive.read(path), tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("member", "old", "new", "cause"),
    [
        (archive.MANIFEST, '"format": 1', '"format": 2', "newer than this firesift"),
        (archive.MANIFEST, '"frp"', '"moon_phase"', "does not have: moon_phase"),
        (archive.MANIFEST, '"frp"', '"frp FROM models; --"', "does not have: frp FROM"),
        (archive.MANIFEST, '"frp"', '"is_wildfire"', "does not have: is_wildfire"),
        (archive.MANIFEST, '"frp",', "", "not what the manifest describes"),
        (archive.MANIFEST, '"VIIRS": {', '"MODIS": {', "does not know: MODIS"),
        (archive.MANIFEST, '"review_priority": 0.5', '"review_priority": "high"', "VIIRS.review_priority"),
        (archive.MANIFEST, '"review_priority": 0.5', '"review_priority": NaN', "damaged"),
        (archive.MANIFEST, '"fold_of_block": {}', '"fold_of_block": {"40,-120": 2}', "lacks the trees priority/2"),
        (archive.MANIFEST, "made-up", r"\\u001b[2J", "card.learnt_from"),
        (TREES, r"left_child=\d", "left_child=0", "no tree"),
        (TREES, r"split_feature=\d", "split_feature=7", "no tree"),
        (TREES, "num_leaves=5", "num_leaves=9", "cut short"),
        (TREES, "(?s)Tree=2.*", "", "do not end"),
    ],
)
def test_a_bad_bundle_is_refused_with_its_cause(small, member, old, new, cause):
    with pytest.raises(BundleError, match=cause):
        archive.read(edited(small[1], member, lambda text: re.sub(old, new, text, count=1)))


def test_a_missing_member_or_a_pickle_is_refused_and_runs_nothing(small, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (tmp_path / "model.pkl").write_bytes(trap := pickle.dumps(Trap()))
    for member in (TREES, archive.MANIFEST):
        for content in (None, trap, "[]"):
            with pytest.raises(BundleError, match="damaged"):
                archive.read(edited(small[1], member, lambda _, content=content: content))
    with pytest.raises(BundleError, match="no firesift model"):
        archive.read(tmp_path / "model.pkl")
    assert not (tmp_path / "ran").exists()


@settings(max_examples=150)
@given(st.data())
def test_a_damaged_file_is_refused_or_reads_as_it_was(small, data):
    bundle, path = small
    content = bytearray(path.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    content[place:] = data.draw(st.sampled_from([b"", bytes([content[place] ^ 0x55]) + content[place + 1 :]]))
    (damaged := path.with_name("damaged.zip")).write_bytes(content)
    try:
        assert vars(archive.read(damaged)) == vars(bundle)
    except BundleError as error:
        assert "damaged" in str(error) or "unpacks" in str(error)  # noqa: PT017


@settings(max_examples=300)
@given(st.integers(0, 10**6), st.sampled_from("0123456789-. =\n"))
def test_edited_trees_are_refused_or_can_be_run(small, place, character):
    def change(text):
        at = place % text.index("end of trees")
        return text[:at] + character + text[at + 1 :]

    try:
        trees = archive.read(edited(small[1], TREES, change)).viirs["boosters"]["probability/-1"]
    except BundleError:
        return
    assert np.isfinite(lgb.Booster(model_str=trees).predict([[0, 3], [9, np.nan], [-9, 1]])).all()


def test_the_shipped_model_is_small_sound_whole_and_holds_no_rows():
    bundle = archive.read(archive.SHIPPED)
    assert archive.SHIPPED.stat().st_size <= 5_000_000
    assert set(bundle.parts()) == {"VIIRS", "GOES", "forecast", *(f"VIIRS {name}" for name in inputs.STAND_INS)}
    assert not {name for part in bundle.parts().values() for name in part["features"]} & set(inputs.SCHEME_BOUND)
    assert any("lone 7-day file" in test["on"] for test in bundle.card["scored"])
    # Of where and when it learnt, it keeps only blocks of five degrees and their first and last days.
    places = {block for part in bundle.parts().values() for block in part["settings"]["learnt"]}
    assert all(int(degrees) % 5 == 0 for block in places for degrees in block.split(","))
    assert len(json.dumps([part["settings"] for part in bundle.parts().values()])) < 60_000


def test_only_the_places_and_periods_that_were_learnt_are_in_sample():
    def moments(*days):
        return pd.Series(pd.to_datetime(days, utc=True, format="ISO8601"))

    learnt = periods_by_block(pd.Series(list("aaab")), moments("2022-01-01", "2022-01-20", "2024-07-01", "2023-01-01"))
    known = {"learnt": learnt, "fold_of_block": {}, "trained_until": "2024-07-01T00:00:00+00:00"}
    asked = moments("2022-01-10", "2022-01-20 23:59", "2023-01-01", "2023-01-01", "2024-07-02", "2022-01-10")
    assert (stored_basis(pd.Series(list("aaabac")), asked, known) == "in_sample").tolist() == [1, 1, 0, 1, 0, 0]


@pytest.mark.parametrize(("events", "least", "most"), [(2000, 1.3, 1.7), (20, 0, 1.2)])
def test_recalibration_finds_a_shift_and_trusts_few_labels_less(events, least, most):
    random = np.random.default_rng(1)
    odds = random.normal(-1, 2, events)
    y = random.random(events) < 1 / (1 + np.exp(-odds - 1.5))
    rows = pd.DataFrame({"is_wildfire": y, "latitude": np.arange(events) % 40, "longitude": np.arange(events) // 40})
    rows = rows.assign(fire_id=rows.index.astype(str).where(y), probability=1 / (1 + np.exp(-odds)))
    # Many pixels of one fire are no more evidence than one.
    found, repeated = (correction(each, each.probability) for each in (rows, pd.concat([rows] * 30)))
    assert least < found.intercept < most
    assert repeated.intercept == pytest.approx(found.intercept, abs=1e-3)
    with pytest.raises(UnsplittableError, match="0 wildfires"):
        correction(rows[~y], rows.probability[~y])
