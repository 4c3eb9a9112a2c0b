"""The weather of each pending pixel: from the forecasts that had been issued or, where there are none, observations."""

import numpy as np
import pandas as pd

from firesift.models import weather
from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.database.frames import id_array, read_frame, write_frame

DAYS_AT_A_TIME = 366
SOURCES = ["forecast", "observed"]


def refresh_weather(connection: Connection) -> int:
    """Returns how many pixels have some."""
    query = "SELECT site_id, ST_X(geom) AS x_m, ST_Y(geom) AS y_m FROM weather_sites ORDER BY latitude, longitude"
    sites, stored = read_frame(connection, query), 0
    if len(sites):
        pending = read_frame(connection, "SELECT * FROM pixels_for_weather()")
        for _, pixels in pending.groupby(pending.day // DAYS_AT_A_TIME):
            by_place_and_day = pixels.groupby(["x_m", "y_m", "day"])
            found = _weather_of(connection, by_place_and_day.size().index.to_frame(index=False), sites)
            rows = pixels[["detection_id"]].assign(row=by_place_and_day.ngroup()).join(found, "row", "inner")
            write_frame(connection, "weather_store", rows.drop(columns="row").sort_values("detection_id"))
            stored += len(rows)
    connection.execute("SELECT mark_done('weather')")
    return stored


def _weather_of(connection: Connection, wanted: pd.DataFrame, sites: pd.DataFrame) -> pd.DataFrame:
    """Indexed like the places and days that are wanted. One with no weather has no row."""
    points, place = np.unique(wanted[["x_m", "y_m"]], axis=0, return_inverse=True)
    places = weather.Places.around(points, sites, scalar(connection, "SELECT weather_reach_m()"))
    day, left, found = wanted.day.to_numpy(), np.arange(len(wanted)), []
    for source in SOURCES:
        if not len(left):
            break
        in_reach = np.unique(places.sites[np.unique(place[left])])
        reported = _values(connection, "site_id, day, days_ahead", source, in_reach, day[left].min(), day[left].max())
        if (reported := weather.known_ahead(reported, 0)).empty:
            continue
        nearest = places.nearest_with(reported, place[left], day[left])
        if len(nearest):
            period = nearest.day.min() - weather.NORMAL_DAYS, nearest.day.max() + 1
            values = _values(connection, "*", source, nearest.site_id.unique(), *period)
            nearest["row"] = left[nearest.row]
            found.append(weather.interpolated(values, nearest).assign(weather_source=source))
            left = np.setdiff1d(left, nearest.row)
    return pd.concat(found) if found else pd.DataFrame(index=left[:0])


def _values(
    connection: Connection, columns: str, source: str, sites: np.ndarray, first: int, last: int
) -> pd.DataFrame:
    query = f"SELECT {columns} FROM daily_weather(%s, %s::integer[], %s, %s)"
    return read_frame(connection, query, source, id_array(sites), int(first), int(last))
