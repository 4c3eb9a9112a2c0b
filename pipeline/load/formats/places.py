"""Counties, towns, roads, people and land managers. A format is a set of column names."""

import pandas as pd
import shapely

from firesift.pipeline.load.formats import place_names, shapes, values
from firesift.pipeline.load.formats.table import Table

COUNTY_CODE, COUNTY_PARTS = ("fips", "county_fips", "GEOID"), {"STATEFP": 2, "COUNTYFP": 3}
BLOCK_GROUP_PARTS = COUNTY_PARTS | {"TRACTCE": 6, "BLKGRPCE": 1}
COUNTY_NAME = ("NAMELSAD", "name", "county", "county_name")
TOWN_NAME = ("name", "town", "city", "place")
ROAD_NAME = ("FULLNAME", "name", "road", "route")
STATE = ("USPS", "STUSPS", "state", "state_code", "admin1_code", "state_name")
POPULATION = ("population", "pop", "POP20", "POP100")
JURISDICTION = ("JurisdictionalCategory", "JurisdictionalAgency", "LandownerCategory", "JurisdictionalKind")
MANAGER = ("manager", "agency", "ADMIN_AGENCY_CODE", "Mang_Name")
TOWN_CODE_DIGITS, FIRST_TOWN_CODE = 7, "0100000"
GEONAMES_CODE_DIGITS = 9
MOST_PEOPLE = 50_000_000


def kind_of_place(table: Table) -> str | None:
    """Of a table that has none of a fire's columns."""
    if table.has(*POPULATION) and table.has("GEOID", "TRACTCE") and not table.has(*TOWN_NAME):
        return "people"
    if shapes.has_lines(table):
        return "roads"
    if table.has("PLACEFP"):
        return "towns"
    if not shapes.has_polygons(table):
        is_town = table.has(*TOWN_NAME) and table.has("GEOID", "geonameid", "town", *POPULATION)
        return "towns" if is_town else None
    if table.has("COUNTYFP") or table.text(*COUNTY_CODE).str.fullmatch(r"\d{4,5}").any():
        return "counties"
    return "lands" if table.has(*MANAGER) and not table.hints.year else None


def is_jurisdictions(table: Table) -> bool:
    return table.has("JurisdictionalCategory", "JurisdictionalKind", "JurisdictionalUnitName")


def read_places(table: Table, kind: str) -> pd.DataFrame:
    """Rows of staged_places."""
    rows = {"counties": _counties, "towns": _towns, "roads": _roads, "people": _people, "lands": _lands}[kind](table)
    for column, what in (("geom", "shape or position"), ("name", "name")):
        if column in rows and (lacks := rows[column].isna()).any():
            if lacks.all():
                table.fail(f"no row has a {what}, which {kind} need.")
            table.leave_out(lacks, f"no {what}")
            rows = rows[~lacks]
    if "name" in rows:
        rows["name"] = rows.name.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)
    return rows.assign(geom=shapes.encoded(rows.geom), kind=kind).drop_duplicates()


def _counties(table: Table) -> pd.DataFrame:
    table.require("counties", {"name": COUNTY_NAME})
    fips = _code(table, "counties", COUNTY_CODE, COUNTY_PARTS)
    names = table.text(*COUNTY_NAME)
    if not table.has("NAMELSAD"):
        names += table.text("LSAD").str.lstrip("0").map(place_names.COUNTY_TITLES).fillna("").astype("str")
    state = place_names.postal_codes(table, fips.str[:2].rename("the start of the county's code"))
    return pd.DataFrame({"code": fips, "name": names, "state": state, "geom": shapes.polygons(table)})


def _towns(table: Table) -> pd.DataFrame:
    table.require("towns", {"name": TOWN_NAME})
    points = shapely.point_on_surface(shapes.polygons(table)) if shapes.has_polygons(table) else None
    rows = pd.DataFrame({"name": table.text(*TOWN_NAME), "population": _population(table)})
    rows["geom"] = shapes.points(table, "towns") if points is None else points
    states = table.text(*STATE)
    if table.has("GEOID"):
        code = values.digit_codes(table, ("GEOID",), TOWN_CODE_DIGITS)
        if len(code) and code.max() < FIRST_TOWN_CODE:
            table.fail("its GEOIDs are too short for towns. Give the Census's file of places, or counties as polygons.")
        rows = rows.assign(registry="Census", code=code, name=place_names.without_legal_form(rows.name))
        states = states.fillna(code.str[:2])
    elif table.has("geonameid"):
        rows = rows.assign(registry="GeoNames", code=values.digit_codes(table, ("geonameid",), GEONAMES_CODE_DIGITS))
    return rows.assign(state=place_names.postal_codes(table, states))


def _roads(table: Table) -> pd.DataFrame:
    table.require("roads", {"name": ROAD_NAME})
    # TIGER writes "I- 5".
    return pd.DataFrame({"name": table.text(*ROAD_NAME).str.replace("- ", "-"), "geom": shapes.lines(table)})


def _people(table: Table) -> pd.DataFrame:
    table.require("tables of people", {"population": POPULATION})
    population = _population(table)
    table.refuse(population.isna(), table.text(*POPULATION), "Every row needs its number of people.")
    code = _code(table, "tables of people", ("geoid",), BLOCK_GROUP_PARTS)
    rows = values.once_each(
        table,
        pd.DataFrame({"code": code, "population": population}),
        ["code"],
        code,
        "An earlier row gives this block group another population. Keep one.",
    )
    return rows.assign(geom=shapes.points(table, "tables of people")[rows.index])


def _lands(table: Table) -> pd.DataFrame:
    table.require("lands", {"manager": MANAGER + JURISDICTION})
    names = place_names.managers(table.text(*JURISDICTION, *MANAGER))
    return pd.DataFrame({"name": names, "geom": shapes.polygons(table)})


def _code(table: Table, kind: str, whole: tuple[str, ...], parts: dict[str, int]) -> pd.Series:
    """The Census gives a code whole, or in parts of so many digits each."""
    if all(map(table.has, parts)):
        first, *others = (values.digit_codes(table, (name,), digits) for name, digits in parts.items())
        return sum(others, first)
    table.require(kind, {whole[0]: whole})
    return values.digit_codes(table, whole, sum(parts.values()))


def _population(table: Table) -> pd.Series:
    """People are whole, so a mark before three digits can only group thousands."""
    text = table.text(*POPULATION)
    people = values.as_numbers(table, text.str.replace(r"[,.](?=\d{3}(?:[,.]\d{3})*$)", "", regex=True))
    table.refuse((people < 0) | (people > MOST_PEOPLE), text, "That is no number of people. Correct it.")
    return people.round().astype("Int64")
