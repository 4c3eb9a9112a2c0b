"""A table of hot pixels, parted into those of the polar orbiters and those of GOES."""

from dataclasses import dataclass, field
from datetime import datetime

import pandas as pd

from firesift.pipeline.load.formats import hms
from firesift.pipeline.load.formats.detections import read_detections
from firesift.pipeline.load.formats.goes import on_their_grids, read_goes
from firesift.pipeline.load.formats.satellites import Satellite
from firesift.pipeline.load.formats.sightings import read_satellites
from firesift.pipeline.load.formats.table import Table


@dataclass(frozen=True)
class Pixels:
    detections: pd.DataFrame = field(default_factory=pd.DataFrame)
    goes: pd.DataFrame = field(default_factory=pd.DataFrame)


def read_pixels(table: Table, satellites: list[Satellite], latest: datetime) -> Pixels:
    if hms.is_hms(table):
        table = hms.as_firms(table, satellites)
    satellite = read_satellites(table, satellites)
    is_goes = satellite.isin([each.name for each in satellites if each.longitude is not None])
    detections = read_detections(table.only(~is_goes), satellite[~is_goes], latest)
    if not is_goes.any():
        return Pixels(detections)
    return Pixels(detections, on_their_grids(read_goes(table.only(is_goes), satellite[is_goes], latest), satellites))
