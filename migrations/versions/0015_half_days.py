"""Weather features, and a forecast for each half-day. What was forecast for the next day stays, marked so."""

import sqlalchemy as sa
from alembic import op

from firesift.migrations.columns import TIME, add, index, key, optional, required, table
from firesift.migrations.definitions import drop_functions, empty_views

revision = "0015"
down_revision = "0014"

DAILY = "{0}temperature_c {0}wind_vs_normal {0}dryness_vs_normal {0}humidity_vs_normal {0}rain_mm"
PAST = (
    "dryness_week_vs_normal temperature_week_c temperature_month_c rain_week_mm rain_month_mm rain_season_mm "
    "days_since_rain days_since_soaking"
)
HALF = "{0}_pixels {0}_frp {0}_peak_frp {0}_new_share {0}_first_hour {0}_last_hour"
AROUND = (
    "nearby_pixels nearby_night_pixels nearby_pixels_yesterday nearby_night_pixels_yesterday "
    "nearby_pixels_two_days_ago nearby_pixels_week_before "
    "region_daytime_heat region_night_heat region_daytime_heat_yesterday region_night_heat_yesterday"
)


def upgrade() -> None:
    _weather()
    empty_views("cluster_days severity_features cluster_forecasts detection_forecasts severity_predictions")
    drop_functions(
        "silent_halves seen_between days_to_forecast squares_to_group total_cluster_days replace_cluster_days "
        "cluster_day_id"
    )
    _keep_next_day_forecasts()
    _half_days()


def _weather() -> None:
    op.execute("DROP VIEW IF EXISTS firesift.goes_inputs")
    add("weather_values", *optional(sa.REAL, "low_temperature_c"))
    names = f"{DAILY.format('')} {PAST} {DAILY.format('next_')}".split()
    table(
        "weather_store",
        key("detection_id", sa.BigInteger),
        *optional(sa.REAL, *names),
        required("weather_source", sa.Text),
    )


def _keep_next_day_forecasts() -> None:
    table("next_day_squares", *_squares())
    index("next_day_squares", "detection_id")
    add("forecast_models", required("horizon", sa.Text, server_default="next day"))
    add("forecast_store", *optional(sa.Date, "day"), *optional(TIME, "forecast_from"), *optional(sa.Integer, "pixels"))
    add("forecast_store", *optional(sa.Text, "weather_source"))
    op.execute("""
        ALTER TABLE firesift.forecast_models ALTER horizon SET DEFAULT 'next 24 hours';
        INSERT INTO firesift.next_day_squares
        SELECT 2 * (day - date '1999-01-01') + night, square, cluster_day_id, detection_id
        FROM firesift.hot_squares, generate_series(0, 1) AS night
        WHERE CASE night WHEN 0 THEN daytime_pixels ELSE night_pixels END > 0;
        UPDATE firesift.forecast_store AS f
        SET (day, forecast_from, pixels) = (c.day, (c.day + interval '35 hours') AT TIME ZONE 'UTC', c.pixels)
        FROM firesift.cluster_day_store AS c WHERE c.cluster_day_id = f.cluster_day_id;
        DELETE FROM firesift.forecast_store WHERE day IS NULL;
        DROP TABLE firesift.hot_squares, firesift.cluster_day_store
    """)


def _squares() -> list[sa.Column]:
    return [
        key("half", sa.Integer),
        key("square", sa.Integer),
        *(required(name, sa.BigInteger) for name in ("cluster_day_id", "detection_id")),
    ]


def _half_days() -> None:
    table("hot_squares", *_squares(), *(required(name, sa.REAL) for name in ("pixels", "frp")))
    index("hot_squares", "detection_id")
    table(
        "cluster_day_store",
        key("cluster_day_id", sa.BigInteger),
        required("half", sa.Integer),
        *optional(sa.BigInteger, "successor_id"),
        required("lead_detection_id", sa.BigInteger),
        required("cell", sa.Integer),
        required("last_seen", TIME),
        *(required(name, sa.Integer) for name in ("halves_seen", "squares_seen", "pixels")),
        *optional(sa.REAL, "spread_km", "squares", *HALF.format("daytime").split(), *HALF.format("night").split()),
        *optional(sa.REAL, *AROUND.split()),
    )
    index("cluster_day_store", "half", "cell")
    index("cluster_day_store", "lead_detection_id")
