"""Cost matrices, scenes, cluster-days, forecasts and the severity study's results."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from firesift.migrations.columns import TIME, geom, index, key, optional, required, serial, table

revision = "0005"
down_revision = "0004"

CLASSES = ("insignificant", "small", "medium", "large")
# Table 3 of Senthil Kumar and Patel, in dollars: a row for each true class, a column for each call.
PAPER = [
    [0, 12_500, 45_000, 85_000],
    [1_250_000, 0, 32_500, 72_500],
    [8_500_000, 4_200_000, 0, 40_000],
    [42_500_000, 21_000_000, 9_500_000, 0],
]
HALF = "{0}_pixels {0}_frp {0}_peak_frp {0}_new_share {0}_first_hour {0}_last_hour"
AROUND = (
    "nearby_pixels nearby_night_pixels nearby_pixels_yesterday nearby_pixels_two_days_ago nearby_pixels_week_before "
    "region_daytime_heat region_night_heat region_daytime_heat_yesterday region_night_heat_yesterday"
)


def _refers(name: str, target: str, kind: type = sa.BigInteger) -> sa.Column:
    return key(name, kind, sa.ForeignKey(f"firesift.{target}.{name}", ondelete="CASCADE"))


def _chances() -> list[sa.Column]:
    return [required(f"p_{name}", sa.REAL) for name in CLASSES]


def upgrade() -> None:
    _costs()
    _forecasts()
    _study()


def _costs() -> None:
    table("cost_matrices", key("matrix", sa.Text), *optional(TIME, "activated_at"))
    table(
        "costs",
        _refers("matrix", "cost_matrices", sa.Text),
        key("actual", sa.SmallInteger),
        key("called", sa.SmallInteger),
        required("dollars", sa.Double),
        sa.CheckConstraint("dollars >= 0 AND dollars < 'infinity'", name="costs_are_not_negative"),
        sa.CheckConstraint("actual BETWEEN 0 AND 3 AND called BETWEEN 0 AND 3", name="there_are_four_classes"),
    )
    cells = [("paper", actual, called, cost) for actual, row in enumerate(PAPER) for called, cost in enumerate(row)]
    op.execute("INSERT INTO firesift.cost_matrices VALUES ('paper', now())")
    op.execute(f"INSERT INTO firesift.costs VALUES {', '.join(map(str, cells))}")


def _forecasts() -> None:
    table(
        "hot_squares",
        key("day", sa.Date),
        key("square", sa.Integer),
        required("cluster_day_id", sa.BigInteger),
        required("detection_id", sa.BigInteger),
        *(required(name, sa.SmallInteger) for name in ("pixels", "daytime_pixels", "night_pixels")),
        required("frp", sa.REAL),
    )
    table(
        "cluster_day_store",
        key("cluster_day_id", sa.BigInteger),
        required("day", sa.Date),
        *optional(sa.BigInteger, "successor_id"),
        required("lead_detection_id", sa.BigInteger),
        *(required(name, sa.Integer) for name in ("days_seen", "squares_seen", "pixels")),
        required("has_night", sa.Boolean),
        *optional(sa.REAL, "spread_km", *HALF.format("daytime").split(), *HALF.format("night").split()),
        *optional(sa.REAL, *AROUND.split()),
    )
    index("cluster_day_store", "day")
    index("hot_squares", "detection_id")
    table(
        "forecast_models",
        serial("model_id"),
        required("run_id", sa.BigInteger, sa.ForeignKey("firesift.runs.run_id", ondelete="CASCADE")),
        required("kind", sa.Text),
        *optional(TIME, "activated_at"),
        required("settings", JSONB),
        *optional(JSONB, "boosters"),
        *optional(sa.LargeBinary, "weights"),
    )
    table(
        "forecast_store",
        key("cluster_day_id", sa.BigInteger),
        required("model_id", sa.BigInteger),
        required("basis", sa.Text),
        *_chances(),
        *optional(sa.REAL, "built_up_km"),
    )
    table("built_blocks", key("block", sa.Integer), required("squares", ARRAY(sa.Integer)))


def _study() -> None:
    table(
        "scenes",
        serial("scene_id"),
        required("fire", sa.Text),
        required("observed_on", sa.Date),
        required("fire_pixels", sa.Integer),
        required("missing_bands", ARRAY(sa.SmallInteger)),
        required("source", sa.Text),
        required("fingerprint", sa.Text),
        geom("Polygon", 4326),
        sa.UniqueConstraint("fire", "observed_on", name="scenes_once"),
    )
    table("scene_ratings", _refers("scene_id", "scenes"), _refers("run_id", "runs"), key("model", sa.Text), *_chances())
    table(
        "severity_confusion",
        _refers("run_id", "runs"),
        key("model", sa.Text),
        key("setting", sa.Text),
        key("actual", sa.SmallInteger),
        key("called", sa.SmallInteger),
        required("samples", sa.Double),
    )
