"""Merge tables of pixels into the open transaction, and find which pixel each of their rows has become."""

from dataclasses import replace

import pandas as pd

from firesift.pipeline.database.connection import Connection, analyse_after, scalar
from firesift.pipeline.database.frames import read_frame, write_frame
from firesift.pipeline.load.formats import detections
from firesift.pipeline.load.formats.pixels import Pixels, read_pixels
from firesift.pipeline.load.formats.table import Table, read_good_rows
from firesift.pipeline.load.merging import satellites_of

OUTSIDE = "outside the contiguous United States"
# Real loads are numbered from 1.
LOAD_ID = 0
GOES_KEY = ["acquired_at", "satellite", "grid_x", "grid_y"]
DETECTIONS = f"""SELECT position, detection_id, CASE
        WHEN cell IS NULL THEN '{OUTSIDE}'
        WHEN satellite <> ALL ((SELECT scored_satellites())::text[]) THEN format('%%s is not scored', sensor)
        WHEN detection_id IS NULL THEN 'withdrawn by a later version of its pass'
    END AS not_scored
    FROM given_rows JOIN (
        SELECT CASE WHEN is_live THEN detection_id ELSE current_version(detection_id) END AS detection_id,
            cell, {", ".join(detections.KEY)}
        FROM all_versions WHERE acquired_at BETWEEN %s AND %s OFFSET 0
    ) AS stored USING ({", ".join(detections.KEY)})
    JOIN sensors USING (satellite)"""
GOES_PIXELS = f"""SELECT position, detection_id, CASE WHEN detection_id IS NULL THEN '{OUTSIDE}' END AS not_scored
    FROM given_rows
    LEFT JOIN (SELECT * FROM goes_pixels WHERE acquired_at BETWEEN %s AND %s) AS stored USING ({", ".join(GOES_KEY)})"""


def merge(connection: Connection, tables: list[Table]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """For each row of the tables, end to end: its `detection_id`, or why it is `not_scored`. And the rows' degrees."""
    pixels, unread = _read(connection, tables)
    connection.execute("SELECT begin_load(%s, 'classify', 'detections', '')", [LOAD_ID])
    found = [pd.DataFrame({"detection_id": pd.Series(dtype="Int64"), "not_scored": unread})]
    if len(pixels.detections):
        _merge(connection, "detections", detections.without_repeats(pixels.detections))
        found.append(_find(connection, "detections", pixels.detections[detections.KEY], DETECTIONS))
    if len(pixels.goes):
        from firesift.pipeline.load.parallax import with_shifts

        _merge(connection, "goes_pixels", with_shifts(connection, pixels.goes))
        found.append(_find(connection, "goes_pixels", pixels.goes[GOES_KEY], GOES_PIXELS))
    rows = pd.concat(found).sort_index()
    degrees = [
        each.rename(columns=lambda name: name.removeprefix("reported_")).filter(["latitude", "longitude"])
        for each in (pixels.detections, pixels.goes)
    ]
    return rows.assign(detection_id=rows.detection_id.mask(rows.not_scored.notna())), pd.concat(degrees)


def _read(connection: Connection, tables: list[Table]) -> tuple[Pixels, pd.Series]:
    """The pixels, and why each other row is none. Both are indexed by position."""
    satellites, latest = satellites_of(connection), scalar(connection, "SELECT latest_possible()")
    polar, goes, start = [], [], 0
    unread: dict[int, str] = {}
    for table in tables:
        position = pd.Series(range(start, start + len(table.rows)), table.rows.index)
        lenient = replace(table, hints=replace(table.hints, is_fetched=True), set_aside=[])
        pixels = read_good_rows(lambda rows: read_pixels(rows, satellites, latest), lenient)
        polar.append(pixels.detections.set_axis(position[pixels.detections.index]))
        goes.append(pixels.goes.set_axis(position[pixels.goes.index]))
        unread |= {position[row]: reason for row, reason in lenient.set_aside}
        start += len(position)
    return Pixels(pd.concat(polar), pd.concat(goes)), pd.Series(unread, dtype="str")


def _merge(connection: Connection, table: str, rows: pd.DataFrame) -> None:
    connection.execute(f"SELECT stage_{table}()")
    write_frame(connection, f"staged_{table}", rows)
    connection.execute(f"SELECT merge_{table}(%s)", [LOAD_ID])
    analyse_after(connection, len(rows), table)


def _find(connection: Connection, table: str, keys: pd.DataFrame, query: str) -> pd.DataFrame:
    columns = ", ".join(keys)
    connection.execute(f"CREATE TEMP TABLE given_rows AS SELECT 0 AS position, {columns} FROM {table} WITH NO DATA")
    write_frame(connection, "given_rows", keys.reset_index(names="position"))
    # The planner cannot tell how many stored pixels the period holds.
    connection.execute("SET LOCAL enable_nestloop = off")
    found = read_frame(connection, query, keys.acquired_at.min(), keys.acquired_at.max())
    connection.execute("DROP TABLE given_rows; RESET enable_nestloop")
    return found.set_index("position").astype({"detection_id": "Int64"})
