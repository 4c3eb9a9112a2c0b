"""JSON: GeoJSON and its kin, or a list of records, bare or wrapped in an object as APIs send them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd

from firesift.pipeline.load.formats.layers import read_layer
from firesift.pipeline.load.formats.table import Hints, Table, UnknownContentError

DEEPEST_WRAPPING = 3


def read_json(text: str, source: str, hints: Hints) -> list[Table]:
    import pyogrio

    if text.lstrip().startswith("{"):
        with suppress(pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError):
            return read_layer(text.encode(), None, source, hints)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error}") from error
    lists = dict(_lists_of_records(document, "", DEEPEST_WRAPPING))
    lists = {name: records for name, records in lists.items() if records} or dict(list(lists.items())[:1])
    if hints.layer in lists:
        lists = {hints.layer: lists[hints.layer]}
    if not lists:
        raise UnknownContentError(f"{source}: this JSON has no list of records. It begins {text.strip()[:80]!r}.")
    if len(lists) > 1:
        raise UnknownContentError(f"{source}: it has the lists {', '.join(lists)}. Pick one with --layer.")
    (records,) = lists.values()
    if records and all(record.get("type") == "Feature" for record in records):
        return read_layer(json.dumps({"type": "FeatureCollection", "features": records}).encode(), None, source, hints)
    rows = pd.DataFrame(records, dtype=object)
    return [Table(source, rows.set_axis(rows.index + 1), hints, "record")]


def _lists_of_records(value: Any, name: str, depth: int) -> Iterator[tuple[str, list[dict]]]:
    if isinstance(value, list) and all(isinstance(each, dict) for each in value):
        yield name, value
    elif isinstance(value, dict) and depth:
        for key, inner in value.items():
            yield from _lists_of_records(inner, f"{name}.{key}" if name else key, depth - 1)
