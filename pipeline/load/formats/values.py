"""Numbers, dates and positions, in the spellings that FIRMS, agencies and spreadsheets use."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import pandas as pd
from dateutil import parser

from firesift.pipeline.load.formats.table import Table

DAY_AND_MONTH = re.compile(r"^(\d{1,2})[-/. ](\d{1,2})[-/. ](\d{4}|\d{2})(?!\d)")
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
UNIX_EPOCH_JULIAN_DAY = 2440587.5


def numbers(table: Table, *names: str) -> pd.Series:
    return table.first([as_numbers(table, text) for text in table.columns(*names)], "float64", names[0])


def as_numbers(table: Table, text: pd.Series) -> pd.Series:
    try:
        values = text.astype("float64[pyarrow]").astype("float64")
    except ValueError:
        values = pd.to_numeric(_with_decimal_points(table, text), errors="coerce").astype("float64")
    table.refuse(text.notna() & ~(values.abs() < 1e30), text, "That is not a number. Correct it.")
    return values


def _with_decimal_points(table: Table, text: pd.Series) -> pd.Series:
    """One value that can be read only one way settles what a comma means in the whole column."""
    plain = text.str.replace("[ '\u00a0\u202f]", "", regex=True)
    plain = plain.str.replace("\u2212", "-")
    commas = plain.str.contains(",")
    grouped = plain.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
    if (commas & ~grouped).any() or plain.str.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3}){2,}").any():
        dotted = plain.str.fullmatch(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
        return plain.mask(dotted, plain.str.replace(".", "")).str.replace(",", ".")
    if not plain.str.contains(r"\.|,.*,").any():
        table.refuse(commas, text, "The comma could mark decimals or thousands. Save numbers with a decimal point.")
    return plain.str.replace(",", "")


def within(measure: pd.Series, low: float, high: float) -> pd.Series:
    """An optional value that is out of range, such as -999, is missing."""
    return measure.where(measure.between(low, high)).astype("float32")


def coded(table: Table, name: str, codes: dict, problem: str) -> pd.Series:
    text = table.text(name)
    meanings = decoded(text, codes)
    table.refuse(text.notna() & meanings.isna(), text, problem)
    return meanings


def graded(table: Table, names: tuple[str, ...], grades: dict[str, int], problem: str) -> pd.Series:
    """An optional grade, as a word or a number. A number that is none is missing, as any value out of range is."""
    text = table.text(*names)
    meanings = decoded(text, grades).astype("Int64")
    unknown = text[meanings.isna()].dropna()
    table.refuse(~unknown.str.fullmatch(r"-?[\d.,]+"), unknown, problem)
    return meanings


def plain_code(spelling: str) -> str:
    """In capitals and without punctuation, apart from a number's sign."""
    return re.sub(r"[.,]0+$|(?<=.)[-_\s]", "", spelling.upper())


def decoded(text: pd.Series, codes: dict) -> pd.Series:
    """Missing where the text is none of the codes, which are plain."""
    positions, spellings = pd.factorize(text)
    meanings = pd.array([codes.get(plain_code(spelling)) for spelling in spellings])
    return pd.Series(meanings.take(positions, allow_fill=True), text.index)


def moments(table: Table, *names: str) -> pd.Series:
    """Times in UTC. One without a zone is taken as UTC, as FIRMS and WFIGS publish them."""
    return table.first([as_moments(table, text) for text in table.columns(*names)], "datetime64[us, UTC]", names[0])


