"""Fire records as agencies publish them. The names are theirs, and the rows made up."""

import json
import sqlite3
import zipfile
from contextlib import closing, suppress

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from world import feature, km, pixel, square_km

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import records
from firesift.pipeline.load.formats.record_columns import FIELDS, known_names
from firesift.pipeline.load.formats.table import Hints, Table

FIRES = "SELECT name, is_prescribed, discovered_at::date::text, round(acres) FROM fires ORDER BY name"
BOTH = [("Ash", False, "2021-07-26", 5200), ("Unit 9", True, "2021-03-15", 40)]
NAMES, DAYS, ACRES = ["Ash", "Unit 9"], ["2021-07-26", "2021-03-15"], [5200, 40]
PLACES = {"latitude": [43.1, 43.6], "longitude": [-122.1, -122.6]}
PLAIN = {"name": NAMES, "type": ["WF", "RX"], "discovered_at": DAYS, "acres": ACRES} | PLACES
AGENCIES = {
    "Forest Service": "FIRENAME FIRETYPECATEGORY DISCOVERYDATETIME TOTALACRES LATDD83 LONGDD83",
    "ICS-209": "INCIDENT_NAME INCTYP_ABBREVIATION DISCOVERY_DATE FINAL_ACRES POO_LATITUDE POO_LONGITUDE",
    "a state": "FireName Klass Ign_DateTime EstTotalAcres Lat_DD Long_DD",
    "nobody's": "name Category date_reported burned_acreage origin_lat origin_lon",
    "a bare date": "name kind Date size_ac y x",
}


def table(hints=None, **columns):
    return Table("typed.csv", pd.DataFrame(PLACES | columns).astype("str"), Hints(**hints or {}))


def read(hints=None, **columns):
    return records.read_incidents(table(hints, **columns))


def layer(**columns):
    return gpd.GeoDataFrame(columns, geometry=[shapely.box(x, 43, x + 0.05, 43.05) for x in (-122, -121)], crs=4326)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [".csv", ".shp"])
@pytest.mark.parametrize("header", AGENCIES.values(), ids=AGENCIES)
def test_each_agencys_names_give_the_same_fires_whole_or_cut(db, header, suffix):
    rows, path = pd.DataFrame(PLAIN).set_axis(header.split(), axis=1), db.path(suffix)
    if suffix == ".csv":
        rows.to_csv(path, index=False)
    else:
        gpd.GeoDataFrame(rows, geometry=gpd.points_from_xy(*reversed(PLACES.values())), crs=4326).to_file(path)
    said = db.ok("load", path)
    assert db.rows(FIRES) == BOTH
    for field, theirs in zip(("type", "discovered_at", "acres"), header.split()[1:], strict=False):
        assert f"  {field}: {theirs[:10]}" in said


@pytest.mark.parametrize(
    ("words", "types"),
    [
        (["Wildland", "Prescribed"], ["wildfire", "prescribed"]),
        (["WFU", "Wildland Fire - Prescribed"], ["wildfire", "prescribed"]),
        (["Escaped prescribed fire", "Rx burn"], ["wildfire", "prescribed"]),
        (["Prescribed Natural Fire", "broadcast_burn"], ["wildfire", "prescribed"]),
        (["Wildfire", "Hazmat"], ["wildfire"]),
    ],
)
def test_a_type_column_is_known_by_its_values(words, types):
    assert read(c7=words, discovered_at=DAYS).type.tolist() == types


def test_what_only_looks_like_a_type_is_none():
    burns = ["Prescribed Fire"] * 2
    assert read(cause=burns, FIRE_NAME=burns, discovered_at=DAYS).type.isna().all()
    assert read(IncidentTypeCategory="WF", summary=burns, discovered_at=DAYS).type.tolist() == ["wildfire"] * 2
    assert read(PRESCRIBEDFIRE=["N", "Y"], discovered_at=DAYS).type.tolist() == ["wildfire", "prescribed"]


