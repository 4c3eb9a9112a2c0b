"""Official fire records: perimeters and incident points."""

import hashlib

import numpy as np
import pandas as pd
import shapely

from firesift.pipeline.load.formats import fire_types, record_columns, shapes, values
from firesift.pipeline.load.formats.record_columns import POSITION, Columns
from firesift.pipeline.load.formats.table import Table

ACRES_PER_HECTARE = 2.47105
MOST_ACRES = 2e7
TIMES = ("discovered_at", "contained_at", "out_at", "modified_at", "mapped_at")
NEVER_SILENT = ("discovered_at", "acres")
# The contiguous states, were their longitudes written without a minus sign.
MIRRORED = shapely.box(66, 24, 126, 50)


def read_perimeters(table: Table) -> pd.DataFrame:
    outlines = shapes.polygons(table)
    rows = _fires(table, record_columns.choose(table, are_outlines=True), outlines)
    return rows.assign(is_final=fire_types.are_final(table)).loc[rows.index]


def read_incidents(table: Table) -> pd.DataFrame:
    columns = record_columns.choose(table, are_outlines=False)
    position = {name: (*(str(column.name) for column in columns.get(name, [])), name) for name in POSITION}
    return _fires(table, columns, shapes.unchecked_points(table, "incident points", position))


def _placed(table: Table, found: pd.Series) -> pd.Series:
    """Agencies' lists have stray positions, which are dropped. Where most are wrong, the file is being misread."""
    x, y = (pd.Series(edge, found.index) for edge in shapely.bounds(found.to_numpy()).T[:2])
    is_mirrored = pd.Series(shapely.intersects_xy(MIRRORED, x, y), found.index)
    is_stray = is_mirrored | values.are_swapped(y, x) | (y.abs() > 90) | (x.abs() > 180)
    if 2 * is_stray.sum() > x.count():
        problem = "That is in Asia. Are the minus signs missing? Longitudes in the United States are negative."
        table.refuse(is_mirrored, x.rename("longitude"), problem)
        return shapes.checked(table, found)
    return shapes.checked(table, found.where(~is_stray, None))


def _moments(table: Table, columns: list[pd.Series], name: str) -> pd.Series:
    """Agencies write 0000, 1899 or 9999 for an unknown date."""
    known = (values.as_moments(table, text.mask(text.str.match(r"0000|0$"))) for text in columns)
    years = [moments.where(_is_year(moments.dt.year) & (moments.dt.year > 1900)) for moments in known]
    return table.first(years, "datetime64[us, UTC]", name)


def _acres(table: Table, columns: list[pd.Series]) -> pd.Series:
    sizes = [
        values.as_numbers(table, text) * (ACRES_PER_HECTARE if record_columns.in_hectares(text) else 1)
        for text in columns
    ]
    # A size that nobody has filled in is often 0.
    acres = table.first([size.mask(size == 0) for size in sizes], "float64", "acres")
    table.refuse((acres < 0) | (acres > MOST_ACRES), acres, "That is no fire's size in acres. Correct it.")
    return acres


def _note_columns(table: Table, columns: Columns, rows: pd.DataFrame) -> None:
    for field, found in columns.items():
        names = ", ".join(f"{text.name}{' in hectares' * record_columns.in_hectares(text)}" for text in found)
        if field in NEVER_SILENT and not found:
            table.notes.append(f"{field}: no column")
        elif field in NEVER_SILENT and (unknown := rows[field].isna().sum()):
            table.notes.append(f"{field}: {names} ({unknown:,} unknown)")
        elif found:
            table.notes.append(f"{field}: {names}")


def _is_year(year: pd.Series) -> pd.Series:
    return year.between(1800, pd.Timestamp.now("UTC").year + 1)


def _fires(table: Table, columns: Columns, found: pd.Series) -> pd.DataFrame:
    """Wildfires and prescribed burns that have a shape and a year, and the word that a record is neither."""
    table.notes.clear()
    texts = ("fire_id", "irwin_id", "name", "land_owner")
    rows = pd.DataFrame({name: table.first(columns[name], "str", name) for name in texts})
    rows = rows.assign(**{name: _moments(table, columns[name], name) for name in TIMES})
    rows["tells_containment"], rows["tells_out"] = bool(columns["contained_at"]), bool(columns["out_at"])
    rows["irwin_id"] = rows.irwin_id.str.strip("{}").str.upper().where(lambda ids: ids.str.contains("[1-9A-F]"))
    rows["type"] = fire_types.read_types(table)
    rows["acres"] = _acres(table, columns["acres"])
    rows["geom"] = shapes.encoded(_placed(table, found))
    _note_columns(table, columns, rows)

    year = pd.Series(np.nan, rows.index)
    for candidate in (
        rows.discovered_at.dt.year,
        table.first([values.as_numbers(table, text) for text in columns["year"]], "float64", "year"),
        rows.fire_id.str.extract(r"^(\d{4})-", expand=False).astype("float64"),
        rows.mapped_at.dt.year,
        pd.Series(table.hints.year, rows.index, "float64"),
    ):
        year = year.fillna(candidate.where(_is_year(candidate)))
    if len(year) and year.isna().all():
        table.fail("no date or year was found among its columns. Give --column discovered_at=YOURS, or --year.")
    rows["year"] = year.astype("Int64")

    is_other = rows.type == "other"
    table.leave_out(is_other, "a type that is neither a wildfire nor a prescribed burn")
    for column, name in (("geom", "shape or possible position"), ("year", "year")):
        table.leave_out(~is_other & rows[column].isna(), f"no {name}")
    rows.loc[is_other, "geom"] = None
    rows = rows[np.where(is_other, rows.fire_id.notna() | rows.irwin_id.notna(), rows.year.notna() & rows.geom.notna())]
    is_point = shapely.get_type_id(found[rows.index]) == shapely.GeometryType.POINT
    return rows.assign(fire_id=_ids(rows, is_point)).dropna(subset="fire_id")


def _ids(rows: pd.DataFrame, is_point: np.ndarray) -> pd.Series:
    # Some agencies number their fires afresh each year, so an id that does not show the year gets it.
    dated = rows.fire_id.str.contains(r"(?:18|19|20)\d\d") & (rows.fire_id.str.len() > 8)
    prefix = rows.year.astype("str") + "-"
    ids = rows.fire_id.where(dated, prefix + rows.fire_id).fillna(rows.irwin_id)
    # Without an id, a fire is known by its shape. Points are often a section's centre, so they need their date too.
    unnamed = rows[ids.isna()]
    dates = unnamed.discovered_at.where(is_point[ids.isna()]).dt.strftime("%Y%m%d%H%M").fillna("").astype("str")
    keys = (unnamed.geom + dates).dropna()
    digests = pd.Series([hashlib.sha256(key.encode()).hexdigest()[:12] for key in keys], keys.index, "str")
    return ids.fillna(prefix + digests)
