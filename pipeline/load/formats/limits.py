"""Refuse a file that is too large before any of it is held in memory."""

import glob
import zipfile
from pathlib import Path

import pyarrow as pa

from firesift.pipeline.errors import FiresiftError

MAX_UNPACKED_BYTES = 4 * 2**30
MAX_VERTICES = 2_000_000


def check_size(path: Path) -> None:
    if _unpacked_bytes(path) > MAX_UNPACKED_BYTES:
        raise FiresiftError(f"{path}: more than {MAX_UNPACKED_BYTES // 2**30} GB unpacked. Split it, say by year.")


def _unpacked_bytes(path: Path) -> int:
    suffix = path.suffix.lower()
    if path.is_dir() or suffix == ".shp":
        parts = path.iterdir() if path.is_dir() else path.parent.glob(f"{glob.escape(path.stem)}.[dDsS][bBhH][fFpP]")
        return sum(part.stat().st_size for part in parts)
    if suffix in (".zip", ".xlsx", ".ods", ".kmz"):
        with zipfile.ZipFile(path) as archive:
            return sum(member.file_size for member in archive.infolist())
    if suffix == ".parquet":
        import pyarrow.parquet

        # A repeated value takes no room in the file, so each cell counts as eight bytes at least.
        meta = pyarrow.parquet.read_metadata(path)
        stored = sum(meta.row_group(group).total_byte_size for group in range(meta.num_row_groups))
        return max(stored, 8 * meta.num_rows * meta.num_columns)
    if suffix == ".gz":
        # Its own record of its size wraps round at 4 GB.
        size = 0
        with pa.input_stream(path, compression="gzip") as stream:
            while size <= MAX_UNPACKED_BYTES and (read := len(stream.read_buffer(2**22))):
                size += read
        return size
    return path.stat().st_size