def test_where_it_cannot_tell_it_stops_and_its_advice_works(db):
    def fires(name="fires.csv", **columns):
        pd.DataFrame({"name": NAMES} | PLACES | columns).to_csv(path := db.folder / name, index=False)
        return path

    path = fires(first_report=DAYS, second_report=["2021-09-29"] * 2, fed_acres=ACRES, state_acres=[1, 2], FireType=48)
    options = []
    for advice, option in (
        ("--column 'discovered_at=first_report'", ["--column", "discovered_at=first_report"]),
        ("--column 'acres=fed_acres'", ["--column", "acres=fed_acres"]),
        ("FireType holds 48", ["--type", "prescribed"]),
    ):
        assert advice in db.error("load", path, *options)
        options += option
    db.ok("load", path, *options)
    assert db.rows(FIRES) == [("Ash", True, "2021-07-26", 5200), BOTH[1]]

    assert "--type" in db.error("load", fires("rx_units.csv", discovered_at=DAYS))
    odd = fires(year=2021, col_f=DAYS)
    assert "could be in col_f" in db.error("load", odd)
    assert "discovered_at: no column" in db.ok("load", odd, "--column", "discovered_at=")


def test_what_is_assumed_or_unknown_is_said(db):
    said = db.ok("load", db.csv(PLACES | {"fire_year": 2021, "StartDate": ["2021-07-26", "0000-00-00"]}))
    for note in ("2 not stated, taken as wildfire", "discovered_at: StartDate (1 unknown)", "acres: no column"):
        assert note in said


def test_a_type_that_is_skipped_is_quoted():
    records.read_incidents(typed := table(type=["Wildfire", "Landslide"], discovered_at=DAYS))
    assert "1 neither, such as Landslide" in typed.notes[0]


def test_hectares_and_julian_days_are_converted():
    rows = read(DISCOVERY_DATE=[2459421.5, 2459288.5], area_ha=[100, 0])
    assert rows.discovered_at.dt.strftime("%F").tolist() == DAYS
    assert rows.acres.fillna(0).round().tolist() == [247, 0]


def test_a_stray_position_is_skipped_and_a_misread_file_refused(db):
    rows = pd.DataFrame(
        {"discovered_at": "2021-07-26", "y": [43, 44, 45, 46, 5100], "x": [-120, -121, -122, 122, -1e9]}
    )
    assert "3 added, 0 already there, 0 repaired, 2 skipped" in db.ok("load", db.csv(rows))
    assert "minus signs" in db.error("load", db.csv(rows[:3].assign(x=-rows.x)))
    assert "swapped" in db.error("load", db.csv(rows[:3].rename(columns={"x": "y", "y": "x"})))


def test_two_fires_at_one_point_stay_two_in_one_file_or_in_two(db):
    rows = [
        {"x": -121.5, "y": 44.5, "discovered_at": day, "acres": acres} for day, acres in zip(DAYS, ACRES, strict=True)
    ]
    db.ok("load", db.csv(rows[:1]), db.csv(rows[1:]))
    assert "0 added, 2 already there" in db.ok("load", db.csv(rows))
    assert db.column("SELECT acres FROM fires ORDER BY discovered_at") == [40, 5200]


@pytest.fixture
def layered(db):
    path = db.path(".gpkg")
    layer(FIRE_NAME=["Ash", "Elm"], ALARM_DATE=DAYS[0]).to_file(path, layer="fires")
    burns = layer(TREATMENT_NAME=["Unit 8", "Unit 9"], START_DATE=DAYS[1])
    burns.set_geometry(burns.translate(0, 1)).to_file(path, layer="burns")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE units (id integer PRIMARY KEY, year integer)")
        database.execute("INSERT INTO gpkg_contents (table_name, data_type) VALUES ('units', 'attributes')")
    return path


def test_each_known_layer_loads_and_the_file_unloads_whole(db, layered):
    said = db.ok("load", layered)
    assert "(units): not loaded" in said
    assert [row[:2] for row in db.rows(FIRES)] == [("Ash", False), ("Elm", False), ("Unit 8", True), ("Unit 9", True)]
    assert db.ok("load", layered).count("0 added, 2 already there") == 2
    db.ok("unload", layered)
    assert "Its layers are: fires, burns, units" in db.error("load", layered, "--layer", "firs")
    db.ok("load", layered, "--layer", "Burns")
    assert db.column("SELECT name FROM fires ORDER BY 1") == ["Unit 8", "Unit 9"]


