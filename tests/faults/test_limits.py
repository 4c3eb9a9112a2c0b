"""Input past a limit, and input damaged at random."""

import gzip
import json
import os
import subprocess
import zipfile
from contextlib import nullcontext, suppress
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from world import FIRESIFT, PAPER_COSTS, perimeter, pixel, square_km

from firesift.models.forecast.policies import CLASSES
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import costs, files, folders, kinds, records, values
from firesift.pipeline.load.formats.pixels import read_pixels
from firesift.pipeline.load.formats.satellites import Satellite
from firesift.pipeline.load.formats.table import Hints, Table

GB = 2**30
EXAMPLES = int(os.environ.get("FIRESIFT_FUZZ", 150))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(5 * GB)


def gzip_bomb(path):
    path.write_bytes(gzip.compress(bytes(2**24)) * 400)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("fires.csv", "latitude")
        archive.getinfo("fires.csv").file_size = 5 * GB


def parquet_bomb(path):
    rows = pa.table({f"column{n}": pa.nulls(10**7, pa.int8()) for n in range(60)})
    pyarrow.parquet.write_table(rows, path)


def intricate(path):
    turn = np.linspace(0, 2 * np.pi, 2_000_001)
    shape = shapely.Polygon(np.column_stack([np.cos(turn) - 116, np.sin(turn) + 43]))
    gpd.GeoDataFrame({"FIRE_YEAR": [2024]}, geometry=[shape], crs=4326).to_file(path)


@pytest.mark.parametrize(
    ("write", "suffix", "limit"),
    [
        (sparse, ".csv", "4 GB"),
        (sparse, ".gpkg", "4 GB"),
        (gzip_bomb, ".csv.gz", "4 GB"),
        (zip_bomb, ".zip", "4 GB"),
        (zip_bomb, ".xlsx", "4 GB"),
        (parquet_bomb, ".parquet", "4 GB"),
        (intricate, ".gpkg", "2,000,000"),
    ],
)
def test_past_a_limit_a_file_is_refused_within_a_memory_cap(db, write, suffix, limit):
    write(path := db.path(suffix))
    capped = ["sh", "-c", f'ulimit -d {2 * GB // 1024}; exec "$@"', "sh"]
    few_threads = os.environ | {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    command = [*capped, *FIRESIFT, "load", "--database-url", db.url, path]
    done = subprocess.run(command, env=few_threads, capture_output=True, text=True)
    path.unlink()
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert limit in done.stderr


def test_huge_files_are_loaded_one_at_a_time(tmp_path):
    for name, megabytes in {"a.csv": 300, "b.csv.gz": 60, "c.csv": 60, "d.csv": 1}.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(megabytes * 2**20)
    waves = folders.waves(folders.expand([tmp_path]))
    assert [[Path(source).stem[0] for source in wave] for wave in waves if wave] == [["a"], ["b"], ["c", "d"]]


SATELLITES = [Satellite("SNPP", ["N"]), Satellite("GOES-19", ["G19"], -75, "GOES-East", pd.Timestamp("2020", tz="UTC"))]
READERS = {
    "detections": lambda table: read_pixels(table, SATELLITES, pd.Timestamp.now("UTC")).detections,
    "perimeters": records.read_perimeters,
    "incidents": records.read_incidents,
    "costs": costs.read_costs,
}
AWKWARD = [*',;\t|"\n\r{}[]:-.$ \0\ufeff', "nan", "1e999", "9" * 30, "null", "[[", "31/02/", "T25:00+99", "\u0663", "²"]


@pytest.fixture(scope="module")
def samples(new_world):
    with new_world() as db:
        rows = [pixel(version="2.0NRT", scan=0.4), pixel(on="2024-07-03 09:10")]
        incidents = [{"UniqueFireIdentifier": "2024-A-1", "FireDiscoveryDateTime": "7/25/2024", "x": -116.5, "y": 43}]
        with zipfile.ZipFile(archive := db.path(".zip"), "w", zipfile.ZIP_DEFLATED) as packed:
            packed.write(db.csv(rows), "fires.csv")
        pd.DataFrame(rows).to_excel(spreadsheet := db.path(".xlsx"))
        yield [
            spreadsheet,
            db.csv(rows),
            db.csv(incidents),
            db.text(pd.DataFrame(rows).to_json(orient="records"), ".json"),
            db.text(pd.DataFrame(rows).to_parquet(), ".parquet"),
            db.text(pd.DataFrame(PAPER_COSTS, CLASSES, CLASSES).to_csv()),
            db.geojson(perimeter("Park", square_km(2), "2024-07-24", poly_GISAcres=3)),
            archive,
            db.text(json.dumps({"data": {"fires": incidents}}), ".json"),
            db.text(
                "FireName;Klass;Report_Date;Acres_GIS;Lat_DD;Long_DD\nPeña;RX;25.07.2024;1,5;43;-116".encode("cp1252")
            ),
        ]


@settings(max_examples=EXAMPLES * 2)
@given(
    st.integers(0, 9),
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(["", *AWKWARD])), max_size=4),
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(samples, number, edits):
    content = samples[number].read_bytes()
    for place, cut, inserted in edits:
        start = int(place * len(content))
        content = content[:start] + inserted.encode() + content[start + cut :]
    (path := samples[number].with_stem("damaged")).write_bytes(content)
    with suppress(FiresiftError) if edits else nullcontext():
        table, *_ = files.open_tables(path, Hints())
        rows = READERS[kinds.kind_of(table)](table)
        assert len(rows) <= max(16, len(table.rows))
        assert "latitude" not in rows or rows.latitude.between(-90, 90).all()


def column(*texts):
    return Table("typed", pd.DataFrame({"value": texts}, dtype="str"), Hints())


@settings(max_examples=EXAMPLES)
@given(
    st.lists(
        st.lists(st.sampled_from([*AWKWARD, *"0123456789/", "2024", "12", "Jul", "PM", "Z"])).map("".join), max_size=3
    )
)
def test_any_text_is_a_finite_number_a_date_or_refused(texts):
    with suppress(FiresiftError):
        assert not np.isinf(values.numbers(column(*texts), "value")).any()
    with suppress(FiresiftError):
        assert values.moments(column(*texts), "value").dtype == "datetime64[us, UTC]"


@given(
    st.decimals(-(10**7), 10**7, places=2), st.sampled_from([("", "."), (",", "."), (".", ","), (" ", ","), ("'", ".")])
)
def test_a_number_reads_the_same_in_every_spelling(number, marks):
    spelt = f"{number:,}".translate(dict(zip(map(ord, ",."), marks, strict=True)))
    assert values.numbers(column(spelt), "value")[0] == float(number)


@given(st.dates(pd.Timestamp("2001-01-01").date(), pd.Timestamp("2060-01-01").date()), st.data())
def test_a_date_is_read_right_or_called_ambiguous(day, data):
    spelling = data.draw(
        st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%Y%m%d"])
    )
    if spelling[:5] in ("%d/%m", "%m/%d", "%d.%m") and day.month != day.day <= 12:
        with pytest.raises(FiresiftError, match="date-order"):
            values.moments(column(f"{day:{spelling}}"), "value")
    else:
        assert values.moments(column(f"{day:{spelling}}"), "value")[0].date() == day
