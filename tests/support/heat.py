"""Heat for the scored season to see, and the lists that it makes of it."""

import csv
import io

import pandas as pd
from world import km, pixel

START = pd.Timestamp("2025-12-29 20:00")


def front(pixels, day=0, east=0, north=0, across=4, **columns):
    """A block of pixels, each in a square of its own, and hot enough never to be low."""
    on = START + pd.Timedelta(days=day)
    places = (km(east + n % across * 0.55, north + n // across * 0.55) for n in range(pixels))
    return [pixel(place, on, **{"frp": 250} | columns) for place in places]


def incident(name, east=0, discovered=0.0, acres=1, kind="WF", north=0, **columns):
    """Discovered so many days after the start."""
    x, y = km(east, north)
    return {
        "UniqueFireIdentifier": f"2025-TEST-{name}",
        "IncidentName": name,
        "IncidentTypeCategory": kind,
        "IncidentSize": acres,
        "FireDiscoveryDateTime": START + pd.Timedelta(days=discovered),
        "x": x,
        "y": y,
    } | columns


def report(world, *incidents):
    world.ok("load", world.csv(incidents))


def see(world, *pixels):
    world.add(*pixels)
    world.ok("score")


def active(world, columns="cluster_id"):
    """From west to east."""
    rows = world.rows(f"SELECT {columns} FROM active_clusters ORDER BY longitude")
    return [row[0] if len(row) == 1 else row for row in rows]


def listed(world, *options):
    return list(csv.DictReader(io.StringIO(world.ok("queue", *options))))


def dispatched(world):
    rows = csv.DictReader(io.StringIO(world.ok("severity", "dispatch", "--large", 9)))
    return sorted(int(row["cluster_id"]) for row in rows)


def goes_pixel(at, on, satellite="G18", frp=400.0, quality="good"):
    return pixel(
        at, on, satellite=satellite, frp=frp, quality=quality, instrument="ABI", confidence=None, daynight=None
    )


def scans(count, minutes=0, east=0, north=0, **columns):
    """A fire as both GOES satellites see it, scan after scan, from so many minutes after the start."""
    return [
        goes_pixel(km(east, north), START + pd.Timedelta(minutes=minutes + 1 + 5 * scan), satellite, **columns)
        for scan in range(count)
        for satellite in ("G18", "G19")
    ]
