"""Counties, towns, roads, people and land managers, in the Census's formats and our own. All of them are made up."""

import shutil

import geopandas as gpd
import shapely
from world import feature, square_km

from firesift.pipeline.load.job import load
from firesift.pipeline.load.unload import unload

GAZETTEER = """USPS|GEOID|ANSICODE|NAME|LSAD|INTPTLAT|INTPTLONG\t
CA|0600010|1|Ashford town|43|39.7|-121.6
CA|0600020|2|Ashford CDP|57|39.75|-121.5
CA|0600030|3|St. Brede city|25|38.0|-122.5
NV|3200010|4|Silver City|00|39.2|-119.7
NV|3200020|5|Elm-Marsh County unified government (balance)|00|40.2|-117.7
HI|1500010|6|Kailo CDP|57|21.3|-157.8
"""
GEONAMES = """geonameid,name,state,latitude,longitude,population
1,Ashford,CA,39.71,-121.61,"26,000"
2,Saint Brede,California,38.01,-122.1,800000
3,Silver City,NV,36.2,-115.1,700
"""
CENTRES = """\ufeffSTATEFP,COUNTYFP,TRACTCE,BLKGRPCE,POPULATION,LATITUDE,LONGITUDE
06,007,000102,1,575,+39.700000,-121.600000
6,7,102,2,0,+39.8,-098.5
"""
TOWNS = "SELECT name, state, population, ST_X(geom) FROM towns ORDER BY 1, 4"


def shapefile(db, shapes, **columns):
    folder = db.path("")
    folder.mkdir()
    gpd.GeoDataFrame(columns, geometry=shapes, crs=4269).to_file(folder / "layer.shp")
    return shutil.make_archive(folder, "zip", folder)


def test_a_town_in_two_lists_is_one_row_with_its_plain_name_and_population(db):
    said = db.ok("load", db.text(GAZETTEER.replace("\t", "  ").replace("|", "\t"), ".txt"), db.text(GEONAMES))
    assert "1 outside CONUS" in said
    assert db.rows(TOWNS) == [
        ("Ashford", "CA", 26000, -121.61),
        ("Ashford", "CA", None, -121.5),
        ("Elm", "NV", None, -117.7),
        ("Saint Brede", "CA", 800000, -122.1),
        ("Silver City", "NV", None, -119.7),
        ("Silver City", "NV", 700, -115.1),
    ]


def test_any_order_gives_the_same_towns_and_unloading_undoes_a_file(db):
    own = "town,latitude,longitude\nAshford,39.72,-121.6\nFarhaven,41,-120\n"
    files = [db.text(text) for text in (GAZETTEER, GEONAMES, own)]
    results = {}
    for order in (files, files[::-1], files[1:] + files[:1]):
        for count, file in enumerate(order, 1):
            load(db.url, [file])
            found = db.rows("TABLE towns ORDER BY 1")
            assert results.setdefault(frozenset(order[:count]), found) == found
        for count, file in enumerate(order, 1):
            unload(db.url, [str(file)])
            found = db.rows("TABLE towns ORDER BY 1")
            assert results.setdefault(frozenset(order[count:]), found) == found
    assert (len(results[frozenset()]), len(results[frozenset(files)])) == (0, 7)


def test_the_census_files_load_as_they_come(db):
    boxes = [shapely.box(-122, 39, -121, 40), shapely.box(-92, 30, -91, 31)]
    codes = {"STATEFP": ["06", "22"], "COUNTYFP": ["007", "001"], "NAME": ["Ash", "Elm"], "LSAD": ["06", "15"]}
    counties = shapefile(db, boxes, **codes, STUSPS=["CA", "LA"], STATE_NAME=["California", "Louisiana"])
    lines = [shapely.LineString([(-122, 39), (-122, north)]) for north in (40, 41)]
    roads = shapefile(db, lines, LINEARID=["1", "2"], FULLNAME=["I- 5", None], MTFCC=["S1100"] * 2)
    db.ok("load", counties, roads, db.text(CENTRES, ".txt"))
    assert db.rows("SELECT fips, name, state FROM counties ORDER BY 1") == [
        ("06007", "Ash County", "CA"),
        ("22001", "Elm Parish", "LA"),
    ]
    assert db.column("SELECT name FROM roads") == ["I-5"]
    people = db.rows("SELECT geoid, population, ST_X(geom) FROM people ORDER BY 1")
    assert people == [("060070001021", 575, -121.6), ("060070001022", 0, -98.5)]
    assert db.value("SELECT count(*) FROM states") == 0


def test_managers_are_named_in_words(db):
    units = [
        feature(square_km(5), JurisdictionalCategory="USFWS", JurisdictionalKind="Federal", GISAcres=9),
        feature(square_km(6), JurisdictionalCategory=None, JurisdictionalKind="Private", GISAcres=9),
    ]
    own = [feature(square_km(7), agency="FS"), feature(square_km(8), agency="Water District")]
    db.ok("load", db.geojson(*units), db.geojson(*own))
    expected = ["Fish and Wildlife Service", "Forest Service", "Private owner", "Water District"]
    assert db.column("SELECT manager FROM lands ORDER BY 1") == expected


def test_an_edited_file_replaces_its_earlier_self_and_marks_the_surroundings_stale(db):
    file = db.text(GEONAMES)
    db.ok("load", file)
    db.rows("""CREATE TABLE public.told (n integer); CREATE OR REPLACE FUNCTION surroundings_changed()
        RETURNS void LANGUAGE sql AS 'INSERT INTO public.told VALUES (1)'""")
    stale = "SELECT count(*) FROM told"
    assert "0 added, 3 already there" in db.ok("load", file)
    assert not db.value(stale)
    file.write_text(GEONAMES.replace("800000", "80").rpartition("3,Silver")[0])
    assert "1 updated" in db.ok("load", file)
    assert db.column("SELECT population FROM towns ORDER BY 1") == [80, 26000]
    assert db.value(stale)


def test_bad_places_are_refused_by_line(db):
    for text, cause in (
        (GEONAMES.replace("NV", "Nevda"), "line 4: state is Nevda"),
        (GEONAMES.replace("700", "-700"), "line 4: population is -700"),
        ("geoid,latitude,longitude,population\n6.00701E+10,39,-121,5\n", "line 2: geoid is 6.00701E+10"),
        ("geoid,latitude,longitude,population\n60070001021,39,,5\n", "no row has a shape or position"),
        ("USPS,GEOID,NAME,INTPTLAT,INTPTLONG\nCA,06007,Ash County,39,-121\n", "too short for towns"),
    ):
        assert cause in db.error("load", db.text(text))
    assert db.value("SELECT count(*) FROM loads") == 0
