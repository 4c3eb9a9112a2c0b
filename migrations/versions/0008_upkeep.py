"""Settings, sensors, and stores that are kept up by place and time."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, INT8MULTIRANGE

from firesift.migrations.columns import TIME, add, index, key, optional, required, serial, table

revision = "0008"
down_revision = "0007"

HISTORY = [f"{scale}_{name}" for scale in ("site", "area") for name in ("heat_month", "heat_years", "night_share")]


def upgrade() -> None:
    table(
        "settings",
        key("name", sa.Text),
        required("value", sa.Double),
        required("meaning", sa.Text),
        sa.CheckConstraint("value > 0 AND value < 1e6", name="a_setting_is_positive_and_under_a_million"),
    )
    table(
        "sensors",
        key("satellite", sa.Text),
        required("sensor", sa.Text),
        required("is_scored", sa.Boolean),
        required("reprocessing_m", sa.Double),
        required("spellings", ARRAY(sa.Text)),
        *optional(sa.Text, "firms_feed", "firms_yearly", "firms_api"),
        required("sensor_id", sa.Integer, unique=True),
    )
    table(
        "published_figures",
        serial("figure_id"),
        *(required(name, sa.Text) for name in ("experiment", "model", "regime", "sampling", "setting", "metric")),
        required("value", sa.Double),
    )

    op.drop_table("pending_work", schema="firesift")
    table("store_state", key("store", sa.Text), required("rule", sa.Text), required("pending", INT8MULTIRANGE))

    op.drop_table("hot_tiles", schema="firesift")
    edges = (required(edge, sa.SmallInteger) for edge in ("west", "south", "east", "north"))
    table("daily_spans", key("day", sa.Integer), key("satellite", sa.Text), *edges)

    # The next score fills both halves of the context again.
    op.execute("TRUNCATE firesift.context_store")
    op.rename_table("context_store", "activity_store", schema="firesift")
    op.execute("ALTER INDEX firesift.context_store_pkey RENAME TO activity_store_pkey")
    for column in ("acquired_at", *HISTORY, "history_days"):
        op.drop_column("activity_store", column, schema="firesift")
    table(
        "history_store",
        key("detection_id", sa.BigInteger),
        *optional(sa.REAL, *HISTORY),
        required("history_days", sa.Integer),
    )
    op.drop_index("predictions_acquired_at", schema="firesift")
    index("cluster_day_store", "lead_detection_id")
    add("study_fits", required("used_at", TIME, server_default=sa.func.now()))
