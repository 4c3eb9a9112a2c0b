"""NIFC's perimeters and incident points, a page at a time from its ArcGIS layers."""

import json
from datetime import UTC, datetime
from functools import partial
from typing import Any

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import QuotaError, TransientError, address, check_status, retried

PERIMETERS, INCIDENTS = "WFIGS_Interagency_Perimeters", "WFIGS_Incident_Locations"
HISTORY = "InterAgencyFirePerimeterHistory_All_Years_View"
PAGE_ROWS = {"perimeters": 500, "incidents": 2000}
INCIDENT_FIELDS = (
    "UniqueFireIdentifier,IrwinID,IncidentName,IncidentTypeCategory,IncidentSize,FireDiscoveryDateTime,"
    "ContainmentDateTime,FireOutDateTime,POOLandownerCategory,ModifiedOnDateTime_dt"
)
FIRST_WFIGS_YEAR = 2020
FEWEST_FIRES = 20
NOTHING = Coverage(datetime.min.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC), name="nothing")


def fires(job: Fetching, years: range, history_layer: bool) -> None:
    for year in years:
        failures = len(job.failures)
        if year >= FIRST_WFIGS_YEAR:
            with job.step(f"incidents of {year}"):
                _load(job, INCIDENTS, "incidents", _features(job, INCIDENTS, "incidents", _discovered_in("", year)))
        # Most wildfires are never mapped. Without their points they would count as no wildfire.
        has_incidents = len(job.failures) == failures
        with job.step(f"perimeters of {year}"):
            if history_layer or year < FIRST_WFIGS_YEAR:
                # This layer is nearly empty for some years, so its coverage is left to be inferred.
                layer, features = HISTORY, _features(job, HISTORY, "perimeters", f"FIRE_YEAR_INT = {year}")
                coverage = None
            else:
                layer, features = PERIMETERS, _features(job, PERIMETERS, "perimeters", _discovered_in("attr_", year))
                coverage = _coverage(job, year, len(features))
            _load(job, layer, "perimeters", features, coverage if has_incidents else NOTHING)


def current(job: Fetching) -> None:
    """Fires that are active now. They are no record of any whole period, so they cover none."""
    for layer, kind in ((f"{PERIMETERS}_Current", "perimeters"), (f"{INCIDENTS}_Current", "incidents")):
        with job.step(f"current {kind}"):
            _load(job, layer, kind, _features(job, layer, kind, "1=1"), NOTHING)


def _coverage(job: Fetching, year: int, records: int) -> Coverage:
    """The whole country and year, unless the answer is too small to be that."""
    start = datetime(year, 1, 1, tzinfo=UTC)
    mapped_until = scalar(job.connection, "SELECT date_trunc('day', now()) - mapping_lag()")
    stored = scalar(job.connection, "SELECT count(DISTINCT fire_id) FROM perimeters WHERE year = %s", year)
    is_whole = records >= max(FEWEST_FIRES, stored / 2)
    end = max(start, min(start.replace(year=year + 1), mapped_until)) if is_whole else start
    return Coverage(start, end, name=f"WFIGS {year}")


def _discovered_in(prefix: str, year: int) -> str:
    field = f"{prefix}FireDiscoveryDateTime"
    return f"{field} >= timestamp '{year}-01-01 00:00:00' AND {field} < timestamp '{year + 1}-01-01 00:00:00'"


def _load(job: Fetching, layer: str, kind: str, features: list[Any], coverage: Coverage | None = None) -> None:
    text = json.dumps({"type": "FeatureCollection", "features": features})
    if features:
        job.load_text(f"{layer}.geojson", text, Hints(kind=kind), coverage)


def _query(job: Fetching, layer: str, parameters: dict[str, Any]) -> dict[str, Any]:
    response = job.web.client.get(f"{address('NIFC')}/{layer}/FeatureServer/0/query", params=parameters)
    check_status(layer, response)
    try:
        answer = response.json()
    except ValueError:
        raise TransientError("the answer is not JSON") from None
    # ArcGIS reports errors inside HTTP 200.
    if error := answer.get("error"):
        said = f"error {error.get('code')}, {str(error.get('message'))[:100]}"
        if error.get("code") == 429:
            raise QuotaError(said)
        raise TransientError(said)
    return answer


def _features(job: Fetching, layer: str, kind: str, where: str) -> list[Any]:
    def ask(**parameters: Any) -> dict[str, Any]:
        return retried(layer, partial(_query, job, layer, {"where": where, **parameters}))

    def count() -> int:
        return int(ask(returnCountOnly="true", f="json").get("count", -1))

    features: list[Any] = []
    expected, fields = count(), INCIDENT_FIELDS if kind == "incidents" else "*"
    while len(features) < expected:
        page = ask(
            f="geojson",
            outFields=fields,
            outSR=4326,
            orderByFields="OBJECTID",
            resultOffset=len(features),
            resultRecordCount=PAGE_ROWS[kind],
        ).get("features")
        if not page:
            break
        features += page
        job.progress(f"{layer}: {len(features):,} of {expected:,}")
    # Live layers change while they are read, so either count will do.
    if len(features) != expected and len(features) != count():
        raise FiresiftError(f"{layer}: {len(features):,} of {expected:,} records arrived, so none was loaded.")
    # Feature ids repeat across some layers, and GDAL would keep only one record of each.
    return [{key: value for key, value in feature.items() if key != "id"} for feature in features]
