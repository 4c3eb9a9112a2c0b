"""Estimators, splits, metrics and statistics: frames and arrays in and out, no database."""

import os

# LightGBM's threads would otherwise spin while they wait, which takes minutes on a busy machine. OpenMP reads this when
# it is first loaded.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
