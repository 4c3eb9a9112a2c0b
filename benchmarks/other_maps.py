"""Simulated fine maps of the same ground as the real coarse ones: land cover in WorldCover's classes, and terrain."""

import numpy as np
import rasterio
from scipy import ndimage

from firesift.models.land import LEGENDS

FINER = 10
# How much of each kind of ground is in each of WorldCover's classes: a guess at what a coarse pixel hides.
TREES, SHRUB, GRASS, CROP, BUILT, BARE, WATER, WETLAND = 10, 20, 30, 40, 50, 60, 80, 90
MIXTURES = {
    "forest": {TREES: 0.85, GRASS: 0.1, SHRUB: 0.05},
    "woodland": {TREES: 0.65, GRASS: 0.25, SHRUB: 0.1},
    "savanna": {TREES: 0.4, GRASS: 0.4, SHRUB: 0.15, CROP: 0.05},
    "shrub": {SHRUB: 0.55, GRASS: 0.25, BARE: 0.2},
    "grass": {GRASS: 0.6, SHRUB: 0.15, TREES: 0.15, CROP: 0.1},
    "crop": {CROP: 0.65, GRASS: 0.2, TREES: 0.1, BUILT: 0.05},
    "built": {BUILT: 0.55, TREES: 0.25, GRASS: 0.2},
    "bare": {BARE: 0.8, SHRUB: 0.2},
    "wetland": {WETLAND: 0.6, TREES: 0.2, WATER: 0.2},
    "water": {WATER: 1},
}
ROUGHNESS_M = 80


def write(coarse_folder, folder, seed=0):
    """Returns the two files."""
    random = np.random.default_rng(seed)

    def land_cover(classes):
        fine = np.zeros(classes.shape, "uint8")
        for name, mixture in MIXTURES.items():
            is_of = np.isin(classes, LEGENDS["igbp"][name])
            fine[is_of] = random.choice(list(mixture), is_of.sum(), p=list(mixture.values()))
        return fine

    def elevation(heights):
        smooth = ndimage.uniform_filter(np.nan_to_num(heights), FINER // 2)
        return (smooth + random.normal(0, ROUGHNESS_M, heights.shape)).astype("float32")

    for source, name, made in (("land_cover", "worldcover", land_cover), ("elevation", "dem", elevation)):
        with rasterio.open(coarse_folder / f"{source}.tif") as coarse:
            values = coarse.read(1, masked=True).astype("float32").filled(np.nan)
            fine = made(values.repeat(FINER, axis=0).repeat(FINER, axis=1))
            place = {"crs": coarse.crs, "transform": coarse.transform @ rasterio.Affine.scale(1 / FINER)}
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", *fine.shape[::-1], 1, dtype=fine.dtype, **place
        ) as out:
            out.write(fine, 1)
    return [folder / "worldcover.tif", folder / "dem.tif"]
