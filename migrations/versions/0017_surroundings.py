"""Where each cluster is, who is near it, and its weather."""

import sqlalchemy as sa
from alembic import op

from firesift.migrations.columns import TIME, add, key, optional, required, table
from firesift.migrations.definitions import drop_functions, empty_views

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    empty_views("active_clusters")
    drop_functions("stake")
    op.drop_constraint("a_setting_is_positive_and_under_a_million", "settings", schema="firesift")
    op.create_check_constraint(
        "a_setting_is_positive_and_under_a_million_or_a_zero_weight",
        "settings",
        "value < 1e6 AND (value > 0 OR value = 0 AND name ~ '_weight$')",
        schema="firesift",
    )
    add("listed_clusters", *optional(sa.Double, "acres"))
    table(
        "cluster_zones",
        key("cluster_id", sa.BigInteger),
        *(required(name, sa.Double) for name in ("latitude", "longitude")),
        *optional(sa.Text, "time_zone"),
    )
    table(
        "surroundings_store",
        key("cluster_id", sa.BigInteger),
        required("surveyed_as", sa.Text),
        required("surveyed_at", TIME),
        *optional(sa.Text, "place", "county", "road"),
        *optional(sa.REAL, "road_km"),
        *optional(sa.Text, "land_manager", "time_zone", "local_time", "position_ddm"),
        *optional(sa.Integer, "people_within_5km", "people_downwind", "people_at_risk"),
        *optional(sa.REAL, "wind_ms", "gust_ms", "wind_from_deg", "humidity_pct", "temperature_c"),
        *optional(TIME, "weather_at"),
        *optional(sa.Text, "weather_basis", "weather", "red_flag"),
        *optional(TIME, "red_flag_until"),
    )
