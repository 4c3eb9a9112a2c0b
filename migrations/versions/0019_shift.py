"""Notes, the web app's users, and subscriptions to alerts."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry
from sqlalchemy.dialects.postgresql import ARRAY

from firesift.migrations.columns import TIME, add, index, key, optional, required, serial, table
from firesift.migrations.definitions import drop_functions

revision = "0019"
down_revision = "0018"

REDEFINED = """append_verdict raise_alerts facts_of_standing facts_of_place facts_of_size facts_of_forecast
    facts_of_people facts_of_records facts_of_handling"""


def upgrade() -> None:
    table(
        "cluster_notes",
        serial("note_id"),
        required("cluster_id", sa.BigInteger),
        *(required(name, sa.Text) for name in ("note", "reviewer", "database_user")),
        required("written_at", TIME, server_default=sa.func.clock_timestamp()),
    )
    index("cluster_notes", "cluster_id")
    table("review_requests", key("request_id", sa.Uuid))
    table(
        "app_users",
        key("login", sa.Text),
        required("name", sa.Text),
        required("role", sa.Text, sa.CheckConstraint("role IN ('viewer', 'reviewer')", name="known_role")),
        required("password_hash", sa.Text),
    )
    _subscriptions()
    index("fires", "burning", using="gist")
    index("goes_pixels", "acquired_at", "latitude", "longitude")
    # What fire_outlines calls outline_id, by which the API pages.
    op.execute("CREATE INDEX outline_store_outline_id ON firesift.outline_store ((cluster_id * 100000 + half_day))")
    drop_functions(REDEFINED)


def _subscriptions() -> None:
    table(
        "subscriptions",
        serial("subscription_id"),
        *(required(name, sa.Text) for name in ("service", "level")),
        *optional(sa.Text, "name", "area"),
        sa.Column("states", ARRAY(sa.Text)),
        sa.Column("geom", Geometry("MULTIPOLYGON", 4326, spatial_index=False)),
        required("seen_after", TIME),
        required("after_cluster_id", sa.BigInteger),
        *optional(TIME, "removed_at"),
    )
    subscription = "firesift.subscriptions.subscription_id"
    table(
        "subscription_addresses",
        key("subscription_id", sa.BigInteger, sa.ForeignKey(subscription)),
        required("address", sa.Text),
    )
    add("alerts", sa.Column("subscription_id", sa.BigInteger, sa.ForeignKey(subscription)))
    op.execute(
        """ALTER TABLE firesift.alerts DROP CONSTRAINT alerts_once,
        ADD CONSTRAINT alerts_once UNIQUE NULLS NOT DISTINCT (cluster_id, number, subscription_id)"""
    )
