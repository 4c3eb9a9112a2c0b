"""Positions and boxes, as people type them."""

import re

GREATEST_RADIUS_KM = 2000
NUMBER = r"\d+(?:\.\d*)?"
DECIMAL = re.compile(rf"(?:.* at )?([-+]?{NUMBER})°?(?: ?, ?| )([-+]?{NUMBER})°?")
# Degrees, and perhaps minutes and seconds, parted by any of their signs or by a space.
ANGLE = rf"({NUMBER})(?:[°º ]+({NUMBER})(?:['\u2032\u2019 ]+({NUMBER}))?)?[°º'\u2032\u2019\"\u2033\u201d ]*"
LETTERED = [
    re.compile(rf"{ANGLE}(?P<ns>[NS])[, ]*{ANGLE}(?P<ew>[EW])", re.IGNORECASE),
    re.compile(rf"(?P<ns>[NS]) ?{ANGLE}[, ]*(?P<ew>[EW]) ?{ANGLE}", re.IGNORECASE),
]


def position_in(text: str) -> tuple[float, float] | None:
    """Latitude and longitude, from 39.76,-121.62 or 39°45.6'N 121°37.2'W. Their range is not checked."""
    text = " ".join(text.replace("\u2212", "-").split())
    if decimal := DECIMAL.fullmatch(text):
        return float(decimal[1]), float(decimal[2])
    for form in LETTERED:
        if found := form.fullmatch(text):
            parts = [float(part or 0) for part in found.groups() if not (part or "").isalpha()]
            if max(*parts[1:3], *parts[4:]) < 60:
                return _angle(*parts[:3], letter=found["ns"]), _angle(*parts[3:], letter=found["ew"])
    return None


def _angle(*parts: float, letter: str) -> float:
    return sum(part / 60**place for place, part in enumerate(parts)) * (-1 if letter.upper() in "SW" else 1)


def is_box(west: float, south: float, east: float, north: float) -> bool:
    return -180 <= west < east <= 180 and -90 <= south < north <= 90
