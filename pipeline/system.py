"""Failures of the machine and not of the input, each in words that say what to do."""

import re
import sys

# By what the error says. LightGBM needs OpenMP, and rasterio's wheel needs Expat.
REMEDIES = {
    r"libomp\.dylib": "LightGBM needs OpenMP, which this Mac lacks. Run: brew install libomp",
    r"lib(gomp|expat)\.so.*No such file": (
        "A system library is missing. On Debian or Ubuntu run: apt-get install libgomp1 libexpat1. "
        "On Fedora: dnf install libgomp expat"
    ),
    r"MemoryError|ResourceExhausted|bad_alloc|out of memory|allocate memory|failed to map segment|start new thread": (
        "The machine ran out of memory. That step changed nothing. "
        "Close other programs, or give it less at a time, such as a year to a file."
    ),
}


def remedy_for(error: BaseException) -> str | None:
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    return next((remedy for said, remedy in REMEDIES.items() if re.search(said, f"{kinds}: {error}", re.S)), None)


if __name__ == "__main__":
    try:
        import lightgbm  # noqa: F401
        import rasterio  # noqa: F401
    except (OSError, ImportError) as failure:
        sys.exit(remedy_for(failure) or str(failure))
