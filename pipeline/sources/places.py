"""Ecoregions and states."""

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import address


def regions(job: Fetching) -> None:
    for kind in ("states", "ecoregions"):
        if not scalar(job.connection, f"SELECT EXISTS (SELECT FROM {kind})"):
            with job.step("archive", kind):
                url = address(kind.upper())
                job.load(job.web.download(f"The {kind}", url, job.folder / f"{kind}.zip"), Hints(kind=kind))