def as_moments(table: Table, text: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(text)
    day_first = _is_day_first(table, text, list(spellings))
    parsed = pd.array([_moment(spelling, day_first) for spelling in spellings], dtype="datetime64[us, UTC]")
    values = pd.Series(parsed.take(codes, allow_fill=True), text.index, name=text.name)
    table.refuse(text.notna() & values.isna(), text, "That is not a date. Write it like 2024-07-25.")
    return values


def _is_day_first(table: Table, text: pd.Series, spellings: list[str]) -> bool:
    """Any date in the file that can be read only one way settles it for the rest."""
    if table.hints.date_order:
        return table.hints.date_order == "dmy"
    pairs = _leading_pairs(spellings)
    evidence = list(pairs.values())
    if evidence and max(map(max, evidence)) <= 12:
        evidence = list(_leading_pairs(set(table.rows.select_dtypes("str").fillna("").to_numpy().flat)).values())
    day_first, month_first = (any(pair[place] > 12 for pair in evidence) for place in (0, 1))
    if day_first == month_first:
        ambiguous = text.isin([spelling for spelling, pair in pairs.items() if pair[0] != pair[1] and max(pair) <= 12])
        table.refuse(ambiguous, text, "The day could come first or second. Say which with --date-order dmy or mdy.")
    return day_first


def _leading_pairs(spellings: Iterable[str]) -> dict[str, tuple[int, int]]:
    return {found.string: (int(found[1]), int(found[2])) for found in map(DAY_AND_MONTH.match, spellings) if found}


def _moment(spelling: str, day_first: bool) -> datetime | None:
    try:
        if re.fullmatch(r"\d{5}(\.\d+)?", spelling):
            return SPREADSHEET_EPOCH + timedelta(seconds=round(float(spelling) * 86400))
        if re.fullmatch(r"24\d{5}(\.\d+)?", spelling):
            return UNIX_EPOCH + timedelta(seconds=round((float(spelling) - UNIX_EPOCH_JULIAN_DAY) * 86400))
        if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?", spelling):
            return datetime.strptime(spelling.ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
        if re.fullmatch(r"-?\d{9,14}(\.\d+)?", spelling):
            count = float(spelling)
            return UNIX_EPOCH + timedelta(seconds=count if abs(count) < 1e10 else count / 1000)
        if found := DAY_AND_MONTH.match(spelling):
            day, month = (found[1], found[2]) if day_first else (found[2], found[1])
            year = found[3] if len(found[3]) == 4 else datetime.strptime(found[3], "%y").year
            if int(month) > 12:
                return None
            spelling = f"{year}-{month}-{day}{spelling[found.end() :]}"
        try:
            moment = datetime.fromisoformat(spelling)
        except ValueError:
            # The parser fills gaps from a default, so a whole date is one that two defaults agree on.
            moment, other = (parser.parse(spelling, default=datetime(2000 + n, n, n)) for n in (1, 3))
            if moment != other:
                return None
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def are_swapped(latitude: pd.Series, longitude: pd.Series) -> pd.Series:
    # Swapped, a place in the eastern United States is a valid position in Antarctica.
    return (latitude.between(-180, -60) & longitude.between(17, 72)) | latitude.abs().between(90, 180, "right")


def check_position(table: Table, latitude: pd.Series, longitude: pd.Series) -> None:
    table.refuse(are_swapped(latitude, longitude), latitude, "Are latitude and longitude swapped?")
    for values, limit in ((latitude, 90), (longitude, 180)):
        table.refuse(values.abs() > limit, values, f"It must be in degrees, within ±{limit}. Correct it, or use --crs.")


def days(table: Table, *names: str) -> pd.Series:
    """Every row's date."""
    times = moments(table, *names)
    table.refuse(times.isna(), table.text(*names), "Every row needs a date.")
    return times.dt.tz_localize(None).dt.floor("D")


def digit_codes(table: Table, names: tuple[str, ...], length: int) -> pd.Series:
    """Codes of a fixed length, with the leading zeros that a spreadsheet drops."""
    text = table.text(*names)
    digits = text.str.replace(r"""^\d{7}US|^=?["']|"$|[.,]0{1,2}$|[,. \u00a0](?=\d{3}(?:\D|$))""", "", regex=True)
    problem = f"That is no {length}-digit code. If a spreadsheet changed it, save the column as text."
    table.refuse(~digits.str.fullmatch(f"[0-9]{{1,{length}}}"), text, problem)
    return digits.str.pad(length, fillchar="0")


def once_each(table: Table, rows: pd.DataFrame, key: list[str], shown: pd.Series, problem: str) -> pd.DataFrame:
    """Without exact repeats. Two rows with one key must not differ."""
    if rows.duplicated(key).any():
        rows = rows.drop_duplicates()
        table.refuse(rows.duplicated(key), shown[rows.index], problem)
    return rows
