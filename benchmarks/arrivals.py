"""Summer 2026 as the services served it: what was known by a moment, and what each of them published when."""

import gzip
import json
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from firesift.pipeline.sources import goes, nifc

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from scans import scan_bytes, scan_name
from served import API_SOURCES, FEEDS

SCAN_INTERVAL = "5min"
# The data has no row for a scan without fire. Such a scan starts, and appears, as the others usually do.
SCAN_START, SCAN_DELAY = pd.Timedelta("1min"), pd.Timedelta("258s")
MASKS = {"good": 10, "saturated": 11, "high": 13, "medium": 14}
# The data has no version either. FIRMS's NRT rows come no sooner than this, and reach the feeds after an hour more.
NRT_AGE, FEED_AGE = pd.Timedelta(hours=2), pd.Timedelta(hours=3)
FEED_SPAN, API_SPAN = pd.Timedelta(days=7), pd.Timedelta(days=2)
FIRMS_COLUMNS = ["latitude", "longitude", "acq_date", "acq_time", "satellite", "bright_ti4", "confidence", "frp"]


def read(path):
    rows = pd.read_csv(path, low_memory=False)
    rows["came"] = pd.to_datetime(rows.x_first_seen_at, utc=True)
    if "acq_time" in rows:
        minutes = pd.to_timedelta(rows.acq_time // 100 * 60 + rows.acq_time % 100, "min")
        rows["seen"] = pd.to_datetime(rows.acq_date, utc=True) + minutes
    return rows


def until_next_poll(rows, polls):
    """A row went at the first poll that no longer found it."""
    polls = pd.DatetimeIndex([*sorted(set(polls.dropna())), pd.Timestamp("2100-01-01", tz="UTC")])
    return polls[polls.searchsorted(pd.to_datetime(rows.x_last_seen_at, utc=True).fillna(polls[0]), "right")]


class Season:
    def __init__(self, data):
        self.folder = data / "summer_2026"
        self.tables = {name: read(self.folder / f"{name}.csv.gz") for name in ("goes", "viirs", "modis", "incidents")}
        kept, withdrawn = self.tables["viirs"], read(data / "withdrawn_2026/viirs.csv.gz")
        polls = pd.concat([kept.came, withdrawn.came, pd.to_datetime(withdrawn.x_last_seen_at, utc=True)])
        self.viirs = pd.concat([kept, withdrawn.assign(went=until_next_poll(withdrawn, polls))], ignore_index=True)
        fires = self.tables["incidents"]
        fires["discovered"] = pd.to_datetime(fires.FireDiscoveryDateTime, unit="ms", utc=True)
        fires["last_listed"] = pd.to_datetime(fires.x_last_seen_at, utc=True).fillna(fires.discovered)
        fires["went"] = until_next_poll(fires, pd.concat([fires.came, fires.last_listed[fires.came.notna()]]))

    def wildfires(self):
        fires = self.tables["incidents"]
        return fires[fires.IncidentTypeCategory == "WF"].assign(acres=fires.IncidentSize.fillna(0))

    def write_past(self, folder, start, mapped_before):
        """Files of what had come by the start. Records are in their last state, so only early fires get an outline."""
        for name, rows in self.tables.items():
            came = rows.came.fillna(rows.discovered) if name == "incidents" else rows.came
            rows[came <= start].select_dtypes(exclude="datetimetz").to_csv(folder / f"{name}.csv", index=False)
        outlines = json.loads(gzip.decompress((self.folder / "perimeters.geojson.gz").read_bytes()))
        limit_ms = mapped_before.timestamp() * 1000
        outlines["features"] = [
            each
            for each in outlines["features"]
            if float(each["properties"].get("attr_FireDiscoveryDateTime") or np.inf) < limit_ms
        ]
        (folder / "perimeters.geojson").write_text(json.dumps(outlines))
        return sorted(folder.iterdir())

    def arrivals(self, services, start, end):
        """Each is a moment and what to do then. Publishing a scan returns its name."""
        services.put("page", str(nifc.LISTING_ROWS))
        found = list(self._scans(services, start, end))
        for rows, publish in ((self.viirs, self._passes), (self.tables["incidents"], partial(self._fires, start))):
            moments = {start, *(each for each in {*rows.came.dropna(), *rows.went.dropna()} if start < each <= end)}
            found += [(moment, partial(publish, services, moment)) for moment in moments]
        return found

    def _scans(self, services, start, end):
        """They are made beforehand, so that making them takes no time from the watch."""
        rows = self.tables["goes"].assign(mask=lambda rows: rows.quality.map(MASKS))
        rows = rows[rows.seen.between(start - goes.CATCH_UP, end)]
        of_scan = dict(list(rows.groupby(["satellite", rows.seen.dt.floor(SCAN_INTERVAL)])))
        for satellite in rows.satellite.unique():
            bucket = services.folder / f"noaa-goes{satellite[1:]}"
            for slot in pd.date_range((start - goes.CATCH_UP).floor(SCAN_INTERVAL), end, freq=SCAN_INTERVAL):
                pixels = of_scan.get((satellite, slot), rows[:0])
                seen = pixels.seen.min() if len(pixels) else slot + SCAN_START
                came = pixels.came.min() if len(pixels) else seen + SCAN_DELAY
                if start < came <= end:
                    name = scan_name(satellite, seen)
                    listed = pixels.astype(object).where(pixels.notna(), None).to_dict("records")
                    services.put(f"unpublished/{name}", scan_bytes(satellite, seen, listed))
                    yield came, partial(self._scan, services.folder / "unpublished" / name, bucket, seen)

    @staticmethod
    def _scan(file, bucket, seen):
        folder = bucket / f"{goes.PRODUCT}/{seen:%Y/%j/%H}"
        folder.mkdir(parents=True, exist_ok=True)
        file.replace(folder / file.name)
        return file.name

    def _passes(self, services, now):
        rows = self.viirs[(self.viirs.came <= now) & ~(self.viirs.went <= now) & (self.viirs.seen > now - FEED_SPAN)]
        is_processed = rows.went.isna() & (rows.seen <= now - NRT_AGE)
        table = rows[[*FIRMS_COLUMNS, "daynight"]].assign(version=np.where(is_processed, "2.0NRT", "2.0URT"))
        for code, source in API_SOURCES.items():
            own = rows.satellite == code
            services.put(f"{source}_NRT.csv", table[own & (rows.seen > now - API_SPAN)].to_csv(index=False))
            in_feed = table[own & is_processed & (rows.seen <= now - FEED_AGE)].to_csv(index=False)
            services.put(f"data/active_fire/{FEEDS[code]}_USA_contiguous_and_Hawaii_7d.csv", in_feed)

    def _fires(self, start, services, now):
        """An active fire stands as it was first listed, unless that was before the start. Its last state is final."""
        fires = self.tables["incidents"]
        known = fires[(fires.came <= now) & (fires.went > start)]
        as_listed = known.assign(
            IncidentSize=known.x_first_size,
            ModifiedOnDateTime_dt=known.FireDiscoveryDateTime,
            ContainmentDateTime=np.nan,
            FireOutDateTime=np.nan,
        )
        current = pd.concat([known[known.came <= start], as_listed[known.came > start]])
        for layer, rows in (("", known[known.went <= now]), ("_Current", current[current.went > now])):
            facts = json.loads(rows[nifc.KINDS["incidents"].fields.split(",")].to_json(orient="records"))
            services.layer(
                nifc.INCIDENTS + layer,
                [
                    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [x, y]}, "properties": own}
                    for x, y, own in zip(rows.x, rows.y, facts, strict=True)
                ],
            )
