"""Regions, and the land cover and elevation of wherever there are detections."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import NotThereError, address, check_status, retried


class Archive(NamedTuple):
    layer: str
    degrees: int
    pixels: int
    """Across a tile, as kept: about 300 m, near the size of a VIIRS pixel, from the archive's own overviews."""
    legend: str | None
    year: int | None
    path: Callable[[int, int], str]


def _dem(south: int, west: int) -> str:
    name = f"Copernicus_DSM_COG_10_N{south:02}_00_W{-west:03}_00_DEM"
    return f"{name}/{name}.tif"


ARCHIVES = [
    Archive(
        "land_cover", 3, 1125, "worldcover", 2021, lambda s, w: f"ESA_WorldCover_10m_2021_v200_N{s:02}W{-w:03}_Map.tif"
    ),
    Archive("elevation", 1, 450, None, None, _dem),
]


def regions(job: Fetching) -> None:
    for kind in ("states", "ecoregions"):
        if not scalar(job.connection, f"SELECT EXISTS (SELECT FROM {kind})"):
            with job.step(kind):
                url = address(kind.upper())
                job.load(job.web.download(f"The {kind}", url, job.folder / f"{kind}.zip"), Hints(kind=kind))


def rasters(job: Fetching) -> None:
    for archive in ARCHIVES:
        folder = (job.folder / archive.layer).resolve()
        loaded = {
            Path(path)
            for (path,) in job.connection.execute("SELECT source FROM rasters WHERE layer = %s", [archive.layer])
        }
        # A raster of the user's own stays.
        if any(path.parent != folder for path in loaded):
            continue
        folder.mkdir(exist_ok=True)
        corners = job.connection.execute(
            """SELECT DISTINCT floor(latitude / %(size)s)::int * %(size)s, floor(longitude / %(size)s)::int * %(size)s
            FROM viirs_detections ORDER BY 1, 2""",
            {"size": archive.degrees},
        ).fetchall()
        with job.step(archive.layer):
            for south, west in corners:
                path = folder / f"{archive.layer}_{south}_{west}.tif"
                sea = path.with_suffix(".sea")
                if not path.exists() and not sea.exists():
                    try:
                        _copy_tile(job, archive, f"{address(archive.layer.upper())}/{archive.path(south, west)}", path)
                    except NotThereError:
                        sea.touch()
                if path.exists() and path not in loaded:
                    job.load(path, Hints(kind=archive.layer, legend=archive.legend, year=archive.year))


def _copy_tile(job: Fetching, archive: Archive, url: str, path: Path) -> None:
    import rasterio

    from firesift.pipeline.load.formats.rasters import opened

    retried(archive.layer, lambda: check_status(archive.layer, job.web.client.head(url)))
    with opened(url) as tile:
        # Nearest neighbour, which is rasterio's default, so classes are never blended.
        values = tile.read(1, out_shape=(archive.pixels, archive.pixels))
        transform = tile.transform @ rasterio.Affine.scale(tile.width / archive.pixels, tile.height / archive.pixels)
        profile = {"crs": tile.crs, "transform": transform, "dtype": values.dtype, "nodata": tile.nodata}
    draft = path.with_suffix(".new")
    with rasterio.open(draft, "w", "GTiff", *values.shape, 1, compress="deflate", **profile) as copy:
        copy.write(values, 1)
    draft.replace(path)
