"""What seldom changes, and is fetched once: regions, the Census's places, and who manages the land."""

import json
from pathlib import Path

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources import arcgis
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import address

JURISDICTIONS, CATEGORY = "DMP_JurisdictionalUnits_Public", "JurisdictionalCategory"
# Most of the layer is private land and town parks, which are left out.
CATEGORIES = ["USFS", "BLM", "NPS", "USFWS", "BIA", "Tribal", "State", "DOD", "BOR", "DOE", "OthFed"]
LANDS_LOAD = "NIFC lands of "
PAGE_ROWS = 500
# To about 50 m, well within a pixel.
SIMPLIFIED = {"maxAllowableOffset": 0.0005, "geometryPrecision": 5}


def regions(job: Fetching) -> None:
    for kind in ("states", "ecoregions"):
        _file(job, kind)


def places(job: Fetching) -> None:
    for kind in ("counties", "towns", "people", "roads"):
        _file(job, kind)
    _lands(job)


def _file(job: Fetching, kind: str) -> None:
    """Unless some of that kind are loaded."""
    with job.step("archive", kind):
        if not scalar(job.connection, f"SELECT EXISTS (SELECT FROM {kind})"):
            url = address(kind.upper())
            ending = ".txt" if Path(url).suffix in (".txt", ".csv") else ".zip"
            job.load(job.web.download(f"The {kind}", url, job.folder / f"{kind}{ending}"), Hints(kind=kind))


def _lands(job: Fetching) -> None:
    """A category at a time, so that a later fetch resumes. Not at all where the user has loaded lands of their own."""
    with job.step("archive", "lands"):
        loaded = {source for (source,) in job.connection.execute("SELECT source FROM loads WHERE kind = 'lands'")}
        if not all(source.startswith(LANDS_LOAD) for source in loaded):
            return
        for category in CATEGORIES:
            if (name := LANDS_LOAD + category) not in loaded:
                where = f"{CATEGORY} IN ('{category}')"
                if units := arcgis.features(job, JURISDICTIONS, where, CATEGORY, PAGE_ROWS, options=SIMPLIFIED):
                    content = json.dumps({"type": "FeatureCollection", "features": units}).encode()
                    job.load_answer(name, ".geojson", content, Hints(kind="lands"))
