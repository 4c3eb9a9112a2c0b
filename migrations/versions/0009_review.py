"""Clusters that store what the queue shows, verdicts that can be undone, alerts for each escalation, and accounts."""

import sqlalchemy as sa
from alembic import context, op
from geoalchemy2 import Geometry
from sqlalchemy.dialects.postgresql import JSONB

from firesift.migrations.columns import TIME, add, index, key, optional, required, serial, table

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _clusters()
    _verdicts()
    _alerts()
    _accounts()


def _clusters() -> None:
    table(
        "cluster_squares",
        key("cluster_id", sa.BigInteger),
        key("square", sa.BigInteger),
        *(required(name, TIME) for name in ("first_seen", "last_seen")),
        required("first_detection_id", sa.BigInteger),
        *(required(name, sa.Double) for name in ("x_m", "y_m")),
        required("detections", sa.Integer),
    )
    op.drop_index("cluster_members_cluster_id", schema="firesift")
    index("cluster_members", "cluster_id", "acquired_at")
    op.drop_column("cluster_store", "lead_detection_id", schema="firesift")
    add(
        "cluster_store",
        *optional(sa.Double, "latitude", "longitude"),
        *optional(sa.Text, "guessed_source", "reasons", "unfamiliar", "state", "ecoregion"),
        *optional(sa.Text, "record_status", "nearest_fire_id", "burn_id"),
        *optional(sa.REAL, "nearest_fire_km"),
        *optional(sa.Boolean, "is_running"),
    )
    table("listed_clusters", key("cluster_id", sa.BigInteger), *optional(sa.BigInteger, "cluster_day_id"))
    index("queue_history", "snapshot_id")


def _verdicts() -> None:
    table(
        "dismissal_reasons",
        key("reason", sa.Text),
        *(required(name, sa.Boolean) for name in ("denies_wildfire", "covers_site")),
    )
    table("withdrawn_verdicts", key("verdict_id", sa.BigInteger), key("withdrawn_by", sa.BigInteger))
    table("unsettled_verdicts", key("verdict_id", sa.BigInteger))
    table(
        "unloaded_verdict_detections",
        serial("row_id"),
        required("verdict_id", sa.BigInteger),
        required("acquired_at", TIME),
        required("satellite", sa.Text),
        *(required(name, sa.Double) for name in ("latitude", "longitude")),
        required("frp", sa.REAL),
    )
    add(
        "verdicts",
        *optional(TIME, "judged_from", "last_seen"),
        *optional(JSONB, "shown"),
        sa.Column("footprint", Geometry("Geometry", 5070, spatial_index=False)),
    )
    index("verdict_detections", "verdict_id")
    op.drop_constraint("confirm_or_dismiss_with_a_known_reason", "verdicts", schema="firesift")
    op.create_check_constraint(
        "only_a_dismissal_has_a_reason",
        "verdicts",
        "verdict IN ('confirm', 'dismiss', 'undo') AND (verdict = 'dismiss') = (reason IS NOT NULL)",
        schema="firesift",
    )
    op.execute("""
        DROP TRIGGER IF EXISTS append_only ON firesift.verdicts;
        UPDATE firesift.verdicts AS v SET
            footprint = geom,
            (judged_from, last_seen) = (
                SELECT coalesce(min(acquired_at), v.given_at), coalesce(max(acquired_at), v.given_at)
                FROM firesift.verdict_detections AS j
                JOIN (
                    SELECT detection_id, acquired_at FROM firesift.detections
                    UNION ALL SELECT detection_id, acquired_at FROM firesift.replaced_detections
                ) AS d USING (detection_id)
                WHERE j.verdict_id = v.verdict_id
            ),
            shown = (
                SELECT item FROM firesift.queue_history AS h JOIN firesift.queue_snapshots USING (snapshot_id)
                WHERE h.cluster_id = v.cluster_id AND recorded_at < v.given_at ORDER BY snapshot_id DESC LIMIT 1
            );
        INSERT INTO firesift.withdrawn_verdicts
        SELECT DISTINCT earlier.verdict_id, later.verdict_id
        FROM (SELECT * FROM firesift.verdict_detections JOIN firesift.verdicts USING (verdict_id)) AS earlier
        JOIN (SELECT * FROM firesift.verdict_detections JOIN firesift.verdicts USING (verdict_id)) AS later
            USING (detection_id)
        WHERE later.verdict_id > earlier.verdict_id AND later.reason IS DISTINCT FROM earlier.reason
    """)


def _alerts() -> None:
    op.drop_constraint("alerts_pkey", "alerts", schema="firesift")
    add(
        "alerts",
        sa.Column("alert_id", sa.BigInteger, sa.Identity(), nullable=False),
        required("number", sa.Integer, server_default="1"),
        required("event", sa.Text, server_default="new"),
        required("raised_at", TIME, server_default=sa.func.clock_timestamp()),
        *optional(sa.Text, "failure"),
        *optional(TIME, "withdrawn_at"),
    )
    op.execute("UPDATE firesift.alerts SET event = item ->> 'status', raised_at = coalesce(delivered_at, raised_at)")
    op.create_primary_key("alerts_pkey", "alerts", ["alert_id"], schema="firesift")
    op.create_unique_constraint("alerts_once", "alerts", ["cluster_id", "number"], schema="firesift")


def _accounts() -> None:
    """Passwords leave the database. Whoever runs the migration keeps each, and returns what may be stored of it."""
    table(
        "accounts",
        key("name", sa.Text),
        *(required(name, sa.Text) for name in ("kind", "requested_as", "password_digest", "verifier")),
    )
    bind = op.get_bind()
    for name, password in bind.execute(sa.text("SELECT name, password FROM firesift.role_passwords")).all():
        digest, verifier = context.config.attributes["keep_password"](name, password)
        bind.execute(
            sa.text("INSERT INTO firesift.accounts VALUES (:name, :kind, :kind, :digest, :verifier)"),
            {"name": name, "kind": name.rpartition("_")[2], "digest": digest, "verifier": verifier},
        )
    op.drop_table("role_passwords", schema="firesift")
