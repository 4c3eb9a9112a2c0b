"""Tell what a table holds from its columns."""

from firesift.pipeline.load.formats.costs import is_costs
from firesift.pipeline.load.formats.drought import is_drought
from firesift.pipeline.load.formats.hms import is_hms
from firesift.pipeline.load.formats.places import is_jurisdictions, kind_of_place
from firesift.pipeline.load.formats.record_columns import FIELDS, has_any, may_have
from firesift.pipeline.load.formats.regions import kind_of_region
from firesift.pipeline.load.formats.shapes import has_polygons
from firesift.pipeline.load.formats.table import Table, UnknownContentError
from firesift.pipeline.load.formats.weather import is_weather

FIRE_NAMES = [name for name in FIELDS["name"].names if name != "name"]


def is_pixels(table: Table) -> bool:
    return table.has("acq_date", "acq_time", "frp", "bright_ti4") or is_hms(table)


def kind_of(table: Table) -> str:
    if table.hints.kind:
        return table.hints.kind
    if is_pixels(table):
        return "detections"
    if is_costs(table):
        return "costs"
    if table.has("fire") and table.has("images"):
        return "list of scenes"
    if is_drought(table):
        return "drought"
    if is_weather(table) and not has_any(table, "fire_id", "irwin_id", "acres"):
        return "weather"
    if is_jurisdictions(table):
        return "lands"
    has_facts = has_any(table, "fire_id", "irwin_id", "discovered_at", "mapped_at", "year", "acres")
    is_fires = has_facts or table.has(*FIRE_NAMES)
    if not is_fires and (kind := kind_of_place(table)):
        return kind
    if table.shapes is not None and table.rows.index.empty:
        return "perimeters"
    if not has_polygons(table):
        if table.has("FeatureCategory", "PolygonDateTime", "GISAcres") and not table.has_shapes():
            return "perimeters"
        if is_fires or _may_be_fires(table):
            if table.shapes is not None or may_have(table, "latitude") or may_have(table, "longitude"):
                return "incidents"
            raise UnknownContentError(
                f"{table.source}: there is no column latitude, which incident points need. "
                "Name theirs with --column latitude=YOURS --column longitude=YOURS."
            )
    elif not has_facts and (kind := kind_of_region(table)):
        return kind
    elif is_fires or _may_be_fires(table) or (table.hints.year and not _is_kml(table)):
        return "perimeters"
    raise UnknownContentError(f"{table.source}: {_why_unknown(table)}")


def _may_be_fires(table: Table) -> bool:
    return may_have(table, "discovered_at") or may_have(table, "acres")


def _is_kml(table: Table) -> bool:
    return table.text("description").str.contains("<t").any() or table.has("altitudeMode")


def _why_unknown(table: Table) -> str:
    if table.text("description").str.contains("(?is)latitude.*satellite|satellite.*latitude").any():
        return "FIRMS's KML has no FRP column, which firesift needs. Download the same detections as CSV."
    if _is_kml(table):
        return "a KML keeps its attributes inside HTML. Download the layer as GeoJSON, a shapefile or a GeoPackage."
    return "its columns do not tell what it holds. Say so with --as, and name unusual columns with --column."
