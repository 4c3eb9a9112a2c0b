"""Simulated scenes, laid out and encoded like WildfireSpreadTS. They prove the plumbing, never the accuracy."""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import rasterio
from scipy import ndimage

from firesift.pipeline.features.scenes import LAND_COVER, PAPER_SIZE, SceneFiles

# Roughly the mean and spread of each input band.
BANDS = [
    (1500, 600), (2500, 700), (1000, 500), (4000, 1800), (2200, 900), (1, 1), (3.5, 1), (200, 90), (283, 6), (299, 7),
    (65, 20), (0.006, 0.002), (7, 5), (180, 100), (1400, 700), (-2, 2), (9, 3), (1, 1), (1.5, 1), (10, 45), (18, 7),
    (0.005, 0.002),
]  # fmt: skip
# Wind, temperature and energy release, measured and forecast.
FIRE_WEATHER = [6, 8, 9, 10, 18, 20]


def write_scenes(folder: Path, fires: int, days: int = 8, size: tuple[int, int] = PAPER_SIZE, seed: int = 42) -> None:
    """Fires of 2018 to 2021 that flare up and die down with the weather, and glow in the first band."""
    random = np.random.default_rng(seed)
    means, spreads = np.transpose(BANDS)[..., None, None]
    for fire in range(fires):
        shape = tuple(np.array(size) + random.integers(-2, 3, 2))
        first_day = date(2018 + fire % 4, 7, 1) + timedelta(int(random.integers(60)))
        west, north = random.uniform([4e5, 4.2e6], [1.2e6, 5.2e6])
        ground = ndimage.gaussian_filter(random.normal(0, 10, (len(BANDS), *shape)), (0, 3, 3))
        from_origin = np.hypot(*(np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2))
        place = folder / str(first_day.year) / f"fire_{90_000_000 + fire}"
        place.mkdir(parents=True, exist_ok=True)
        for day in range(days):
            vigour = 4.5 * np.sin(np.pi * day / (days - 1)) + random.normal(-1, 0.7)
            burning, weather = int(np.exp(vigour)), random.normal(0, 0.5, (len(BANDS), 1, 1))
            weather[FIRE_WEATHER] += 0.6 * (vigour - 1.5)
            nearness = from_origin + random.normal(0, 1, shape)
            is_hot = nearness < np.sort(nearness, axis=None)[min(burning, nearness.size // 4)]
            values = means + spreads * (0.7 * ground + weather)
            values[0] += 3000 * is_hot
            values[LAND_COVER] = np.clip(values[LAND_COVER].round(), 1, 17)
            for band, period in SceneFiles.angles.items():
                values[band] = values[band] % period - (90 if period == 180 else 0)
            values[random.random(len(BANDS)) < 0.02] = np.nan
            profile = {"crs": "EPSG:32610", "transform": rasterio.Affine(375, 0, west, 0, -375, north), "tiled": True}
            path = place / f"{first_day + timedelta(day)}.tif"
            with rasterio.open(path, "w", "GTiff", *shape[::-1], 23, dtype="float32", compress="lzw", **profile) as out:
                out.write(np.concatenate([values, np.where(is_hot, 2106, np.nan)[None]]))
