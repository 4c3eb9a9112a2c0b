import csv
import gzip
import io
import zipfile
from datetime import date, datetime, time

import geopandas as gpd
import openpyxl
import pandas as pd
import pyogrio
import pytest
import shapely
from world import feature, km, perimeter, pixel, square_km

from firesift.pipeline.load.formats import delimited, files
from firesift.pipeline.load.formats.table import Hints

HEADER = "latitude,longitude,acq_date,acq_time,satellite,frp,confidence,daynight"
CLEAN = f"{HEADER}\n43.10001,-116.5,2024-07-25,0949,N,1234.5,n,N\n43.2,-116.5,2024-07-03,2005,N,2.25,h,D\n"
STORED = """SELECT latitude, longitude, to_char(acquired_at, 'YYYY-MM-DD HH24:MI'), satellite, frp, confidence, is_day
    FROM detections ORDER BY 1"""
EXPECTED = [
    (43.10001, -116.5, "2024-07-25 09:49", "SNPP", 1234.5, 1, False),
    (43.2, -116.5, "2024-07-03 20:05", "SNPP", 2.25, 2, True),
]


def changed(*pairs, text=CLEAN):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        text = text.replace(old, new)
    return text


AS_SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + changed("\n", "\r\n"),
    "no final newline": CLEAN.strip(),
    "tabs": changed(",", "\t"),
    "european": changed(",", ";", "1234.5", "1.234:5", ".5;", ",5;", "3.", "3,", ".25", ",25", ":5", ",5"),
    "thousands": changed("1234.5", '"1,234.5"'),
    "capitals and spaces": changed(",", ", ", "acq_", "Acq ").upper(),
    "title and empty rows": "FIRMS export\n\n" + changed("N\n", "N\n\n,,,,,,,\n"),
    "joined files": CLEAN + CLEAN,
    "month first": changed("2024-07-25", "7/25/2024", "2024-07-03", "7/3/2024", "0949", "949"),
    "day first": changed("2024-07-25", "25.07.24", "2024-07-03", "03.07.24", "0949", "09:49", "2005", "8:05:00 PM"),
    "month names": changed("2024-07-25", "25 Jul 2024", "2024-07-03", '"July 3, 2024"'),
    "utf-16": changed(",", "\t").encode("utf-16"),
    "dBASE's header": changed("latitude,", '"LATITUDE,N,19,11",', "acq_date,", '"ACQ_DATE,D",'),
    "whole times": changed(
        "acq_time", "esritimeutc", "0949", "2024/07/25 09:49:00+00", "2005", "2024/07/03 20:05:00+00"
    ),
    "words": changed(",n,", ",nominal,", ",h,", ",High,", ",N,", ",Suomi NPP,"),
}


