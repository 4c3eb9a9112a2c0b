"""GOES pixels, in a table of their own so that no query on detections pays for them."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSTZRANGE

from firesift.migrations.columns import TIME, add, geom, index, key, optional, required, serial, table

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    add(
        "sensors",
        *optional(sa.Double, "position_m", "longitude"),
        *optional(sa.Text, "slot"),
        *optional(TIME, "in_slot_since"),
    )
    table(
        "goes_pixels",
        key("detection_id", sa.BigInteger),
        required("acquired_at", TIME),
        *(required(name, sa.Double) for name in ("latitude", "longitude", "x_m", "y_m")),
        *_reported(),
        required("cell", sa.Integer),
        *(required(name, sa.REAL) for name in ("shift_north_deg", "shift_east_deg")),
        *(required(name, sa.SmallInteger) for name in ("grid_x", "grid_y")),
        required("satellite", sa.Text),
        geom("Point", 4326),
        sa.UniqueConstraint("acquired_at", "satellite", "grid_x", "grid_y", name="goes_pixels_once"),
    )
    index("goes_pixels", "cell", "acquired_at")

    table("goes_variants", serial("variant_id"), required("detection_id", sa.BigInteger), _load_id(), *_reported())
    index("goes_variants", "detection_id")
    index("goes_variants", "load_id")
    # Each scan is a load, so there are too many to read through.
    index("load_contents", "detection_ids", using="gist")

    table(
        "complete_areas",
        serial("area_id"),
        _load_id(),
        required("satellite", sa.Text),
        required("stage", sa.SmallInteger),
        required("during", TSTZRANGE),
        geom("Polygon", 4326),
    )


def _reported() -> list[sa.Column]:
    return [
        *(required(name, sa.Double) for name in ("reported_latitude", "reported_longitude")),
        *optional(sa.REAL, "frp", "fire_temperature_k"),
        *optional(sa.SmallInteger, "confidence"),
    ]


def _load_id() -> sa.Column:
    return required("load_id", sa.BigInteger, sa.ForeignKey("firesift.loads.load_id", ondelete="CASCADE"))
