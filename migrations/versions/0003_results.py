"""Runs, models, predictions and the study's results."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from firesift.migrations.columns import TIME, index, key, optional, required, serial, table

revision = "0003"
down_revision = "0002"


def _run_id() -> sa.Column[int]:
    return required("run_id", sa.BigInteger, sa.ForeignKey("firesift.runs.run_id", ondelete="CASCADE"), index=True)


def upgrade() -> None:
    table(
        "runs",
        serial("run_id"),
        required("job", sa.Text),
        required("started_at", TIME, server_default=sa.func.now()),
        *optional(TIME, "finished_at", "data_from", "data_until"),
        required("detections", sa.BigInteger),
        required("seed", sa.Integer),
        required("settings", JSONB),
        required("libraries", JSONB),
        required("skipped", JSONB, server_default="{}"),
    )
    table(
        "models",
        serial("model_id"),
        _run_id(),
        required("kind", sa.Text),
        *optional(TIME, "activated_at"),
        required("features", ARRAY(sa.Text)),
        required("settings", JSONB),
        required("boosters", JSONB),
    )
    table(
        "predictions",
        key("detection_id", sa.BigInteger),
        required("model_id", sa.BigInteger),
        required("acquired_at", TIME),
        required("probability", sa.REAL),
        required("priority", sa.REAL),
        *(required(name, sa.Text) for name in ("tier", "basis", "likely_source", "reasons")),
        *optional(sa.Text, "unfamiliar"),
        sa.CheckConstraint("probability BETWEEN 0 AND 1 AND priority BETWEEN 0 AND 1", name="scores_are_shares"),
    )
    index("predictions", "acquired_at")
    table(
        "metrics",
        serial("metric_id"),
        _run_id(),
        *(required(name, sa.Text) for name in ("experiment", "model", "regime", "sampling")),
        *optional(sa.Integer, "fold"),
        required("setting", sa.Text),
        required("metric", sa.Text),
        *optional(sa.Double, "value", "ci_low", "ci_high", "row_ci_low", "row_ci_high"),
        *optional(sa.BigInteger, "n"),
        sa.CheckConstraint("sampling IN ('balanced', 'natural')", name="sampling_is_known"),
    )
    table(
        "curves",
        serial("point_id"),
        _run_id(),
        *(required(name, sa.Text) for name in ("curve", "model", "regime")),
        required("x", sa.Double),
        required("y", sa.Double),
    )
    table(
        "worst_errors",
        serial("error_id"),
        _run_id(),
        required("error", sa.Text),
        required("detection_id", sa.BigInteger),
        required("acquired_at", TIME),
        *(required(name, sa.Double) for name in ("latitude", "longitude", "frp", "probability")),
        *optional(sa.Text, "confidence", "time_of_day", "ecoregion"),
        *optional(sa.Double, "wildfire_km"),
    )
    table("study_fits", key("fit_key", sa.Text), required("result", sa.LargeBinary))
