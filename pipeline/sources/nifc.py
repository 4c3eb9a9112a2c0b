"""NIFC's perimeters and incident points: whole years, and what changes among the fires that are active now."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from firesift.pipeline.database.connection import scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Coverage, Hints
from firesift.pipeline.sources import arcgis
from firesift.pipeline.sources.arcgis import Feature
from firesift.pipeline.sources.context import Fetching


class Kind(NamedTuple):
    layer: str
    fields: str
    page_rows: int
    id_field: str
    change_fields: str
    """One of these differs when a record does."""


PERIMETERS, INCIDENTS = "WFIGS_Interagency_Perimeters", "WFIGS_Incident_Locations"
HISTORY = "InterAgencyFirePerimeterHistory_All_Years_View"
KINDS = {
    "incidents": Kind(
        INCIDENTS,
        "UniqueFireIdentifier,IrwinID,IncidentName,IncidentTypeCategory,IncidentSize,FireDiscoveryDateTime,"
        "ContainmentDateTime,FireOutDateTime,POOLandownerCategory,ModifiedOnDateTime_dt",
        2000,
        "UniqueFireIdentifier",
        "ModifiedOnDateTime_dt,IncidentSize",
    ),
    "perimeters": Kind(
        PERIMETERS, "*", 500, "attr_UniqueFireIdentifier", "attr_ModifiedOnDateTime_dt,poly_DateCurrent,poly_GISAcres"
    ),
}
LISTING_ROWS = 2000
# Their ids fit in an address, and loading them keeps pixels waiting only for a moment.
FIRES_PER_REQUEST = 40
FIRST_WFIGS_YEAR = 2020
FEWEST_FIRES = 20
NOTHING = Coverage(datetime.min.replace(tzinfo=UTC), datetime.min.replace(tzinfo=UTC), name="nothing")


def fires(job: Fetching, years: Iterable[int], history_layer: bool) -> None:
    for year in years:
        failures = len(job.failures)
        if year >= FIRST_WFIGS_YEAR:
            with job.step("archive", f"incidents of {year}"):
                _load(job, INCIDENTS, "incidents", _records(job, INCIDENTS, "incidents", _discovered_in("", year)))
        # Most wildfires are never mapped. Without their points they would count as no wildfire.
        has_incidents = len(job.failures) == failures
        with job.step("archive", f"perimeters of {year}"):
            if history_layer or year < FIRST_WFIGS_YEAR:
                # This layer is nearly empty for some years, so its coverage is left to be inferred.
                layer, features = HISTORY, _records(job, HISTORY, "perimeters", f"FIRE_YEAR_INT = {year}")
                coverage = None
            else:
                layer, features = PERIMETERS, _records(job, PERIMETERS, "perimeters", _discovered_in("attr_", year))
                coverage = _coverage(job, year, len(features))
            _load(job, layer, "perimeters", features, coverage if has_incidents else NOTHING)


def is_covered(job: Fetching, year: int) -> bool:
    return scalar(job.connection, "SELECT EXISTS (SELECT FROM coverage WHERE stated_for = %s)", f"WFIGS {year}")


def current(job: Fetching, kind: str) -> None:
    """A short listing tells which active fires have changed, and which have left and now have a final record."""
    with job.step("current", f"current {kind}"):
        whole = KINDS[kind].layer
        listed = _stamps(job, f"{whole}_Current", KINDS[kind])
        query = "SELECT fire_id, stamp FROM current_fires WHERE kind = %s"
        held: dict[str, str] = dict(job.connection.execute(query, [kind]).fetchall())
        changed = sorted(fire_id for fire_id, stamp in listed.items() if held.get(fire_id) != stamp)
        # Records without an id cannot be found again.
        left = sorted(held.keys() - listed.keys() - {""})
        refused = None
        for layer, fire_ids in ((f"{whole}_Current", changed), (whole, left)):
            for first in range(0, len(fire_ids), FIRES_PER_REQUEST):
                batch = fire_ids[first : first + FIRES_PER_REQUEST]
                features = _records(job, layer, kind, _is_one_of(KINDS[kind].id_field, batch))
                try:
                    if any(feature.get("geometry") for feature in features):
                        # The fires of the moment are no record of any whole period, so they cover none.
                        _load(job, f"{layer}{'_Final' * (layer == whole)}", kind, features, NOTHING)
                except FiresiftError as error:
                    refused = error
                    continue
                stamps = [listed.get(fire_id) for fire_id in batch]
                job.connection.execute("SELECT stamp_current_fires(%s, %s, %s)", [kind, batch, stamps])
        if refused:
            raise refused


def _stamps(job: Fetching, layer: str, kind: Kind) -> dict[str, str]:
    """A checksum of each fire's rows. Those that have no id count as one fire."""
    rows = defaultdict(list)
    fields = f"{kind.id_field},{kind.change_fields}"
    for feature in arcgis.features(job, layer, "1=1", fields, LISTING_ROWS, shapes=False):
        rows[feature["properties"].get(kind.id_field) or ""].append(json.dumps(feature["properties"], sort_keys=True))
    return {fire_id: hashlib.sha256("".join(sorted(own)).encode()).hexdigest() for fire_id, own in rows.items()}


def _is_one_of(field: str, fire_ids: list[str]) -> str:
    quoted = ",".join("'" + fire_id.replace("'", "''") + "'" for fire_id in fire_ids)
    return f"{field} IN ({quoted})" + f" OR {field} IS NULL" * ("" in fire_ids)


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


def _records(job: Fetching, layer: str, kind: str, where: str) -> list[Feature]:
    return arcgis.features(job, layer, where, KINDS[kind].fields, KINDS[kind].page_rows)


def _load(job: Fetching, name: str, kind: str, features: list[Feature], coverage: Coverage | None = None) -> None:
    if features:
        content = json.dumps({"type": "FeatureCollection", "features": features}).encode()
        job.load_answer(name, ".geojson", content, Hints(kind=kind), coverage)