@pytest.mark.parametrize("text", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_gives_the_same_rows(db, text):
    db.ok("load", db.text(text))
    assert db.rows(STORED) == EXPECTED


def test_every_container_gives_the_same_rows(db):
    plain = db.text(CLEAN)
    rows = pd.read_csv(plain)
    parquet, shapefile, archive = db.path(".parquet"), db.path(".shp"), db.path(".zip")
    rows.to_parquet(parquet)
    gpd.GeoDataFrame(rows, geometry=gpd.points_from_xy(rows.longitude, rows.latitude), crs=4326).to_file(shapefile)
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("About.txt", "Thank you")
        for part in db.folder.glob(f"{shapefile.stem}.*"):
            packed.write(part, f"inside/{part.name}")
    db.ok("load", db.text(gzip.compress(CLEAN.encode()), ".csv.gz"))
    pyogrio.write_dataframe(rows, sheet := db.path(".ods"))
    for path in (plain, parquet, archive, sheet, db.text(rows.to_json(orient="records"), ".json")):
        assert "0 added, 2 already there" in db.ok("load", path)
    assert db.rows(STORED) == EXPECTED


def workbook(db, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path := db.path(".xlsx"))
    return path


def test_a_spreadsheet_as_people_keep_it_gives_the_same_rows(db):
    first = [43.10001, -116.5, date(2024, 7, 25), 949, "N", 1234.5, "n", "N"]
    second = ["43.2", -116.5, "2024-07-03", time(20, 5), "N", 2.25, "h", "D"]
    rows = [["FIRMS export"], [], *([None, *row] for row in (HEADER.split(","), first, [], second))]
    db.ok("load", workbook(db, [["Notes"], ["Saved on Monday"]], rows))
    assert db.rows(STORED) == EXPECTED
    assert "line 7: frp is hot" in db.error("load", workbook(db, [*rows, [None, *first[:5], "hot"]]))
    assert "(Sheet2): not loaded\n  no header" in db.ok("load", workbook(db, rows, [first]))
    assert "no table or layer that firesift knows" in db.error("load", workbook(db, [["Notes"]]))

    found = datetime(2024, 7, 25, 13, 5)
    db.ok("load", workbook(db, [["IncidentID", "FireDiscoveryDateTime", "x", "y"], [123, found, -116.5, 43]]))
    assert db.rows("SELECT fire_id, discovered_at::timestamp FROM incidents") == [("2024-123", found)]


BAD = {
    "missing column": (changed("frp", "power"), "no column frp"),
    "out of range": (changed("1234.5", "-999"), "line 2: frp is -999"),
    "swapped": (
        changed("43.2,-116.5", "-116.5,43.2"),
        "line 3: latitude is -116.5. Are latitude and longitude swapped",
    ),
    "swapped in the east": (changed("43.2,-116.5", "-80.1,35.5"), "swapped"),
    "blank position": (changed("43.2,", ","), "line 3: latitude is blank"),
    "null island": (changed("43.2,-116.5", "0,0"), "lost position"),
    "truncated": (CLEAN[:-14], "line 3: 4 fields where the header has 8"),
    "no such time": (changed("0949", "0961"), "line 2: acq_time is 0961"),
    "no such day": (changed("07-25", "02-30"), "line 2: acq_date is 2024-02-30"),
    "ambiguous day": (changed("2024-07-25", "01/02/2024", "2024-07-03", "03/02/2024"), "--date-order"),
    "ambiguous comma": (changed("1234.5", '"1,234"', "2.25", "2"), "decimals or thousands"),
    "another sensor": (changed(",N,2.25", ",L8,2.25"), "no other sensor"),
    "line after a title": ("Title\n\n" + changed("N\n", "N\n\n", "2.25", "hot"), "line 6: frp is hot"),
    "control codes": (changed("2.25", "\x1b]0;hot\x07"), "frp is ]0;hot ."),
    "nothing": ("", "empty"),
    "not text": (gzip.compress(CLEAN.encode(), mtime=0), "end its name in .gz"),
    "two days": (changed("0949", "2024-07-26 09:49", "2005", "2024-07-03 20:05"), "not on the row's acq_date"),
    "half a shape": ('wkt,year\n"POLYGON ((0 0, 1",2024', "line 2: wkt is POLYGON"),
    "an error page": ("Invalid MAP_KEY.", "no header"),
}


@pytest.mark.parametrize(("text", "message"), BAD.values(), ids=BAD)
def test_bad_input_names_its_cause_and_loads_nothing(db, text, message):
    path = db.text(text)
    error = db.error("load", path)
    assert message in error
    assert path.name in error
    assert db.rows(STORED) == []


def test_truncated_archives_and_layers_are_refused(db):
    layer = db.geojson(perimeter("Park", square_km(2))).read_bytes()
    for content, suffix in (
        (gzip.compress(CLEAN.encode())[:-12], ".csv.gz"),
        (layer[:-20], ".geojson"),
        (b"PK", ".zip"),
        (b"PK", ".xls"),
    ):
        assert "cut short" in db.error("load", db.text(content, suffix))


def test_options_settle_what_a_file_does_not_say(db):
    text = changed("frp", "Power (MW)", "2024-07-25", "01/02/2024", "2024-07-03", "03/02/2024")
    db.ok("load", db.text(text), "--date-order", "dmy", "--column", "frp=Power (MW)")
    assert [row[2][:10] for row in db.rows(STORED)] == ["2024-02-01", "2024-02-03"]

    outline = db.path(".shp")
    shapes = gpd.GeoDataFrame.from_features([feature(square_km(2), FIRE_NAME="Park")], 4326)
    shapes.to_crs(3310).to_file(outline)
    outline.with_suffix(".prj").unlink()
    assert "--crs" in db.error("load", outline)
    assert "--year" in db.error("load", outline, "--crs", "EPSG:3310")
    db.ok("load", outline, "--crs", "EPSG:3310", "--year", 2024)
    assert db.value("SELECT ST_X(ST_Centroid(geom)) FROM perimeters") == pytest.approx(-116.5, abs=1e-4)


def test_empty_files_are_valid(db):
    assert db.ok("load", db.text(HEADER), db.geojson(), db.text("UniqueFireIdentifier,x,y\n")).count(" 0 added") == 3


def test_loading_again_changes_nothing(db):
    paths = [
        db.text(CLEAN),
        db.geojson(perimeter("Park", square_km(2)), perimeter("Unmapped", None)),
        db.geojson(feature(square_km(50), US_L3NAME="Plain")),
        db.csv([{"UniqueFireIdentifier": "2024-A-1", "x": -116, "y": 43}, {"UniqueFireIdentifier": "2024-A-2"}]),
    ]
    first = db.ok("load", *paths)
    assert first.count("1 added, 0 already there, 0 repaired, 1 skipped") == 2
    db.refresh()
    tables = db.column("SELECT tablename FROM pg_tables WHERE schemaname = 'firesift'")
    versions = " UNION ALL ".join(f"SELECT xmin::text FROM {table}" for table in tables)
    before = db.column(versions)
    assert db.ok("load", *paths).count(" 0 added") == 4
    assert db.column(versions) == before


@pytest.mark.parametrize("order", [1, -1])
def test_a_fuller_copy_adds_its_columns(db, order):
    for row in [pixel(), pixel(bright_ti4=330.5, version="2")][::order]:
        db.add(row)
    assert db.rows("SELECT bright_ti4, stage FROM detections") == [(330.5, 4)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_reprocessed_pixel_counts_once(db, order):
    early = [pixel(version="2.0NRT"), pixel(km(30), version="2.0NRT")]
    for rows in [early, [pixel(km(0.06), on="2024-07-25 20:01", version="2", frp=5.5)]][::order]:
        db.add(*rows)
    assert db.each("frp, dens_6h", "features") == [(5, 1), (5.5, 1)]
    assert db.column("SELECT stage FROM replaced_detections") == [3]
    assert "0 added, 2 already there" in db.add(*early)


def test_overlapping_files_in_one_folder_are_stored_once(db):
    rows = [pixel(km(n / 3), on=f"2024-07-{1 + n % 28:02}") for n in range(300)]
    for start in range(0, 200, 40):
        db.csv(rows[start : start + 140])
    (db.folder / "README.txt").write_text("Downloaded on Tuesday")
    db.ok("load", db.folder)
    assert db.rows("SELECT count(*), count(dens_6h) FROM labels JOIN density USING (detection_id)") == [(300, 300)]


def test_names_stay_text_in_queries_and_spreadsheets(db):
    name = '=1+1\'); DROP TABLE fires; --\n"x"'
    db.add_perimeters(feature(square_km(1), FIRE_NAME=name, YEAR_=2024))
    assert db.column("SELECT name FROM perimeters") == [name]
    printed = db.ok("sql", "SELECT name, -1.5 AS n, '-2' AS t, '100%' AS p, NULL AS blank FROM perimeters")
    assert list(csv.reader(io.StringIO(printed)))[1] == [f"'{name}", "-1.5", "-2", "100%", ""]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("prefix", "suffix"), [("attr", ".shp"), ("irwin", ".shp"), ("attr", ".csv")])
def test_wfigs_perimeters_keep_their_facts_as_a_shapefile_or_as_text(db, prefix, suffix):
    facts = {
        "FireCause": "Human",
        "FireDepartmentID": "04035",
        "FireDiscoveryDateTime": "2024-07-24",
        "FireOutDateTime": "2024-09-26",
        "IncidentSize": 12.5,
        "IncidentName": "Not prescribed",
        "IncidentTypeCategory": ["WF", "RX"],
        "IncidentTypeKind": "FI",
        "UniqueFireIdentifier": ["2024-CABTU-1", "2024-CABTU-2"],
    }
    columns = {"poly_IncidentName": "Park"} | {f"{prefix}_{name}": value for name, value in facts.items()}
    intricate = shapely.box(-116.1, 43, -116, 43.1).segmentize(1e-5)
    layer = gpd.GeoDataFrame(columns, geometry=[intricate, shapely.box(-117.1, 43, -117, 43.1)], crs=4326)
    path = db.path(suffix)
    layer.to_csv(path) if suffix == ".csv" else layer.to_crs(3857).to_file(path)
    db.ok("load", path)
    assert db.rows(
        "SELECT fire_id, name, is_prescribed, discovered_at::date::text, out_at::date::text FROM fires ORDER BY 1"
    ) == [(f"2024-CABTU-{n}", "Park", n == 2, "2024-07-24", "2024-09-26") for n in (1, 2)]


def test_a_long_file_is_read_in_parts_and_still_loads_whole_or_not_at_all(db, monkeypatch):
    monkeypatch.setattr(delimited, "LONGEST_ROW_BYTES", 2000)
    monkeypatch.setattr(delimited, "PART_BYTES", 1)
    rows = [pixel(km(n / 3), f"2024-07-{1 + n % 28:02}") for n in range(300)]
    text = db.csv(rows + rows[:5]).read_text().replace("N\n", "N\n\n,\n", 3).replace("D\n", "D\n\n,\n", 100)
    assert len(list(files.open_tables(db.text(text), Hints()))) > 5
    assert f"line {text.count(chr(10)) + 1}: frp is hot" in db.error(
        "load", db.text(f"{text}43,-116,2024-07-01,0,N,hot,n,D")
    )
    assert db.value("SELECT count(*) FROM detections") == 0
    path = db.text(text)
    assert "300 added, 5 already there" in db.ok("load", path)
    db.ok("unload", path)
    assert db.value("SELECT count(*) FROM detections") == 0
