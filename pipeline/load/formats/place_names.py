"""Places and agencies as people name them, from the codes and legal names that files hold."""

import pandas as pd

from firesift.pipeline.load.formats import values
from firesift.pipeline.load.formats.table import Table

# FIPS code, postal code and name.
STATES = """
01 AL Alabama, 02 AK Alaska, 04 AZ Arizona, 05 AR Arkansas, 06 CA California, 08 CO Colorado, 09 CT Connecticut,
10 DE Delaware, 11 DC District of Columbia, 12 FL Florida, 13 GA Georgia, 15 HI Hawaii, 16 ID Idaho, 17 IL Illinois,
18 IN Indiana, 19 IA Iowa, 20 KS Kansas, 21 KY Kentucky, 22 LA Louisiana, 23 ME Maine, 24 MD Maryland,
25 MA Massachusetts, 26 MI Michigan, 27 MN Minnesota, 28 MS Mississippi, 29 MO Missouri, 30 MT Montana,
31 NE Nebraska, 32 NV Nevada, 33 NH New Hampshire, 34 NJ New Jersey, 35 NM New Mexico, 36 NY New York,
37 NC North Carolina, 38 ND North Dakota, 39 OH Ohio, 40 OK Oklahoma, 41 OR Oregon, 42 PA Pennsylvania,
44 RI Rhode Island, 45 SC South Carolina, 46 SD South Dakota, 47 TN Tennessee, 48 TX Texas, 49 UT Utah, 50 VT Vermont,
51 VA Virginia, 53 WA Washington, 54 WV West Virginia, 55 WI Wisconsin, 56 WY Wyoming, 60 AS American Samoa,
66 GU Guam, 69 MP Northern Mariana Islands, 72 PR Puerto Rico, 78 VI Virgin Islands
"""
STATE_ROWS = [state.strip().split(maxsplit=2) for state in STATES.split(",")]
POSTAL_CODES = {
    values.plain_code(spelling): postal
    for fips, postal, name in STATE_ROWS
    for spelling in (fips, fips.lstrip("0"), postal, f"US-{postal}", name)
}
# The Census's codes for what a county is called.
COUNTY_TITLES = {"6": " County", "15": " Parish", "25": " city"}
# A town that has merged with its county is named after both, the town first.
MERGED_WITH_COUNTY = r"^(.+?)[-/,].*(?:County|county|government|\(balance\))$"
LEGAL_FORM = (
    r"(?: (?:city and borough|city|town|village|borough|municipality|corporation|CDP|comunidad|zona urbana"
    r"|\w+ government))?(?: \(balance\))?$"
)
MANAGERS = {
    code: manager
    for codes, manager in {
        "FS USFS": "Forest Service",
        "BLM": "Bureau of Land Management",
        "NPS": "National Park Service",
        "FWS USFWS": "Fish and Wildlife Service",
        "BIA": "Bureau of Indian Affairs",
        "BOR USBR": "Bureau of Reclamation",
        "BOP": "Bureau of Prisons",
        "USACE": "Army Corps of Engineers",
        "TVA": "Tennessee Valley Authority",
        "DOD": "Department of Defense",
        "DOE": "Department of Energy",
        "DOJ": "Department of Justice",
        "DOT": "Department of Transportation",
        "USDA": "Department of Agriculture",
        "VA": "Department of Veterans Affairs",
        "FEDERAL OTHFED": "Federal government",
        "TRIBAL TRIB": "Tribal government",
        "STATE": "State government",
        "COUNTY CNTY": "County government",
        "CITY": "City government",
        "OTHLOCAL OTHLOC": "Local government",
        "ANC": "Alaska Native corporation",
        "PRIVATE PVT": "Private owner",
    }.items()
    for code in codes.split()
}


def postal_codes(table: Table, states: pd.Series) -> pd.Series:
    codes = values.decoded(states, POSTAL_CODES).astype("str")
    table.refuse(states.notna() & codes.isna(), states, "That is no state. Give its name or its code, such as CA.")
    return codes


def without_legal_form(names: pd.Series) -> pd.Series:
    """The Census writes "Paradise town", in lower case where the word is no part of the name."""
    return names.str.replace(MERGED_WITH_COUNTY, r"\1", regex=True).str.replace(LEGAL_FORM, "", regex=True)


def managers(agencies: pd.Series) -> pd.Series:
    """One that is not a known code stays as it is written."""
    return values.decoded(agencies, MANAGERS).astype("str").fillna(agencies)
