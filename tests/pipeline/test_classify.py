import csv
import io
import json
import zipfile

import geopandas
import openpyxl
import pandas as pd
import pytest
from world import km, pixel

from firesift.pipeline.classify import files
from firesift.pipeline.demo import season as simulate

DAY = "2025-07-25"
ADDED = ["probability", "priority", "tier", "likely_source", "cluster_id", "reasons", "basis", "not_scored"]
BLAZE = [pixel(km(n % 6 * 0.4, n // 6 * 0.4), f"{DAY} 09:30", frp=40) for n in range(36)]
TABLES = "SELECT relname FROM pg_class WHERE relnamespace = 'firesift'::regnamespace AND relkind = 'r'"


def classified(world, path, *options):
    return pd.read_csv(io.StringIO(world.ok("classify", path, *options)))


def everything(world):
    names = world.column(TABLES)
    sums = (f"SELECT '{name}', sum(hashtext(t::text)) FROM {name} AS t" for name in names)
    return sorted(world.rows(" UNION ALL ".join(sums)))


def test_rows_come_back_untouched_and_in_order_and_those_not_scored_say_why(db):
    header = "Note,latitude,longitude,acq_date,acq_time,satellite,frp,version,tier,Note"
    given = [
        ["=1+1", "43.000010", "-116.5", DAY, "0930", "N", "5.50", "2.0NRT", "mine", 'a "b",\nc'],
        ["007", "19.4", "-155.3", DAY, "0930", "N", "5", "2.0NRT", "", ""],
        ["", "134.2", "-116.5", DAY, "0930", "N", "5", "2.0NRT", "", "é"],
        ["", "43", "-110", DAY, "0930", "Aqua", "5", "6.1NRT", "", ""],
        ["", "43", "-110", DAY, "0930", "N", "", "2.0NRT", "", ""],
        ["", "43", "-110", DAY, "0930", "L8", "5", "", "", ""],
        ["again", "43.000010", "-116.5", DAY, "0930", "N", "5.50", "2.0NRT", "", ""],
        ["replaced", "43.0004", "-116.5", DAY, "0930", "N", "5.1", "2.0URT", "", ""],
        ["earlier", "40", "-100", "2025-07-24", "2000", "N21", "700", "2.0NRT", "", ""],
    ]
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows([header.split(","), *given])
    result = db.run("classify", db.text(text.getvalue()), "-o", out := db.folder / "out.csv")
    names, *rows = csv.reader(io.StringIO(out.read_text()))
    assert names == [*header.split(","), *(name.replace("tier", "firesift_tier") for name in ADDED)]
    assert [row[:10] for row in rows] == given
    assert [row[-1] for row in rows] == [
        *("", "outside the contiguous United States", "latitude is 134.2", "MODIS is not scored", "frp is blank"),
        *("satellite is L8", "", "", ""),
    ]
    assert all((row[10] == "") == (row[-1] != "") for row in rows)
    assert rows[0][10:] == rows[6][10:] == rows[7][10:]
    assert (rows[0][14], rows[8][14]) == ("2", "1")
    assert "Scored 4 of 9 rows" in result.stderr


def test_it_gives_the_scores_of_load_and_score_and_changes_nothing(season):
    simulate.write_season(season.folder, seed=1, scale=0.3, live_week=True, goes=True)
    week = pd.concat(pd.read_csv(season.folder / f"simulated_{each}_7d.csv", dtype=str) for each in ("feed", "goes"))
    season.ok("model", "use", "shipped")
    before = everything(season)
    found = classified(season, path := season.csv(week.sample(frac=1, random_state=0)))
    assert everything(season) == before
    assert found.not_scored.isna().all()

    season.ok("load", path)
    season.ok("score")
    stored = season.frame("SELECT * FROM scored_pixels WHERE acquired_at > '2025-07-01'")
    assert stored.sensor.nunique() == 2
    assert "persistent" in set(found.likely_source)

    def comparable(rows):
        rows = rows.astype(dict.fromkeys(ADDED[:2], "float32"))
        together = rows.groupby("cluster_id").priority.transform("max")
        return set(rows[ADDED[:4] + ADDED[5:7]].assign(together=together).itertuples(index=False))

    assert comparable(found) == comparable(stored)
    pd.testing.assert_frame_equal(classified(season, path), found)


def test_fires_has_one_row_for_each_likely_wildfire_over_the_whole_file(db):
    later = [pixel(km(3, n * 0.4), "2025-07-26 09:10", frp=30) for n in range(12)]
    abroad = [row | {"latitude": row["latitude"] - 15, "longitude": row["longitude"] + 9} for row in BLAZE]
    path = db.csv([pixel(km(400), "2025-01-20 20:00", frp=1), *BLAZE, *later, *abroad])
    fires, rows = classified(db, path, "--fires"), classified(db, path)
    assert fires[["detections", "is_in_us"]].values.tolist() == [[48, True], [36, False]]
    assert (fires.first_seen[0][:16], fires.last_seen[0][:16]) == (f"{DAY} 09:30", "2025-07-26 09:10")
    assert set(fires.cluster_id) == set(rows.cluster_id[rows.probability >= 0.5])
    assert "2 likely wildfires (1 across the border)" in db.run("classify", path).stderr


def test_a_spreadsheet_and_a_layer_keep_text_as_text_and_every_row(db):
    odd = {"note": "=HYPERLINK(1)", "fid": "x", "Geometry": "y", "geom": "z", "code": "007"}
    path = db.csv([row | odd for row in [*BLAZE[:2], pixel(on=DAY, latitude="north")]])
    for ending in ("xlsx", "gpkg", "geojson", "parquet", "kml"):
        db.ok("classify", path, "-o", db.folder / f"out.{ending}")
    header, first, *others = openpyxl.load_workbook(db.folder / "out.xlsx").active.rows
    cells = {name.value: (cell.value, cell.data_type) for name, cell in zip(header, first, strict=True)}
    assert [cells[name] for name in ("note", "acq_time", "frp")] == [(odd["note"], "s"), ("0930", "s"), (40, "n")]
    assert len(others) == 2
    layers = [geopandas.read_file(db.folder / f"out.{ending}") for ending in ("gpkg", "geojson")]
    for layer in [*layers, geopandas.read_parquet(db.folder / "out.parquet")]:
        assert layer.geometry.isna().tolist() == [False, False, True]
        assert (layer.geometry[1].x, layer.code[0], layer.fid[0]) == (BLAZE[1]["longitude"], "007", "x")
        assert layer.probability.dtype.kind == "f"
    # What was no formula in a workbook does not become one in CSV.
    assert classified(db, db.folder / "out.xlsx").note[0] == f"'{odd['note']}"


def test_files_as_people_have_them_give_the_same_scores(db):
    rows = pd.DataFrame(BLAZE)
    plain = classified(db, db.csv(rows))[ADDED]
    european = "My fires\n\n" + rows.rename(columns=str.upper).to_csv(index=False, sep=";", decimal=",")
    with zipfile.ZipFile(packed := db.folder / "download.zip", "w") as archive:
        archive.writestr("a_archive.csv", rows[:20].assign(type=0).to_csv(index=False))
        archive.writestr("b_nrt.csv", rows[20:].to_csv(index=False))
    renamed = db.csv(rows.rename(columns={"frp": "power"}))
    for given in (
        [db.text(european)],
        [packed],
        [renamed, "--column", "frp=power"],
        [db.text(json.dumps(BLAZE), ".json")],
    ):
        pd.testing.assert_frame_equal(classified(db, *given)[ADDED], plain)
    assert list(classified(db, db.text(",".join(rows) + "\n"))) == [*rows, *ADDED]


def test_bad_input_is_one_error_and_no_file(db, monkeypatch):
    out, good = db.folder / "out.csv", db.csv(BLAZE)
    for path, cause in [
        (db.csv([{"x": 1, "y": 2, "IncidentName": "Park"}]), "no table of hot pixels"),
        (db.csv(pd.DataFrame(BLAZE).drop(columns="frp")), "no column frp"),
        (db.csv([pixel(latitude=-116.5, longitude=43)]), "swapped"),
        (db.text(good.read_text()[:-20]), "cut short"),
    ]:
        assert cause in db.error("classify", path, "-o", out)
    assert "the ending picks the format" in db.error("classify", good, "-o", db.folder / "out.shp")
    assert "replace the file itself" in db.run("classify", good, "-o", good).stderr
    monkeypatch.setattr(files, "MOST_ROWS", 10)
    assert "more than 10 rows" in db.error("classify", good, "-o", out)
    assert not list(db.folder.glob("*out*"))


def test_goes_rows_say_so_where_the_model_has_no_classifier_for_them(season):
    rows = [pixel(on=f"{DAY} 20:01", satellite="G18", confidence=10), pixel(on=f"{DAY} 20:00")]
    assert classified(season, season.csv(rows)).not_scored.fillna("").tolist() == [
        "the active model has no classifier for GOES",
        "",
    ]


@pytest.mark.parametrize("options", [[], ["--fires"]])
def test_a_file_with_nothing_to_score_still_comes_back(db, options):
    assert len(classified(db, db.csv([pixel(satellite="Terra")]), *options)) == (not options)
