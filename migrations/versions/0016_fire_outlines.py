"""Each fire's outline after each half-day."""

import sqlalchemy as sa
from geoalchemy2 import Geometry

from firesift.migrations.columns import TIME, geom, key, optional, required, table

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    table(
        "outline_store",
        key("cluster_id", sa.BigInteger),
        key("half_day", sa.Integer),
        required("last_seen", TIME),
        required("detections", sa.Integer),
        *(required(name, sa.Double) for name in ("frp", "acres", "new_acres", "front_km")),
        *optional(sa.Double, "speed_kmh", "direction_deg"),
        geom("MultiPolygon", 5070),
        sa.Column("front", Geometry("MultiLineString", 5070, spatial_index=False)),
    )
