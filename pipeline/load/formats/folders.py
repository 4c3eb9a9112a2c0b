"""Find the files among a user's paths, and put them in the order that loads quickest."""

from collections.abc import Iterable
from pathlib import Path

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.formats import files, grib

RASTER_SUFFIXES = {".tif", ".tiff", ".img", ".nc"}
ALONE_BYTES, PACKING = 200 * 2**20, 5


def is_raster(source: str) -> bool:
    return Path(source).suffix.lower() in RASTER_SUFFIXES or "://" in source


def packed_rasters(source: str) -> list[str]:
    is_zip = Path(source).suffix.lower() == ".zip" and "://" not in source
    return [member for member in files.members_of(Path(source)) if is_raster(member)] if is_zip else []


def recorded_as(source: str) -> str:
    """How the loads table names a file or address."""
    return source if "://" in source else str(Path(source).resolve())


def expand(paths: Iterable[str | Path]) -> list[str]:
    found = []
    for source in map(str, paths):
        path = Path(source)
        if source.startswith(("http://", "https://")):
            found.append(source)
        elif not path.exists():
            raise FiresiftError(f"{path}: there is no such file or folder. Check the path.")
        elif path.is_dir() and path.suffix.lower() != ".gdb":
            inside = [
                str(each)
                for each in sorted(path.rglob("*"))
                if (files.suffix_of(each.name) in files.SUFFIXES | RASTER_SUFFIXES or grib.NAME.search(each.name))
                and not any(files.is_readme(part) for part in each.relative_to(path).parts)
            ]
            if not inside:
                raise FiresiftError(f"{path}: the folder holds no file that firesift reads. Check the path.")
            found += inside
        else:
            found.append(str(path))
    return list(dict.fromkeys(found))


def waves(sources: list[str]) -> list[list[str]]:
    """Groups to load side by side. With records in first, each detection is labelled once. Large files start early."""
    sizes = {source: 0 if is_raster(source) else Path(source).stat().st_size for source in sources}
    ordered = sorted(sources, key=lambda source: -sizes[source])
    tables = [each for each in ordered if files.suffix_of(each) in files.TEXT | {".parquet"} and sizes[each] > 100_000]
    groups = [[source for source in ordered if source not in tables], tables]
    return [wave for group in groups for wave in _within_memory(group, sizes)]


def _within_memory(sources: list[str], sizes: dict[str, int]) -> list[list[str]]:
    """A file is read whole, so a huge one is loaded alone."""
    huge = [each for each in sources if sizes[each] * (PACKING if each.endswith((".gz", ".zip")) else 1) > ALONE_BYTES]
    return [*([source] for source in huge), [source for source in sources if source not in huge]]
