"""The National Weather Service's red flag warnings. It lists only those in force, so one that it drops has ended."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import shapely
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Loaded
from firesift.pipeline.output import save
from firesift.pipeline.sources.context import Fetching
from firesift.pipeline.sources.web import TransientError, address, check_status

PRODUCT, EVENT = "red flag warnings", "Red Flag Warning"
ZONE = re.compile(r"/zones/(fire|forecast|county)/([A-Z]{2}[CZ]\d{3})$")
# Zones are redrawn about twice a year.
ZONE_KEPT = timedelta(days=60)
MALFORMED = (AttributeError, KeyError, TypeError, ValueError, shapely.errors.ShapelyError)
Feature = dict[str, Any]


def warnings(job: Fetching) -> None:
    """One that cannot be read or placed stops no other, and is not taken to have ended."""
    with job.step("feed", PRODUCT):
        messages = _in_force(_get(job, "The red flag warnings", "/alerts/active", "features", event=EVENT))
        rows, faults = [], list[str]()
        for warning_id, message in messages.items():
            try:
                facts = message["properties"]
                row = {"warning_id": warning_id, "headline": facts.get("headline"), **_times(facts)}
                rows.append(row | {"wkb": _area(job, message, faults).wkb_hex})
            except MALFORMED as error:
                faults.append(f"The warning {warning_id} cannot be read ({error!r}).")
        merge = "SELECT * FROM merge_warnings(%s, %s, %s)"
        cursor = job.connection.cursor(row_factory=dict_row)
        (counts,) = cursor.execute(merge, [Jsonb(rows), list(messages), job.now])
        if any(counts.values()):
            job.on_loaded(Loaded("The National Weather Service", PRODUCT, counts))
        if faults:
            raise FiresiftError(faults[0])


def _get(job: Fetching, what: str, path: str, part: str, **query: str) -> Any:
    """A part of the answer. No redirect is followed, so that nothing is asked of any other address."""

    def attempt() -> Any:
        response = job.web.request("GET", address("NWS") + path, params=query, follow_redirects=False)
        check_status(what, response)
        with suppress(*MALFORMED):
            if isinstance(found := response.json()[part], list | dict):
                return found
        raise TransientError(f"the answer has no {part}")

    return job.web.retried(what, attempt)


def _in_force(features: list[Feature]) -> dict[str, Feature]:
    """By id, without exercises, cancellations and what those cancel."""
    messages, cancelled = {}, set()
    for feature in features:
        facts = feature["properties"]
        if facts.get("messageType") == "Cancel":
            cancelled |= {earlier["identifier"] for earlier in facts.get("references") or []}
        elif facts.get("event", EVENT) == EVENT and facts.get("status", "Actual") == "Actual":
            messages[facts.get("id") or feature["id"]] = feature
    return {warning_id: message for warning_id, message in messages.items() if warning_id not in cancelled}


def _times(facts: dict[str, Any]) -> dict[str, str]:
    """A message expires when the next is due, which can be long before the weather ends."""

    def first_of(*names: str) -> datetime:
        return datetime.fromisoformat(next((facts[name] for name in names if facts.get(name)), ""))

    issued_at, ends_at = first_of("sent", "effective"), first_of("ends", "expires")
    starts_at = min(first_of("onset", "effective", "sent"), ends_at)
    times = {"issued_at": issued_at, "starts_at": starts_at, "ends_at": ends_at}
    return {name: moment.isoformat() for name, moment in times.items()}


def _area(job: Fetching, message: Feature, faults: list[str]) -> shapely.Geometry:
    """Its own shape, or else those of its zones that can be had."""
    shapes = [message["geometry"]] if message.get("geometry") else []
    for url in [] if shapes else message["properties"]["affectedZones"]:
        try:
            shapes.append(_zone(job, url))
        except FiresiftError as error:
            faults.append(str(error))
    parts = [shapely.make_valid(shapely.geometry.shape(shape)) for shape in shapes]
    return shapely.force_2d(shapely.union_all(parts))


def _zone(job: Fetching, url: str) -> Feature:
    """Only the zone's name is taken from the address that a message gives."""
    if not (named := ZONE.search(url)):
        raise FiresiftError(f"A warning names {url[:100]}, which is no zone.")
    path = job.folder / "zones" / f"{named[1]}_{named[2]}.json"
    if not path.exists() or datetime.fromtimestamp(path.stat().st_mtime, UTC) < job.now - ZONE_KEPT:
        save(path, json.dumps(_get(job, f"The zone {named[2]}", named[0], "geometry")))
    return json.loads(path.read_bytes())
