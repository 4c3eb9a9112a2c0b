"""GOES pixels, in a table of their own so that no query on detections pays for them."""

import sqlalchemy as sa

from firesift.migrations.columns import TIME, add, geom, index, key, optional, required, table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    add("sensors", *optional(sa.Double, "position_m"))
    table(
        "goes_pixels",
        key("detection_id", sa.BigInteger),
        required("acquired_at", TIME),
        *(required(name, sa.Double) for name in ("latitude", "longitude", "x_m", "y_m")),
        required("cell", sa.Integer),
        *optional(sa.REAL, "frp", "fire_temperature_k"),
        *optional(sa.SmallInteger, "confidence"),
        required("satellite", sa.Text),
        geom("Point", 4326),
    )
    index("goes_pixels", "acquired_at")
    index("goes_pixels", "cell", "acquired_at")
