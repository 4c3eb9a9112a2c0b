"""Tables of weather by place and day. A column's name is a measure and its unit, as in tmax_f or wind_mph."""

import re
from dataclasses import dataclass, field

import pandas as pd
import shapely

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.shapes import POSITION, points
from firesift.pipeline.load.formats.table import Table, plain_name


@dataclass(frozen=True)
class Unit:
    spellings: tuple[str, ...]
    scale: float = 1
    zero: float = 0


@dataclass(frozen=True)
class Measure:
    stems: tuple[str, ...]
    units: tuple[Unit, ...]
    """The first is the one that is stored."""
    low: float
    high: float
    words: dict[str, str] = field(default_factory=dict)
    """What observers write in place of a number."""

    def names(self, unit: Unit) -> list[str]:
        return [f"{stem}_{spelling}" for stem in self.stems for spelling in unit.spellings]


TEMPERATURES = (
    Unit(("c", "degc", "celsius")),
    Unit(("f", "degf", "fahrenheit"), 5 / 9, zero=32),
    Unit(("k", "kelvin"), zero=273.15),
)
SPEEDS = (
    Unit(("ms", "mps", "ms1")),
    Unit(("mph",), 0.44704),
    Unit(("kmh", "kph", "kmph"), 1 / 3.6),
    Unit(("kt", "kts", "kn", "knots"), 1852 / 3600),
)
DEPTHS = (Unit(("mm",)), Unit(("in", "inch", "inches"), 25.4), Unit(("cm",), 10))
COMPASS = ["N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW"]
MEASURES = {
    "temperature_c": Measure(
        ("tmax", "max_temp", "temp_max", "max_temperature", "temperature_max", "maximum_temperature", "tmmx",
         "temperature_2m_max", "high_temp", "temperature", "temp"),
        TEMPERATURES, -70, 60,
    ),
    "low_temperature_c": Measure(
        ("tmin", "min_temp", "temp_min", "min_temperature", "temperature_min", "minimum_temperature", "tmmn",
         "temperature_2m_min", "low_temp", "low_temperature"),
        TEMPERATURES, -70, 60,
    ),
    "humidity_pct": Measure(
        ("rh_min", "min_rh", "rmin", "min_humidity", "humidity_min", "min_relative_humidity", "relative_humidity_min",
         "minimum_relative_humidity", "relative_humidity_2m_min", "relative_humidity", "humidity", "rh"),
        (Unit(("pct", "percent", "")),), 0, 105,
    ),
    "wind_ms": Measure(
        ("wind", "wind_mean", "mean_wind", "wind_avg", "avg_wind", "wind_speed", "mean_wind_speed", "wind_speed_mean",
         "avg_wind_speed", "wind_speed_avg", "average_wind_speed", "wind_speed_10m_mean", "awnd", "wspd", "vs"),
        SPEEDS, 0, 80,
    ),
    "wind_from_deg": Measure(
        ("wind_from", "wind_dir", "wind_direction", "wind_direction_10m_dominant", "wdir"),
        (Unit(("deg", "degrees", "")),), 0, 360,
        {point: str(place * 360 / len(COMPASS)) for place, point in enumerate(COMPASS)} | {"VRB": "", "CALM": ""},
    ),
    "gust_ms": Measure(
        ("gust", "gusts", "wind_gust", "max_gust", "gust_max", "peak_gust", "gust_speed", "wind_gusts_10m_max"),
        SPEEDS, 0, 120,
    ),
    "rain_mm": Measure(
        ("precip", "precipitation", "precipitation_sum", "prcp", "ppt", "pr", "rain", "rainfall", "rain_sum"),
        DEPTHS, 0, 1200, {"T": "0", "TRACE": "0"},
    ),
}  # fmt: skip
DAY, VALID_AT, ISSUED_AT = ("date", "day", "valid_date", "time", "datetime"), ("valid_at", "valid_time"), ("issued_at",)
# A column in some other unit must not be passed over in silence.
OTHER_UNITS = r"(?i)\s*[(\[].*[)\]]$|[ _](fps|bft|beaufort|m|tenths|frac|fraction|rad)$"
NO_READING = [-9999, -9999.9, -999.9, -999, -99.9, -99, 99.99, 999, 999.9, 9999, 9999.9]
# About a metre, so that a site is the same site however a program printed its degrees.
SITE_DECIMALS = 5
DECIMALS = 2


