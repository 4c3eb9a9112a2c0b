"""The app as one file, with a list and all that it needs to be read offline."""

import json
import re
from base64 import b64encode
from pathlib import PurePath

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.review.queue import Selection
from firesift.pipeline.web import assets, readings
from firesift.pipeline.web.readings import json_text

# The whole country coarsely, and in full detail what lies within so many degrees of a cluster in the list.
FAR_ZOOM, NEAR_DEGREES = 5, {"places": 0.3, "records": 0.1, "heat": 0.05}
LAYERS = """WITH near AS MATERIALIZED (
        SELECT part.geom AS box FROM ST_Dump((
            SELECT ST_Union(ST_Expand(outline, %(degrees)s)) FROM cluster_store
            WHERE cluster_id IN (SELECT current_cluster(id) FROM unnest(%(ids)s::bigint[]) AS id)
        )) AS part
    ),
    found AS (
        SELECT f.* FROM near, map_features(%(set)s, ST_Envelope(box), full_zoom(), %(moment)s) AS f
        WHERE layer NOT IN ('states', 'counties', 'roads', 'lands')
        UNION ALL
        SELECT * FROM map_features(%(set)s, scope(), %(far)s, %(moment)s) WHERE %(set)s = 'places'
    )
    SELECT layer, json_agg(json_build_object('type', 'Feature', 'properties', properties, 'geometry', shape::json))
    FROM (SELECT DISTINCT layer, properties, ST_AsGeoJSON(geom, 4) AS shape FROM found WHERE NOT ST_IsEmpty(geom)) AS f
    GROUP BY layer"""


def snapshot(connection: Connection, selection: Selection) -> str:
    with connection.transaction():
        connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        data = _data(connection, selection)
    found = assets.assets()
    data |= {name: json.loads(found.pop(f"{name}.json")) for name in ("backdrop", "sketch")}
    # A module that is given as data has no folder, so it names the others through an import map.
    for name in assets.modules(found):
        found[name] = re.sub(r'from "\./', 'from "', found[name])
    inline = {name: _data_url(name, text) for name, text in found.items()}
    return assets.page(found, inline | {"data": json.loads(json_text(data))})


def _data(connection: Connection, selection: Selection) -> dict:
    moment = selection.as_of
    board, area = readings.board(connection, moment), readings.area(connection, selection)
    ids = connection.execute(f"SELECT cluster_id FROM ({selection.query()}) AS q")
    rows = {cluster_id: board.rows[cluster_id] for (cluster_id,) in ids}
    area["names"] += [f"tier {tier}" for tier in selection.tiers]
    layers: dict[str, list] = {}
    for tile_set, degrees in NEAR_DEGREES.items():
        asked = {"set": tile_set, "degrees": degrees, "ids": list(rows), "moment": moment, "far": FAR_ZOOM}
        layers |= dict(connection.execute(LAYERS, asked).fetchall())
    status = readings.status(connection)
    return {
        "title": f"firesift queue, {board.clock:%Y-%m-%d %H:%M} UTC" + " (simulated data)" * status["is_simulated"],
        "pulse": status | {"clock": board.clock},
        "queue": json.loads(readings.listing(board, rows, area)),
        "entries": {key: json.loads(readings.entry(connection, row.whole, moment)) for key, row in rows.items()},
        "layers": layers,
    }


def _data_url(name: str, text: str) -> str:
    return f"data:{assets.MEDIA_TYPES[PurePath(name).suffix]};charset=utf-8;base64,{b64encode(text.encode()).decode()}"
