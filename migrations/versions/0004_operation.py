"""Fetches, clusters, verdicts, and the record of what the queue showed."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB, TSTZRANGE

from firesift.migrations.columns import TIME, geom, index, key, optional, required, serial, table

revision = "0004"
down_revision = "0003"


def _now(name: str) -> sa.Column:
    return required(name, TIME, server_default=sa.func.clock_timestamp())


def upgrade() -> None:
    table(
        "fetches",
        serial("fetch_id"),
        required("product", sa.Text),
        *optional(sa.Text, "satellite", "failure"),
        *optional(TSTZRANGE, "during"),
        _now("fetched_at"),
    )
    table("standard_areas", key("satellite", sa.Text), key("during", TSTZRANGE), geom("Polygon", 4326))
    table("replacements", key("detection_id", sa.BigInteger), required("successor_id", sa.BigInteger))
    table("departures", key("detection_id", sa.BigInteger))
    table("role_passwords", key("name", sa.Text), required("password", sa.Text))
    _clusters()
    _reviews()


def _clusters() -> None:
    table("cluster_ids", serial("cluster_id"), *optional(sa.BigInteger, "merged_into"))
    index("cluster_ids", "merged_into")
    table(
        "cluster_members",
        key("detection_id", sa.BigInteger),
        required("cluster_id", sa.BigInteger),
        required("acquired_at", TIME),
    )
    index("cluster_members", "cluster_id")
    table(
        "cluster_events",
        serial("event_id"),
        required("cluster_id", sa.BigInteger),
        required("event", sa.Text),
        *optional(sa.BigInteger, "other_cluster_id"),
        _now("recorded_at"),
    )
    table(
        "cluster_store",
        key("cluster_id", sa.BigInteger),
        *(required(name, TIME) for name in ("first_seen", "last_seen")),
        *(required(name, sa.Integer) for name in ("detections", "pixels", "pixels_last_day", "new_pixels_last_day")),
        *(required(name, sa.REAL) for name in ("peak_frp", "probability", "priority")),
        required("tier", sa.Text),
        required("lead_detection_id", sa.BigInteger),
        *optional(sa.BigInteger, "verdict_id", "outgrown_verdict_id"),
        geom("Geometry", 5070),
    )
    index("cluster_store", "last_seen")


def _reviews() -> None:
    table(
        "verdicts",
        serial("verdict_id"),
        required("cluster_id", sa.BigInteger),
        required("verdict", sa.Text),
        *optional(sa.Text, "reason", "note"),
        *(required(name, sa.Text) for name in ("reviewer", "database_user", "tier")),
        _now("given_at"),
        required("pixels_last_day", sa.Integer),
        geom("Geometry", 5070),
        sa.CheckConstraint(
            "verdict = 'confirm' AND reason IS NULL OR verdict = 'dismiss' AND coalesce(reason, '') IN "
            "('industrial', 'agricultural', 'prescribed', 'artefact', 'already known', 'duplicate')",
            name="confirm_or_dismiss_with_a_known_reason",
        ),
    )
    index("verdicts", "geom", using="gist")
    index("verdicts", "cluster_id")
    table("verdict_detections", key("detection_id", sa.BigInteger), key("verdict_id", sa.BigInteger))
    table("queue_snapshots", serial("snapshot_id"), required("clock", TIME), _now("recorded_at"))
    table(
        "queue_history", key("cluster_id", sa.BigInteger), key("snapshot_id", sa.BigInteger), *optional(JSONB, "item")
    )
    table("queue_state", key("cluster_id", sa.BigInteger), required("item", JSONB))
    table("alerts", key("cluster_id", sa.BigInteger), required("item", JSONB), *optional(TIME, "delivered_at"))
