"""Detections, official fire records, regions, and the tables that loading keeps up."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import TSTZRANGE

from firesift.migrations.columns import TIME, geom, index, key, optional, required, serial, table

revision = "0001"
down_revision = None


def upgrade() -> None:
    table("schema_state", key("version", sa.Text), required("digest", sa.Text))
    _detections()
    _fires()
    _regions()


def _pixel(name: str) -> list[Any]:
    return [
        required("acquired_at", TIME),
        required("latitude", sa.Double),
        required("longitude", sa.Double),
        *optional(sa.Double, "x_m", "y_m"),
        *optional(sa.Integer, "cell"),
        required("frp", sa.REAL),
        *optional(sa.REAL, "bright_ti4", "bright_ti5", "scan", "track"),
        *optional(sa.SmallInteger, "confidence", "nasa_type"),
        required("stage", sa.SmallInteger),
        required("is_day", sa.Boolean),
        required("satellite", sa.Text),
        geom("Point", 4326),
        # FIRMS rows have no id, and two real pixels can share a position and a minute.
        sa.UniqueConstraint("acquired_at", "satellite", "latitude", "longitude", "frp", name=f"{name}_once"),
    ]


def _detections() -> None:
    table("detections", serial("detection_id"), *_pixel("detections"))
    index("detections", "cell", "acquired_at")
    index("detections", "geom", using="spgist")
    table("replaced_detections", key("detection_id", sa.BigInteger), *_pixel("replaced_detections"))
    table(
        "label_store",
        key("detection_id", sa.BigInteger),
        *optional(sa.Boolean, "is_wildfire", "is_prescribed", "is_isolated"),
        *optional(sa.Text, "fire_id"),
    )
    table(
        "density_store",
        key("acquired_at", TIME),
        key("cell", sa.Integer),
        key("satellite", sa.Text),
        required("dens_6h", sa.Integer),
        required("dens_24h", sa.Integer),
    )
    table("persistent_sites", key("site", sa.BigInteger), key("year", sa.Integer), required("cell", sa.Integer))


def _fire_record() -> list[Any]:
    return [
        *optional(sa.Text, "irwin_id", "name", "land_owner"),
        required("is_prescribed", sa.Boolean),
        required("year", sa.Integer),
        *optional(TIME, "discovered_at", "contained_at", "out_at"),
        *optional(sa.Double, "acres"),
    ]


def _fires() -> None:
    table(
        "perimeters",
        serial("perimeter_id"),
        required("fire_id", sa.Text),
        *_fire_record(),
        *optional(TIME, "mapped_at"),
        required("is_final", sa.Boolean),
        required("has_stated_coverage", sa.Boolean),
        required("fingerprint", sa.Uuid),
        required("loaded_at", TIME, server_default=sa.func.now()),
        required("centre_x_m", sa.Double),
        required("centre_y_m", sa.Double),
        geom("MultiPolygon", 4326),
        sa.UniqueConstraint("fire_id", "fingerprint", name="perimeters_once"),
    )
    table(
        "incidents",
        serial("incident_id"),
        required("fire_id", sa.Text),
        *_fire_record(),
        geom("Point", 4326),
        sa.UniqueConstraint("fire_id", "geom", name="incidents_once"),
    )
    table(
        "fires",
        key("fire_id", sa.Text),
        required("same_as", sa.Text),
        *_fire_record(),
        required("has_perimeter", sa.Boolean),
        required("during", TSTZRANGE),
    )
    table(
        "perimeter_parts",
        serial("part_id"),
        required("perimeter_id", sa.BigInteger),
        required("year", sa.Integer),
        required("is_prescribed", sa.Boolean),
        required("fire_id", sa.Text),
        required("during", TSTZRANGE),
        geom("Geometry", 5070),
    )
    table(
        "unmapped_fires",
        key("incident_id", sa.BigInteger),
        required("fire_id", sa.Text),
        *optional(TIME, "discovered_at"),
        required("during", TSTZRANGE),
        required("reach_m", sa.Double),
        required("x_m", sa.Double),
        required("y_m", sa.Double),
        geom("Polygon", 5070),
    )
    table(
        "coverage",
        serial("coverage_id"),
        *optional(sa.Text, "stated_for"),
        required("covered_from", TIME),
        required("covered_until", TIME),
        geom("MultiPolygon", 4326),
    )
    table("coverage_parts", serial("part_id"), required("during", TSTZRANGE), geom("Geometry", 5070))
    for name in ("perimeters", "incidents", "perimeter_parts", "unmapped_fires", "coverage_parts"):
        index(name, "geom", using="gist")


def _regions() -> None:
    for name, columns in {"ecoregions": ["code", "level1_name"], "states": ["code"]}.items():
        table(
            name,
            serial(f"{name[:-1]}_id"),
            required("name", sa.Text, unique=True),
            *optional(sa.Text, *columns),
            geom("MultiPolygon", 4326),
        )
    table(
        "region_parts",
        serial("part_id"),
        required("kind", sa.Text),
        required("name", sa.Text),
        geom("Geometry", 5070),
    )
    index("region_parts", "geom", using="gist")
