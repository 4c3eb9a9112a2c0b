"""Tell what a table holds from its columns."""

from firesift.pipeline.load.formats.costs import is_costs
from firesift.pipeline.load.formats.drought import is_drought
from firesift.pipeline.load.formats.hms import is_hms
from firesift.pipeline.load.formats.places import is_jurisdictions, kind_of_place
from firesift.pipeline.load.formats.records import COLUMNS
from firesift.pipeline.load.formats.shapes import has_polygons
from firesift.pipeline.load.formats.table import Table
from firesift.pipeline.load.formats.weather import is_weather

FIRE_COLUMNS = [
    name for field in ("fire_id", "irwin_id", "discovered_at", "mapped_at", "year", "acres") for name in COLUMNS[field]
]
SOME_STATES = {"California", "Oregon", "Texas", "Montana", "Florida", "New York"}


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
    if is_weather(table) and not table.has(*COLUMNS["fire_id"], *COLUMNS["irwin_id"], *COLUMNS["acres"]):
        return "weather"
    if is_jurisdictions(table):
        return "lands"
    if not table.has(*FIRE_COLUMNS, *COLUMNS["name"][:-1]) and (kind := kind_of_place(table)):
        return kind
    if table.shapes is not None and table.rows.index.empty:
        return "perimeters"
    if not has_polygons(table):
        if table.has("FeatureCategory", "PolygonDateTime", "GISAcres"):
            return "perimeters"
        if table.has(*FIRE_COLUMNS):
            return "incidents"
    elif table.has(*FIRE_COLUMNS):
        return "perimeters"
    elif table.has("US_L3NAME", "NA_L3NAME"):
        return "ecoregions"
    elif table.has("STUSPS", "STATE_ABBR") or len(SOME_STATES & set(table.text("STATE_NAME", "name"))) > 1:
        return "states"
    elif table.text("description").str.contains("<t").any() or table.has("altitudeMode"):
        table.fail("a KML keeps its attributes inside HTML. Export the layer as GeoJSON or a GeoPackage instead.")
    elif table.hints.year or table.has(*COLUMNS["name"][:-1]):
        return "perimeters"
    table.fail("its columns do not tell what it holds. Say so with --as, and name unusual columns with --column.")
