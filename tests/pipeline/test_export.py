"""Files for other programs, read back as those would, and the filters that they share with the queue."""

import json
import resource
import subprocess
from xml.etree import ElementTree

import geopandas as gpd
import pandas as pd
import pytest
from heat import active, front, listed, see
from world import CENTRE, FIRESIFT, HOSTILE, feature, km, square_km

NOTE = f"=1+1 & {HOSTILE} ]]>"
# Two towns of one name: kilometres east, and people.
OLAS = {90: 5000, 300: 40}
RECENT = ["--since", "2025-12-01"]


@pytest.fixture(scope="module")
def fires(new_world, season_template):
    """One fire at the centre, on two days, and one 100 km east. Each is in a state and a Lake County of its own."""
    with new_world(season_template.name) as world:
        west, east = square_km(60), square_km(60, km(100))
        counties = [feature(west, fips="16001", name="Lake County"), feature(east, fips="32001", name="Lake County")]
        states = [feature(west, id="16", name="Idaho"), feature(east, id="32", name="Nevada")]
        world.ok("load", world.geojson(*states), "--as", "states")
        ola = {"town": "Ola", "state": "NV", "latitude": CENTRE[1]}
        towns = world.csv([ola | {"longitude": km(east)[0], "population": people} for east, people in OLAS.items()])
        world.ok("load", world.geojson(*counties), towns)
        see(world, *front(8, day=-1), *front(4, north=1.1), *front(1, east=100))
        world.ok("review", active(world)[0], "confirm", "--note", NOTE)
        yield world


def exported(world, ending, *arguments):
    world.ok("export", *arguments, "-o", path := world.path(ending))
    return {".csv": pd.read_csv, ".parquet": gpd.read_parquet}.get(ending, gpd.read_file)(path)


@pytest.mark.parametrize("ending", [".geojson", ".gpkg", ".parquet", ".kml"])
def test_each_map_format_holds_the_rows_and_shapes_of_the_database(fires, ending):
    stored = gpd.GeoSeries.from_wkb(fires.column("SELECT geom FROM fire_outlines WHERE as_of > '2025-12-01'"))
    outlines = exported(fires, ending, "outlines", *RECENT)
    assert outlines.crs.to_epsg() == 4326
    assert sorted(shape.area for shape in outlines.geometry) == pytest.approx(sorted(stored.area), rel=1e-3)
    assert outlines.total_bounds == pytest.approx(stored.total_bounds)
    assert outlines.acres.max() == pytest.approx(fires.value(f"SELECT acres_burnt({active(fires)[0]})"))
    fires.ok("queue", "--all", "-o", path := fires.path(ending))
    assert (gpd.read_parquet if ending == ".parquet" else gpd.read_file)(path).note.tolist().count(NOTE) == 1
    if ending == ".kml":
        assert not [tag for tag in ElementTree.parse(path).iter() if tag.tag.endswith("img")]


def test_tables_for_a_spreadsheet(fires):
    assert exported(fires, ".csv", "queue", "--all").note.dropna().tolist() == [f"'{NOTE}"]
    series = exported(fires, ".csv", "series", active(fires)[0])
    assert (series.detections.tolist(), series.frp.tolist()) == ([8, 4], [2000, 1000])
    latest = exported(fires, ".csv", "outlines", active(fires)[0], "--latest")
    assert series.acres[0] < series.acres[1] == latest.acres.item()
    assert exported(fires, ".csv", "fronts", *RECENT).wkt.str.startswith("MULTILINESTRING").sum() == 3
    figures = fires.column("SELECT value FROM current_metrics WHERE experiment = 'validation' ORDER BY metric_id")
    assert exported(fires, ".csv", "study", "validation").value.dropna().tolist() == pytest.approx(
        [value for value in figures if value is not None]
    )


def test_places_and_periods_narrow_the_queue_and_the_pixels_alike(fires):
    west, east = active(fires)
    boundary = fires.path(".gpkg")
    gpd.GeoDataFrame.from_features([feature(square_km(9, km(100)))], crs=4326).to_crs(3857).to_file(boundary)
    for options, expected in (
        (["--state", "id"], {west}),
        (["--state", "NEVADA", "--state", "ID"], {west, east}),
        (["--county", "lake, Nevada"], {east}),
        (["--county", "Lake County", "--state", "ID"], {west}),
        (["--county", "16001", "--near", "Ola"], set()),
        (["--near", "ola, nv", "--radius", "7mi"], {east}),
        (["--near", "Ola", "--radius", "7"], set()),
        (["--near", "43,-116.5"], {west}),
        (["--within", boundary], {east}),
    ):
        assert {int(row["cluster_id"]) for row in listed(fires, "--all", *options)} == expected, options
        assert set(exported(fires, ".csv", "pixels", *RECENT, *options).cluster_id) == expected, options
    assert len(exported(fires, ".gpkg", "pixels", *RECENT, "--until", "2025-12-28")) == 8
    assert len(exported(fires, ".geojson", "pixels", "--since", "2025-12-29T20:00", "--until", "2025-12-29T20:00")) == 5


def test_bad_input_gets_one_error_and_leaves_the_old_file(fires, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.kml").write_text("old")
    points = fires.text(json.dumps(feature({"type": "Point", "coordinates": CENTRE})), ".geojson")
    for words, said in (
        (["export", "pixels", "-o", "p.xyz"], ".geojson, .gpkg"),
        (["queue", "-o", "q.shp"], ".kml, .html"),
        (["queue", "--format", "csv", "-o", "old.kml"], "not that of --format csv"),
        (["export", "study", "-o", "old.kml"], "nothing to draw"),
        (["export", "study", "magic", "-o", "s.csv"], "validation"),
        (["export", "series", 10**9, "-o", "old.kml"], "no cluster"),
        (["export", "outlines", "--county", "Lake", "-o", "old.kml"], "Lake County, ID; Lake County, NV"),
        (["export", "outlines", "--within", points, "-o", "old.kml"], "no polygons"),
        (["severity", "dispatch", "--large", 1, "--state", "OR"], "No state named OR"),
        (["queue", "--near", "-116.5,43"], "latitude first"),
    ):
        assert said in fires.error(*words)
    assert "--as-of does not apply" in fires.run("export", "pixels", "--as-of", "2025-01-01", "-o", "p.csv").stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"old.kml": "old"}


def test_a_file_that_runs_out_of_room_is_not_left_cut_short(fires, tmp_path):
    """GDAL's KML writer does not look at whether its writes succeed."""
    ended = subprocess.run(
        [*FIRESIFT, "--database-url", fires.url, "export", "outlines", *RECENT, "-o", tmp_path / "fires.kml"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "cannot be written" in ended.stderr
