"""A model for GOES, the signs of artefacts, the alarm budget, and clusters of several sensors."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from firesift.migrations.columns import add, key, optional, required, table
from firesift.migrations.definitions import drop_functions

revision = "0012"
down_revision = "0011"

LOCAL = (
    "pixels_{}_scan frp_{}_scan pixels_{}_15min frp_{}_15min pixels_{}_hour frp_{}_hour good_{}_hour paired_{}_hour "
    "pixels_{}_3h pixels_{}_earlier hot_{}_week hot_{}_month"
)
REGIONAL = "sparks_scan sparks_900km_15min sparks_900km_hour sparks_60km_hour"


def upgrade() -> None:
    drop_functions("rows_to_cluster cluster_sizes")
    _features()
    _scores()
    _clusters()


def _features() -> None:
    local = [name.format(scale) for scale in ("6km", "12km") for name in LOCAL.split()]
    table("goes_store", key("detection_id", sa.BigInteger), *optional(sa.REAL, *local, *REGIONAL.split()))
    table(
        "artefact_store",
        key("detection_id", sa.BigInteger),
        *optional(sa.REAL, "doubtful_share"),
        *optional(sa.Boolean, "is_on_line"),
        *optional(sa.BigInteger, "blaze_id"),
    )


def _scores() -> None:
    add("models", *optional(JSONB, "goes"))
    add("predictions", required("is_rationed", sa.Boolean, server_default="false"))
    op.execute("""
        UPDATE firesift.models AS m
        SET settings = m.settings || jsonb_build_object('alarm_budget', r.settings -> 'alarm_budget')
        FROM firesift.runs AS r WHERE r.run_id = m.run_id AND m.kind = 'context'
    """)


def _clusters() -> None:
    add(
        "cluster_members",
        required("link_m", sa.Integer, server_default="0"),
        *optional(sa.BigInteger, "plume_of"),
        *optional(sa.Text, "fire_id"),
    )
    op.create_index(
        "cluster_members_fire_id_acquired_at",
        "cluster_members",
        ["fire_id", "acquired_at"],
        schema="firesift",
        postgresql_where="fire_id IS NOT NULL",
    )
    add("cluster_squares", required("is_coarse", sa.Boolean, server_default="false"), *optional(sa.REAL, "peak_power"))
    op.drop_constraint("cluster_squares_pkey", "cluster_squares", schema="firesift")
    op.create_primary_key(
        "cluster_squares_pkey", "cluster_squares", ["cluster_id", "square", "is_coarse"], schema="firesift"
    )
    add("cluster_store", *optional(sa.Text, "seen_by"), *optional(sa.Integer, "position_m"))
