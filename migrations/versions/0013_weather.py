"""Weather, drought and red flag warnings."""

import sqlalchemy as sa

from firesift.migrations.columns import TIME, geom, index, key, optional, required, table

revision = "0013"
down_revision = "0012"

MEASURES = ("temperature_c", "humidity_pct", "wind_ms", "wind_from_deg", "gust_ms", "rain_mm")


def upgrade() -> None:
    table(
        "weather_sites",
        sa.Column("site_id", sa.Integer, sa.Identity(), primary_key=True),
        required("latitude", sa.Double),
        required("longitude", sa.Double),
        geom("Point", 5070),
        sa.UniqueConstraint("latitude", "longitude", name="weather_sites_once"),
    )
    index("weather_sites", "geom", using="gist")
    table(
        "weather_values",
        key("load_id", sa.BigInteger),
        key("valid_at", TIME),
        key("issued_at", TIME),
        key("site_id", sa.Integer),
        *optional(sa.REAL, *MEASURES),
        sa.PrimaryKeyConstraint("site_id", "valid_at", "issued_at", "load_id"),
    )
    table(
        "drought_values",
        key("fips", sa.Text),
        key("day", sa.Date),
        key("load_id", sa.BigInteger),
        *(required(f"d{level}_pct", sa.REAL) for level in range(5)),
    )
    table(
        "red_flag_warnings",
        key("warning_id", sa.Text),
        *(required(name, TIME) for name in ("issued_at", "starts_at", "ends_at")),
        *optional(sa.Text, "headline"),
        geom("MultiPolygon", 4326),
    )
