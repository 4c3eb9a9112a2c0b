"""Clusters' outlines in degrees, indexed, so that a map window reads only its own."""

import sqlalchemy as sa
from alembic import op
from geoalchemy2 import Geometry

from firesift.migrations.columns import index

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    outline = sa.Column("outline", Geometry("Polygon", 4326, spatial_index=False))
    op.add_column("cluster_store", outline, schema="firesift")
    op.execute(
        "UPDATE firesift.cluster_store SET outline = ST_SetSRID(ST_Transform(ST_Buffer(geom, 265, 2), 4269), 4326)"
    )
    index("cluster_store", "outline", using="gist")
