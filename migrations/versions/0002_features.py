"""Context features, rasters and the covariates sampled from them."""

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from firesift.migrations.columns import TIME, geom, index, key, optional, required, serial, table

revision = "0002"
down_revision = "0001"

LOCAL = "pixels_{}_now frp_{}_now pixels_{}_day pixels_{}_week mean_frp_{}_week night_share_{}_week"
REGIONAL = "pixels_{}_now mean_frp_{}_now size_{}_now sites_{}_week size_{}_week mean_frp_{}_week night_share_{}_week"
HISTORY = "{}_heat_month {}_heat_years {}_night_share"
SCALES = {"3km": LOCAL, "12km": LOCAL, "300km": REGIONAL, "900km": REGIONAL, "site": HISTORY, "area": HISTORY}
COVARIATES = (
    "land_cover crop_share forest_share grass_share built_share fuel elevation_m slope_deg aspect_deg prominence_m "
    "erc vs rmin tmmx vpd fm100"
)


def upgrade() -> None:
    context = [name.format(scale) for scale, names in SCALES.items() for name in names.split()]
    table(
        "context_store",
        key("detection_id", sa.BigInteger),
        required("acquired_at", TIME),
        *optional(sa.REAL, *context),
        required("history_days", sa.Integer),
    )
    index("context_store", "acquired_at")
    table("pending_work", key("kind", sa.Text), required("since", TIME))
    table("hot_tiles", key("day", sa.Date), key("tile", sa.Integer), key("satellite", sa.Text))
    table(
        "rasters",
        serial("raster_id"),
        required("source", sa.Text),
        required("layer", sa.Text),
        required("scheme", sa.Text),
        required("crs", sa.Text),
        required("pixel_m", sa.Double),
        required("days", JSONB),
        required("fingerprint", sa.Text),
        geom("Polygon", 4326),
        sa.UniqueConstraint("source", name="rasters_once"),
    )
    table("covariate_store", key("detection_id", sa.BigInteger), *optional(sa.REAL, *COVARIATES.split()))
