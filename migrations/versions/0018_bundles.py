"""Land features that mean the same on any map, activity within 100 km, and what a model brings from elsewhere."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

from firesift.migrations.columns import add, optional
from firesift.migrations.definitions import drop_functions

revision = "0018"
down_revision = "0017"

LANDSCAPE = """cover forest_around open_around crop_around built_around cover_here mean_elevation_m relief_m rise_m
    local_slope_deg"""
ACTIVITY = """pixels_100km_now mean_frp_100km_now size_100km_now sites_100km_week size_100km_week mean_frp_100km_week
    night_share_100km_week"""


def upgrade() -> None:
    add("covariate_store", *optional(sa.REAL, *LANDSCAPE.split()))
    add("activity_store", *optional(sa.REAL, *ACTIVITY.split()))
    add("models", *optional(JSONB, "stand_ins", "card"))
    drop_functions("days_to_forecast()")
    op.execute("DROP VIEW IF EXISTS firesift.goes_inputs")
