"""Read the records of an ArcGIS layer, a page at a time, and all or none."""

from functools import partial
from typing import Any

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import QuotaError, TransientError, address, check_status

Feature = dict[str, Any]


def features(
    job: Fetching,
    layer: str,
    where: str,
    fields: str,
    page_rows: int,
    shapes: bool = True,
    options: dict[str, float] | None = None,
) -> list[Feature]:
    def ask(part: str, shape: type, **parameters: Any) -> Any:
        return job.web.retried(layer, partial(_query, job, layer, part, shape, {"where": where, **parameters}))

    count = partial(ask, "count", int, returnCountOnly="true", f="json")
    found: list[Feature] = []
    expected = count()
    while len(found) < expected:
        page = ask(
            "features",
            list,
            f="geojson",
            outFields=fields,
            returnGeometry=str(shapes).lower(),
            outSR=4326,
            orderByFields="OBJECTID",
            resultOffset=len(found),
            resultRecordCount=page_rows,
            **options or {},
        )
        if not page:
            break
        found += page
        job.progress(f"{layer}: {len(found):,} of {expected:,}")
    # Live layers change while they are read, so either count will do.
    if len(found) != expected and len(found) != count():
        raise FiresiftError(f"{layer}: {len(found):,} of {expected:,} records arrived, so none was loaded.")
    # Feature ids repeat across some layers, and GDAL would keep only one record of each.
    return [{key: value for key, value in feature.items() if key != "id"} for feature in found]


def _query(job: Fetching, layer: str, part: str, shape: type, parameters: dict[str, Any]) -> Any:
    """One part of the answer, which must have the given shape."""
    response = job.web.request("GET", f"{address('NIFC')}/{layer}/FeatureServer/0/query", params=parameters)
    check_status(layer, response)
    try:
        answer = response.json()
    except ValueError:
        raise TransientError("the answer is not JSON") from None
    match answer:
        # ArcGIS reports errors inside HTTP 200.
        case {"error": dict(error)}:
            said = f"error {error.get('code')}, {str(error.get('message'))[:100]}"
            raise (QuotaError if error.get("code") == 429 else TransientError)(said)
        case dict() if isinstance(answer.get(part), shape):
            return answer[part]
    raise TransientError(f"the answer has no {part}")
