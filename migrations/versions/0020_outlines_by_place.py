"""An index for the map windows in which a GIS reads fire_outlines."""

from alembic import op

revision = "0020"
down_revision = "0019"

# It must match the view's geom, as it stands once to_degrees() is inlined.
IN_DEGREES = "ST_Multi(ST_CollectionExtract(ST_MakeValid(ST_SetSRID(ST_Transform(geom, 4269), 4326)), 3))"


def upgrade() -> None:
    op.execute(
        "CREATE INDEX outline_store_in_degrees ON firesift.outline_store "
        f"USING gist (({IN_DEGREES}::geometry(MULTIPOLYGON, 4326)))"
    )
