"""Rows in, rows out: tests describe a little world, which goes through real files and the real command."""

import json
import math
import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import rasterio
from click.testing import CliRunner

from firesift.pipeline.cli.root import main
from firesift.pipeline.database.connection import connect
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.features import store as features

CENTRE = (-116.5, 43.0)
HOSTILE = "</script><img src=x onerror=alert(1)>"
FIRESIFT = [sys.executable, "-c", "from firesift.pipeline.cli.root import main; main()"]
NUMBERS = count(1)
PAPER_COSTS = 1000 * np.array([[0, 12.5, 45, 85], [1250, 0, 32.5, 72.5], [8500, 4200, 0, 40], [42500, 21000, 9500, 0]])


def real_data():
    if not os.environ.get("FIRESIFT_DATA"):
        pytest.skip("FIRESIFT_DATA does not name a folder of real data")
    return Path(os.environ["FIRESIFT_DATA"])


def km(east=0.0, north=0.0, origin=CENTRE):
    return origin[0] + east / 111.2 / math.cos(math.radians(origin[1])), origin[1] + north / 111.2


def ring(side_km, at=CENTRE):
    half = side_km / 2
    return [km(east * half, north * half, at) for east, north in [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]]


def square_km(side_km, at=CENTRE):
    return {"type": "Polygon", "coordinates": [ring(side_km, at)]}


def pixel(at=CENTRE, on="2024-07-25 20:00", **columns):
    moment = pd.Timestamp(on)
    return {
        "latitude": round(at[1], 5),
        "longitude": round(at[0], 5),
        "acq_date": f"{moment:%Y-%m-%d}",
        "acq_time": f"{moment:%H%M}",
        "satellite": "N",
        "frp": 5.0,
        "confidence": "n",
        "daynight": "N" if 3 < moment.hour < 13 else "D",
    } | columns


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def perimeter(name, geometry, discovered=None, out=None, kind="WF", year=2024, **properties):
    return feature(
        geometry,
        attr_UniqueFireIdentifier=f"{year}-TEST-{name}",
        attr_IncidentName=name,
        attr_IncidentTypeCategory=kind,
        attr_FireDiscoveryDateTime=discovered and int(pd.Timestamp(discovered, tz="UTC").timestamp() * 1000),
        attr_FireOutDateTime=out,
        **properties,
    )


def postgres(server):
    postmaster = psutil.Process(int((server.data / "postmaster.pid").read_text().split()[0]))
    return [postmaster, *postmaster.children()]


def crash(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=1)


@dataclass
class World:
    url: str
    name: str
    folder: Path

    def run(self, *arguments, input=None):
        words = ["--database-url", self.url, *map(str, arguments)]
        return CliRunner().invoke(main, words, input, catch_exceptions=False)

    def ok(self, *arguments, input=None):
        result = self.run(*arguments, input=input)
        assert result.exit_code == 0, result.output
        return result.stdout

    def error(self, *arguments, input=None):
        """The one line that a failing command ends with."""
        result = self.run(*arguments, input=input)
        assert result.exit_code == 1, result.output
        last = result.stderr.splitlines()[-1]
        assert last.startswith("Error: ")
        return last

    def path(self, suffix):
        return self.folder / f"file{next(NUMBERS)}{suffix}"

    def text(self, content, suffix=".csv"):
        path = self.path(suffix)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def csv(self, rows):
        return self.text(pd.DataFrame(rows).to_csv(index=False))

    def geojson(self, *shapes):
        return self.text(json.dumps({"type": "FeatureCollection", "features": shapes}), ".geojson")

    def raster(self, name, values, bounds=(-117, 42.5, -116, 43.5), crs="EPSG:4326", **profile):
        bands = np.reshape(values, (-1, *np.shape(values)[-2:]))
        _, height, width = bands.shape
        west, south, east, north = bounds
        transform = rasterio.Affine((east - west) / width, 0, west, 0, (south - north) / height, north)
        path = self.folder / name
        with rasterio.open(
            path, "w", "GTiff", width, height, len(bands), crs, transform, bands.dtype, **profile
        ) as out:
            out.write(bands)
        return path

    def add(self, *pixels):
        return self.ok("load", self.csv(pixels))

    def add_perimeters(self, *shapes, covers=("2024-01-01", "2025-12-31")):
        return self.ok("load", self.geojson(*shapes), *(["--covers", *covers] if covers else []))

    def add_incident(self, name, at=CENTRE, acres=1, discovered=None):
        row = {"UniqueFireIdentifier": f"2024-TEST-{name}", "IncidentSize": acres, "FireDiscoveryDateTime": discovered}
        return self.ok("load", self.csv([row | {"x": at[0], "y": at[1], "IncidentTypeCategory": "WF"}]))

    def rows(self, query):
        with connect(self.url) as connection:
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def column(self, query):
        return [row[0] for row in self.rows(query)]

    def value(self, query):
        (found,) = self.column(query)
        return found

    def each(self, columns, view):
        """The columns' values for each detection, by time, then from west to east and south to north."""
        rows = self.rows(
            f"SELECT {columns} FROM (SELECT detection_id, acquired_at AS t, longitude AS x, latitude AS y"
            f" FROM detections) AS d JOIN {view} USING (detection_id) ORDER BY t, x, y"
        )
        return [row[0] if len(row) == 1 else row for row in rows]

    def refresh(self):
        with connect(self.url) as connection:
            features.refresh(connection)

    def frame(self, query):
        with connect(self.url) as connection:
            return read_frame(connection, query)

    def everything(self):
        """Every label and feature, in an order and form that do not depend on ids."""
        self.refresh()
        return self.frame(
            """SELECT m.*, category, stage FROM model_inputs AS m JOIN detections AS d USING (detection_id)
            LEFT JOIN negative_composition USING (detection_id)
            ORDER BY m.acquired_at, m.satellite, m.latitude, m.longitude, m.frp"""
        ).drop(columns="detection_id")
