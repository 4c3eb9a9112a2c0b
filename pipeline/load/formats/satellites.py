"""The satellites that firesift knows, as the sensors table gives them."""

from dataclasses import dataclass
from datetime import datetime

OTHER_SENSOR = "firesift takes VIIRS, MODIS and GOES-16 to GOES-19, and no other sensor."


@dataclass(frozen=True)
class Satellite:
    name: str
    spellings: list[str]
    longitude: float | None = None
    """Only a geostationary satellite has one, and a slot such as GOES-East."""
    slot: str | None = None
    in_slot_since: datetime | None = None


def by_spelling(satellites: list[Satellite]) -> dict[str, str]:
    return {spelling: satellite.name for satellite in satellites for spelling in satellite.spellings}
