"""The land cover and elevation of wherever there are pixels."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Hints
from firesift.pipeline.sources.context import DEADLINE_SECONDS, Fetching
from firesift.pipeline.sources.web import NotThereError, TransientError, Web, address, check_status

WORKERS = 8
FIRST_BYTES = 2**20
# After so many, the archive is taken to be down.
MOST_FAILURES = 8
# No source of a watch brings older pixels.
RECENT = timedelta(days=8)
EVER = datetime.min.replace(tzinfo=UTC)
Corner = tuple[int, int]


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


def rasters(job: Fetching) -> None:
    """A layer is first loaded when all of its tiles have come, so that nothing is trained on a part of it."""
    for archive in ARCHIVES:
        since = job.now - RECENT if job.memory.pop(archive.layer, None) == "whole" else EVER
        with job.step("archive", archive.layer):
            wanted = _unloaded(job.connection, job.folder, archive, since)
            failures = _copy_tiles(archive, {path: corner for path, corner in wanted.items() if not path.exists()})
            if not failures or _loaded(job.connection, archive):
                for path in filter(Path.exists, wanted):
                    job.load(path, Hints(kind=archive.layer, legend=archive.legend, year=archive.year))
            if failures:
                missing = len(_unloaded(job.connection, job.folder, archive, since))
                raise FiresiftError(f"{missing} tiles of {archive.layer} are not loaded. {failures[0]}")
            if _loaded(job.connection, archive):
                job.memory[archive.layer] = "whole"


def partly_loaded(connection: Connection, downloads: Path) -> dict[str, int]:
    """The fetched layers that have some tiles and lack others, with how many they lack."""
    in_use = [archive for archive in ARCHIVES if _loaded(connection, archive)]
    lacking = {archive.layer: len(_unloaded(connection, downloads, archive, EVER)) for archive in in_use}
    return {layer: count for layer, count in lacking.items() if count}


def _loaded(connection: Connection, archive: Archive) -> set[Path]:
    return {
        Path(path) for (path,) in connection.execute("SELECT source FROM rasters WHERE layer = %s", [archive.layer])
    }


def _unloaded(connection: Connection, downloads: Path, archive: Archive, since: datetime) -> dict[Path, Corner]:
    """The tiles that pixels since a moment want, apart from open sea. None, if the user has loaded a raster."""
    folder, loaded = (downloads / archive.layer).resolve(), _loaded(connection, archive)
    if any(path.parent != folder for path in loaded):
        return {}
    corners = connection.execute("SELECT * FROM tiles_with_pixels(%s, %s)", [archive.degrees, since])
    paths = {folder / f"{archive.layer}_{south}_{west}.tif": (south, west) for south, west in corners}
    return {
        path: corner for path, corner in paths.items() if path not in loaded and not path.with_suffix(".sea").exists()
    }


def _copy_tiles(archive: Archive, wanted: dict[Path, Corner]) -> list[str]:
    """Returns what failed."""
    failures: list[str] = []

    def copy(path: Path) -> None:
        if len(failures) >= MOST_FAILURES:
            return
        path.parent.mkdir(exist_ok=True)
        web, url = Web(DEADLINE_SECONDS["tile"]), f"{address(archive.layer.upper())}/{archive.path(*wanted[path])}"
        try:
            _write(path, *web.retried(path.name, partial(_read_remote, web, path.name, url, archive.pixels)))
        except NotThereError:
            path.with_suffix(".sea").touch()
        except FiresiftError as error:
            failures.append(str(error))

    # Unlike an executor's, its threads do not keep a stopped watch alive until the last tile has come.
    with ThreadPool(WORKERS) as pool:
        pool.map(copy, wanted, chunksize=1)
    return failures


def _read_remote(web: Web, what: str, url: str, pixels: int) -> tuple[Any, dict[str, Any]]:
    """A cloud-optimised file starts with its overviews, so its start is fetched, and doubled until it can be read.

    GDAL could fetch it itself, but it keeps every other thread waiting meanwhile, and knows no deadline.
    """
    import rasterio

    content, is_all = b"", False
    while not is_all:
        size = max(len(content), FIRST_BYTES)
        response = web.request("GET", url, headers={"Range": f"bytes={len(content)}-{len(content) + size - 1}"})
        if response.status_code == 416:
            break
        check_status(what, response)
        is_part = response.status_code == 206
        content, is_all = content * is_part + response.content, not is_part or len(response.content) < size
        try:
            with rasterio.MemoryFile(content) as file, file.open(driver="GTiff") as tile:
                # Nearest neighbour, which is rasterio's default, so classes are never blended.
                values = tile.read(1, out_shape=(pixels, pixels))
                transform = tile.transform @ rasterio.Affine.scale(tile.width / pixels, tile.height / pixels)
                return values, {"crs": tile.crs, "transform": transform, "dtype": values.dtype, "nodata": tile.nodata}
        except (rasterio.errors.RasterioError, ValueError):
            continue
    raise TransientError("the tile is cut short, or is no raster")


def _write(path: Path, values: Any, profile: dict[str, Any]) -> None:
    import rasterio

    draft = path.with_suffix(".new")
    with rasterio.open(draft, "w", "GTiff", *values.shape, 1, compress="deflate", **profile) as copy:
        copy.write(values, 1)
    draft.replace(path)
