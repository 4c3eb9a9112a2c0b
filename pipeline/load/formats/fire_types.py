"""Whether each record is of a wildfire, a prescribed burn or neither, whatever its agency calls them."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from firesift.pipeline.load.formats.record_columns import chosen_by_user, some_values
from firesift.pipeline.load.formats.shapefiles import with_cuts
from firesift.pipeline.load.formats.table import Table, as_text, plain_name

# In these, a value that is none of the words below is a code that only the agency can explain.
FIRE_TYPES = (
    "IncidentTypeCategory",
    "Incid_Type",
    "incident_type",
    "FireTypeCategory",
    "FireType",
    "INCTYP_ABBREVIATION",
)
OTHER_TYPES = ("FeatureCategory", "FEATURE_CA", "type")
TREATMENTS = ("TREATMENT_TYPE", "TREATMENT_NAME", "TREATED_AC", "RX_CONSUM")
# A wildfire's cause, name or source can be a prescribed burn.
NEVER_A_TYPE = "cause|name|^incident$|comment|remark|note|source|label"

ESCAPED = r".*(escape|convert|no[nt] ?(prescri|rx)).*|prescribed natural.*"
PRESCRIBED = r".*(\brx\b|prescri).*|(controll?ed|planned|broadcast|(hand |machine )?pile|jackpot|under) ?(burn|fire).*"
WILDFIRE = r"wfu?|cx|wild ?(fire|land).*|fire use"
NEITHER = (
    r".*(false alarm|no[nt]? (a )?fire|flood|earthquake|hazmat|hazardous|hurricane|tornado|storm|rescue"
    r"|structure|vehicle|medical|training|mechanical|thinning|masticat).*"
)
SOME_FIRE = r".*(fire|perimeter|complex|suppress|natural|unplanned|brush|grass|timber|forest|vegetation).*"
UNSTATED = r"unk(nown)?|undetermined|other|out of area response"
# The first that fits.
RULES = [
    (ESCAPED, "wildfire"),
    (PRESCRIBED, "prescribed"),
    (WILDFIRE, "wildfire"),
    (NEITHER, "other"),
    (SOME_FIRE, "wildfire"),
]
LONGEST_TYPE, MOST_QUOTED = 40, 3
YES, NO = "y|yes|t|true|1", "n|no|f|false|0"


def read_types(table: Table) -> pd.Series:
    """wildfire, prescribed or other. Missing where nothing says, which counts as a wildfire."""
    columns = chosen_by_user(table, "type")
    columns = _type_columns(table) if columns is None else columns
    readings = [(column, reading) for column in columns if (reading := _read(table, column)).notna().any()]
    types = pd.Series(None, table.rows.index, "str")
    # Columns can disagree. The later in this list wins.
    for kind in ("wildfire", "prescribed", "other"):
        for _, reading in readings:
            types = types.mask(reading == kind, kind)

    default, why = _default(table, [column for column in columns if not readings and column.notna().any()], types)
    others = pd.unique(pd.concat([types[:0], *(column[reading == "other"] for column, reading in readings)]))
    words = {"other": f"neither, such as {' and '.join(word[:LONGEST_TYPE] for word in others[:MOST_QUOTED])}"}
    counts = [f"{count:,} {words.get(str(kind), kind)}" for kind, count in types.value_counts().items()]
    if blanks := types.isna().sum():
        counts.append(f"{blanks:,} not stated, taken as {default or 'wildfire'}{why}")
    names = ", ".join(str(column.name) for column, _ in readings) or "no column"
    table.notes.append(f"type: {names} ({', '.join(counts) or 'no rows'})")
    return types.fillna(default) if default else types


def are_final(table: Table) -> pd.Series:
    """Whether an outline is called its fire's last."""
    found = pd.Series(False, table.rows.index)
    for column in table.columns(*with_cuts(FIRE_TYPES + OTHER_TYPES)):
        found |= column.str.lower().str.contains("final")
    return found


def _words(text: pd.Series) -> pd.Series:
    return text.str.normalize("NFKC").str.lower().str.replace(r"[\s_-]+", " ", regex=True)


def _is_flag(column: pd.Series) -> bool:
    is_named = re.fullmatch("(is)?(rx|prescri[a-z]*)(fire|burn)?(flag|yn)?", plain_name(column.name))
    return bool(is_named and _words(some_values(column)).str.fullmatch(f"{YES}|{NO}").all())


def _are_plain(words: pd.Series) -> pd.Series:
    """Whether each says wildfire or prescribed burn in so many words."""
    return words.str.fullmatch(f"{WILDFIRE}|{PRESCRIBED}") & (words.str.len() <= LONGEST_TYPE)


def _type_columns(table: Table) -> list[pd.Series]:
    """Those with a type's name. Unless they are plain, also those whose values are mostly types."""
    names = set(map(plain_name, with_cuts(FIRE_TYPES + OTHER_TYPES)))
    found = [as_text(column) for name, column in table.rows.items() if plain_name(name) in names or _is_flag(column)]
    if any(_are_plain(_words(some_values(column))).any() for column in found):
        return found
    for name, column in table.rows.items():
        if column.dtype.kind == "O" and plain_name(name) not in names and not re.search(NEVER_A_TYPE, plain_name(name)):
            words = _words(some_values(column))
            if _are_plain(words).any() and (_are_plain(words) | words.str.fullmatch(NEITHER)).mean() > 0.5:
                found.append(as_text(column))
    return found


def _read(table: Table, column: pd.Series) -> pd.Series:
    positions, spellings = pd.factorize(column)
    words = _words(pd.Series(spellings, dtype="str"))
    rules = [(YES, "prescribed"), (NO, "wildfire")] if _is_flag(column) else []
    rules += RULES
    kinds = np.select([words.str.fullmatch(pattern) for pattern, _ in rules], [kind for _, kind in rules], "")
    # Beside wildfires and burns, any other type is neither. IRWIN's codes for those have two letters.
    is_other = (kinds == "") & ~words.str.fullmatch(UNSTATED)
    if not _are_plain(words).any() or table.hints.fire_type:
        is_other &= words.str.fullmatch("[a-z]{2}")
    meanings = pd.array(np.where(is_other, "other", kinds), "str")
    return pd.Series(meanings.take(positions, allow_fill=True), column.index).replace("", None)


def _default(table: Table, unread: list[pd.Series], types: pd.Series) -> tuple[str | None, str]:
    """The type of records that state none, and the reason."""
    if table.hints.fire_type or types.notna().all():
        return table.hints.fire_type, " by --type"
    if treatments := table.columns(*with_cuts(TREATMENTS)):
        return "prescribed", f" because of the column {treatments[0].name}"
    remedy = "Say what all its records are with --type wildfire or --type prescribed, or add a column of WF and RX."
    for column in unread:
        is_named = plain_name(column.name) in map(plain_name, with_cuts(FIRE_TYPES)) or chosen_by_user(table, "type")
        if is_named and not _words(column.dropna()).str.fullmatch(UNSTATED).all():
            table.fail(f"{column.name} holds {column.dropna().iloc[0][:60]}, which is no known type of fire. {remedy}")
    if types.isna().all() and re.search("(^|[^a-z])rx|prescri", Path(table.source).name.lower()):
        table.fail(f"its name speaks of prescribed burns, but no column gives a type. {remedy}")
    return None, ""