def is_weather(table: Table) -> bool:
    is_measured = any(
        table.has(*measure.stems, *measure.names(unit)) for measure in MEASURES.values() for unit in measure.units
    )
    return is_measured and table.has(*DAY, *VALID_AT)


def read_weather(table: Table) -> pd.DataFrame:
    """Rows by site and time, which is the order that they are stored in."""
    measures = pd.DataFrame({name: _measure(table, measure) for name, measure in MEASURES.items()})
    if len(measures) and measures.isna().all(axis=None):
        table.fail("it gives no temperature, humidity, wind or rain. Name a column with --column, as in tmax_c=YOURS.")
    if measures.humidity_pct.max() <= 1:
        table.fail("no humidity is above 1, so they look like fractions. Give them in per cent.")
    rows = _sites(table).join(_times(table))
    key = list(rows)
    table.leave_out(is_empty := measures.isna().all(axis=1), "no readings")
    shown = table.text(*VALID_AT, *DAY)
    problem = "An earlier row gives other weather for this place and time. Give one row a day."
    return values.once_each(table, rows.join(measures)[~is_empty], key, shown, problem).sort_values(key)


def _sites(table: Table) -> pd.DataFrame:
    if table.shapes is not None or table.hints.crs:
        placed = points(table, "tables of weather")
        sites = pd.DataFrame({"latitude": shapely.get_y(placed), "longitude": shapely.get_x(placed)}, placed.index)
    else:
        table.require("tables of weather", POSITION)
        sites = pd.DataFrame({name: values.numbers(table, *names) for name, names in POSITION.items()})
    for name in sites:
        table.refuse(sites[name].isna(), sites[name], "Every row needs a position.")
    values.check_position(table, sites.latitude, sites.longitude)
    return sites.round(SITE_DECIMALS)


def _times(table: Table) -> pd.DataFrame:
    if table.has(*VALID_AT):
        times = pd.DataFrame({"valid_at": values.moments(table, *VALID_AT)})
        table.refuse(times.valid_at.isna(), times.valid_at, "Every row needs a time.")
    else:
        table.require("tables of weather", {"date": DAY})
        times = pd.DataFrame({"day": values.days(table, *DAY)})
    return times.assign(issued_at=values.moments(table, *ISSUED_AT)) if table.has(*ISSUED_AT) else times


def _measure(table: Table, measure: Measure) -> pd.Series:
    """From the column with the most exact name: a day's maximum before a plain temperature."""
    for stem in measure.stems:
        for unit in measure.units:
            if table.has(*(names := [f"{stem}_{spelling}" for spelling in unit.spellings])):
                return _in_stored_unit(table, table.text(*names), measure, unit)
    for name in table.rows:
        is_bare = {plain_name(name), plain_name(re.sub(OTHER_UNITS, "", str(name)))} & set(
            map(plain_name, measure.stems)
        )
        if is_bare and table.has(name):
            choices = " or ".join(f"--column {measure.names(unit)[0]}={name}" for unit in measure.units[:2])
            table.fail(f"the column {name} names no unit that firesift knows. Say which it is in, as in {choices}.")
    return pd.Series(None, table.rows.index, "float32")


def _in_stored_unit(table: Table, text: pd.Series, measure: Measure, unit: Unit) -> pd.Series:
    spelled = text.str.upper().str.rstrip("%° ").replace(measure.words | {"M": ""})
    given = values.as_numbers(table, spelled.mask(spelled == ""))
    stored = (given.mask(given.isin(NO_READING)) - unit.zero) * unit.scale
    is_impossible = (stored < measure.low) | (stored > measure.high)
    table.refuse(is_impossible, text, "No weather is like that. Is the unit in the column's name right?")
    return stored.round(DECIMALS).astype("float32")
