"""Tables of weather and drought."""

from datetime import UTC, date, datetime

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from firesift.pipeline.load.job import load
from firesift.pipeline.load.unload import unload

MEASURES = "temperature_c, humidity_pct, wind_ms, wind_from_deg, gust_ms, rain_mm"
AFTERNOON = datetime(2024, 7, 25, 21, tzinfo=UTC)
DROUGHT = "SELECT fips, day, d0_pct, d1_pct, d2_pct, d3_pct, d4_pct FROM drought ORDER BY 1"


def day(latitude=43, on="2024-07-25", **measures):
    return {"latitude": latitude, "longitude": -116.5, "date": on, **measures}


def test_any_usual_units_give_the_same_weather(db):
    metric = day(41, tmax_c=35, rh_min=12, wind_mean_ms=4.47, wind_dir_deg=315, gust_kmh=72, precip_mm=12.7)
    customary = {"Max Temp (°F)": 95, "Min RH (%)": "12%", "wind_mph": 10, "Wind direction": "NW", "gust_kt": 38.88}
    gaps = day(43, tmax_k=308.15, wind_ms=-9999, precip_in="T")
    db.ok("load", db.csv([metric]), db.csv([day(42, **customary, precip_in=0.5)]), db.csv([gaps]))
    assert db.rows(f"SELECT valid_at, issued_at, {MEASURES} FROM weather ORDER BY latitude") == [
        *[(AFTERNOON, None, 35, 12, 4.47, 315, 20, 12.7)] * 2,
        (AFTERNOON, None, 35, None, None, None, None, 0),
    ]


def test_each_issue_of_a_forecast_is_kept_beside_the_observation(db):
    issues = ["2024-07-24T10:00Z", "2024-07-25T03:00-07:00"]
    db.ok("load", db.csv([day(wind_ms=speed, issued_at=at) for speed, at in enumerate(issues)]), "--as", "weather")
    db.ok("load", db.csv([day(wind_ms=9)]))
    known = "SELECT wind_ms FROM latest_weather WHERE issued_at <= '{}' ORDER BY 1"
    assert db.column(known.format("2024-07-25 09:59Z")) == [0]
    assert db.column(known.format("2100-01-01")) == [0, 1]
    assert db.value("SELECT count(DISTINCT weather_id) FROM weather") == 3


def test_doubtful_weather_is_refused_with_its_cause(db):
    for rows, cause in (
        ([day(TMAX=95)], "as in --column tmax_c=TMAX or --column tmax_f=TMAX"),
        ([day(tmax_c=20, wind=4)], "wind names no unit"),
        ([day(tmax_c=20, wind_fps=4)], "wind_fps names no unit"),
        ([day(tmax_c=20), day(44, tmax_c=95)], "line 3: tmax_c is 95"),
        ([day(rh=0.2)], "fractions"),
        ([day(tmax_c=20), day(tmax_c=21)], "line 3: date is 2024-07-25. An earlier row"),
        ([day(tmax_c=20), day(on=None, tmax_c=21)], "line 3: date is blank"),
        ([day(tmax_c=20), day(None, tmax_c=21)], "line 3: latitude is blank"),
    ):
        assert cause in db.error("load", db.csv(rows))
    assert db.value("SELECT count(*) FROM weather_sites") == 0
    db.ok("load", db.csv([day(TMAX=95)]), "--column", "tmax_f=TMAX")
    assert db.value("SELECT temperature_c FROM weather") == 35


READINGS = st.fixed_dictionaries({"tmax_c": st.sampled_from([10, 20]), "wind_ms": st.sampled_from([None, 1, 2])})
FILES = st.dictionaries(st.sampled_from([41, 42, 43]), READINGS, min_size=1)


def test_the_later_load_wins_an_old_file_stays_old_and_unloading_undoes(db):
    @settings(max_examples=3)
    @given(st.lists(FILES, min_size=2, max_size=3), st.data())
    def check(contents, data):
        contents.append(contents[0])
        files = {db.csv([day(site, **each) for site, each in content.items()]): content for content in contents}
        for file in [*files, next(iter(files))]:
            load(db.url, [file])
        for file in data.draw(st.permutations(list(files))):
            expected, seen = {}, []
            for content in files.values():
                for site, readings in content.items() if content not in seen else ():
                    expected[site] = (readings["tmax_c"], readings["wind_ms"] or expected.get(site, (0, None))[1])
                seen.append(content)
            stored = db.rows("SELECT latitude, temperature_c, wind_ms FROM weather")
            assert {site: tuple(rest) for site, *rest in stored} == expected
            assert db.value("SELECT count(*) FROM weather_sites") == len(expected)
            unload(db.url, [str(file)])
            del files[file]

    check()


def test_a_load_counts_what_it_changes_and_says_where_and_when(db):
    db.rows("""CREATE TABLE public.told (sites bigint, since timestamptz, until timestamptz);
        CREATE OR REPLACE FUNCTION weather_changed(sites integer[], since timestamptz, until timestamptz)
        RETURNS void LANGUAGE sql AS 'INSERT INTO public.told VALUES (cardinality(sites), since, until)'""")
    first = db.csv([day(41, wind_ms=1), day(42, wind_ms=1)])
    second = db.csv([day(41, wind_ms=1), day(42, wind_ms=2), day(43, "2024-07-27", wind_ms=1)])
    db.ok("load", first)
    assert "1 added, 1 already there, 0 repaired, 0 skipped, 1 updated" in db.ok("load", second)
    assert "0 added, 2 already there" in db.ok("load", first)
    db.ok("unload", second)
    later = AFTERNOON + pd.Timedelta(days=2)
    assert db.rows("TABLE told") == [(2, AFTERNOON, AFTERNOON), *[(3, AFTERNOON, later)] * 2]


def test_drought_is_stored_by_class_under_a_whole_code(db):
    by_class = "fips,date,d0_pct,d1_pct,d2_pct,d3_pct,d4_pct\n6007,2024-07-23,10,30,20,0,0\n6009,2024-07-23,0,0,0,0,0\n"
    cumulative = "MapDate,FIPS,County,None,D0,D1,D2,D3,D4\n20240723,06011,Ash County,40.00,60.00,50.00,20.00,0,0\n"
    db.ok("load", db.text(by_class), db.text(cumulative))
    stored = [(fips, date(2024, 7, 23), 10, 30, 20, 0, 0) for fips in ("06007", "06011")]
    assert db.rows(DROUGHT) == stored
    ended = db.text("fips,date,d0,d1,d2,d3,d4\n06007,2024-07-23,0,0,0,0,0\n")
    assert "1 updated" in db.ok("load", ended)
    assert db.rows(DROUGHT) == stored[1:]
    db.ok("unload", ended)
    assert db.rows(DROUGHT) == stored
