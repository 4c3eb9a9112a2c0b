"""The part of a cluster's surroundings that the database cannot look up: its time zone."""

from tzfpy import get_tz

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import id_array, read_frame, write_frame


def prepare_surroundings(connection: Connection) -> None:
    """Before list_clusters(), which looks up the rest."""
    rows = read_frame(connection, "SELECT * FROM clusters_without_zone(queue_start())")
    if len(rows):
        zones = [get_tz(east, north) or None for east, north in zip(rows.longitude, rows.latitude, strict=True)]
        moved = "DELETE FROM cluster_zones WHERE cluster_id = ANY (%s::bigint[])"
        connection.execute(moved, [id_array(rows.cluster_id)])
        write_frame(connection, "cluster_zones", rows.assign(time_zone=zones))
    connection.execute("SELECT forget_stale_surroundings()")
