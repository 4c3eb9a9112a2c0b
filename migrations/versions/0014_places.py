"""Counties, towns, roads, people and land managers."""

import sqlalchemy as sa

from firesift.migrations.columns import geom, index, key, optional, required, serial, table

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    name, state = (lambda: required("name", sa.Text)), (lambda: optional(sa.Text, "state"))
    table("counties", key("fips", sa.Text), name(), *state(), geom("MultiPolygon", 4326))
    table("towns", serial("town_id"), name(), *state(), *optional(sa.Integer, "population"), geom("Point", 4326))
    table("roads", serial("road_id"), name(), geom("MultiLineString", 4326))
    table("people", key("geoid", sa.Text), required("population", sa.Integer), geom("Point", 4326))
    table("lands", serial("land_id"), required("manager", sa.Text), geom("MultiPolygon", 4326))
    table(
        "place_versions",
        key("load_id", sa.BigInteger),
        key("kind", sa.Text),
        key("position", sa.Integer),
        *optional(sa.Text, "registry", "code", "name", "state"),
        *optional(sa.Integer, "population"),
        geom("Geometry", 4326),
    )
    for each in ("counties", "towns", "roads", "people", "lands"):
        index(each, "geom", using="gist")