def test_a_later_file_corrects_any_layer_of_an_earlier_one(db, layered):
    corrected = gpd.read_file(layered, layer="burns").assign(TREATMENT_NAME="Renamed")
    corrected.to_file(path := db.path(".gpkg"))
    db.ok("load", layered, path)
    assert db.column("SELECT DISTINCT name FROM fires WHERE is_prescribed") == ["Renamed"]


def test_a_zip_of_several_kinds_loads_whole_or_not_at_all(db):
    def packed(frp):
        with zipfile.ZipFile(path := db.path(".zip"), "w") as archive:
            for name, rows in (("a", [pixel()]), ("b", PLAIN), ("c", [pixel(km(5), frp=frp)]), ("d", [pixel(km(9))])):
                archive.write(db.csv(rows), f"{name}.csv")
        return path

    assert "(c.csv), line 2" in db.error("load", packed("hot"))
    assert db.value("SELECT count(*) FROM loads") == 0
    assert "detections: 3 added" in db.ok("load", packed(5))
    assert db.rows(FIRES) == BOTH


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-be", "utf-8-sig"])
def test_text_in_a_windows_encoding_keeps_its_letters(db, encoding):
    name = "Cañón O\u2019Peña"
    row = {"name": name, "discovered_at": DAYS[0], "x": -106, "y": 35}
    filler = "".join(f"A,{DAYS[0]},-107,35\n" for _ in range(20_000))
    text = f"name,discovered_at,x,y\n{filler}{name},{DAYS[0]},-106,35\n"
    document = json.dumps([row | {"x": -105}], ensure_ascii=False)
    db.ok("load", db.text(text.encode(encoding)), db.text(document.encode(encoding), ".json"))
    assert db.column("SELECT name FROM fires ORDER BY 1") == ["A", name, name]


def test_json_is_read_however_it_is_wrapped_and_never_called_damaged(db):
    def saved(document):
        return db.text(json.dumps(document), ".json")

    rows = pd.DataFrame(PLAIN).to_dict("records")
    db.ok("load", saved({"status": "ok", "errors": [], "data": {"fires": rows}}))
    assert db.rows(FIRES) == BOTH
    two = saved({"active": rows[:1], "closed": rows[1:]})
    assert "--layer" in db.error("load", two)
    assert "1 already there" in db.ok("load", two, "--layer", "closed")
    assert "1 added" in db.ok("load", saved([feature(square_km(1), StartDate=DAYS[0], due="0000-11-30")]))
    assert "no list of records" in db.error("load", saved({"error": {"code": 400}}))


def test_states_in_capitals_get_their_names(db):
    db.ok(
        "load",
        db.geojson(*(feature(square_km(9, km(20 * n)), NAME=name) for n, name in enumerate(["NEW YORK", "TEXAS"]))),
    )
    assert db.column("SELECT name FROM states ORDER BY 1") == ["New York", "Texas"]


HEADERS = [*known_names(*FIELDS), "type", "FireType", "rx", "TREATMENT_TYPE", "date", "report", "size_ha", "", "x "]
CELLS = ["", "WF", "Rx", "Y", "FA", "2021", "2021-07-26", "7/26/21", "0000-00-00", "43.5", "-120", "122", "1e99", "é"]


@given(
    st.lists(st.tuples(st.sampled_from(HEADERS), st.tuples(*[st.sampled_from(CELLS)] * 2)), max_size=6), st.booleans()
)
def test_any_columns_give_sound_records_or_a_message(columns, is_dated):
    typed = table(**{"year": 2021} if is_dated else {})
    for name, cells in columns:
        typed.rows.insert(0, name, pd.Series(cells, dtype="str"), allow_duplicates=True)
    with suppress(FiresiftError):
        rows = records.read_incidents(typed)
        assert len(rows[rows.type != "other"]) + len({row for row, _ in typed.set_aside}) == len(typed.rows)
        assert rows.fire_id.notna().all()
        assert not (rows.acres <= 0).any()
