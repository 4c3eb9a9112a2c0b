"""Scene files as a stream of images. Each is decoded once, into a temporary file that goes when the process does."""

import tempfile
from collections.abc import Mapping
from functools import cached_property
from threading import Lock
from types import MappingProxyType
from typing import IO, Any

import numpy as np

from firesift.models.networks.images import angle_bytes, z_bytes
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.home import folder_in_home
from firesift.pipeline.load.formats import scenes
from firesift.pipeline.load.formats.raster_files import opened

# The last band is the answer.
INPUT_BANDS = list(range(1, scenes.BANDS))
PAPER_SIZE = (304, 245)
LAND_COVER = 16
SCENES_FOR_SCALE = 300


class SceneFiles:
    # Wind, aspect and forecast wind, counted from zero. The last was published without its quadrant.
    angles: Mapping[int, int] = MappingProxyType({7: 360, 13: 360, 19: 180})

    def __init__(self, files: list[tuple[str, str]], train: np.ndarray, size: tuple[int, int] = PAPER_SIZE) -> None:
        """Files are paths with their fingerprints. Only those at the training positions set the bands' scales."""
        self.files, self.train, self.shape = files, train, (*size, len(INPUT_BANDS))
        self._places: dict[int, int] = {}
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return SceneFiles, (self.files, self.train, self.shape[:2])

    def read(self, position: int) -> np.ndarray:
        with self._lock:
            if position in self._places:
                self._cache.seek(self._places[position])
                return np.frombuffer(self._cache.read(int(np.prod(self.shape))), "int8").reshape(self.shape)
            image = self._encoded(self._pixels(position))
            place = self._cache.seek(0, 2)
            self._cache.write(image.data)
            self._places[position] = place
            return image

    @cached_property
    def _cache(self) -> IO[bytes]:
        # The system's temporary folder is often held in memory.
        return tempfile.TemporaryFile(dir=folder_in_home("decoded"))

    @cached_property
    def _scale(self) -> np.ndarray:
        """Each band's mean and standard deviation, from a spread of the training scenes."""
        some = self.train[:: -(-len(self.train) // SCENES_FOR_SCALE)]
        values = np.ma.masked_invalid(np.hstack([self._pixels(each)[:, ::7, ::7].reshape(22, -1) for each in some]))
        mean, spread = values.mean(axis=1, dtype=float).filled(0), values.std(axis=1, dtype=float).filled(0)
        # Clipping would merge rare classes, so all seventeen are put within its limits.
        mean[LAND_COVER], spread[LAND_COVER] = 9, 3
        return np.array([mean, np.where(spread > 0, spread, 1)], "float32")[..., None, None]

    def _pixels(self, position: int) -> np.ndarray:
        source, fingerprint = self.files[position]
        with opened(source) as raster:
            if scenes.fingerprint(source) != fingerprint:
                raise FiresiftError(f"{source}: the scene has changed since it was loaded. Load it again.")
            return scenes.pixels(raster, indexes=INPUT_BANDS, out_shape=(len(INPUT_BANDS), *self.shape[:2]))

    def _encoded(self, pixels: np.ndarray) -> np.ndarray:
        mean, spread = self._scale
        image = z_bytes((pixels - mean) / spread)
        for band, period in self.angles.items():
            image[band] = angle_bytes(pixels[band], period)
        return np.ascontiguousarray(image.transpose(1, 2, 0))
