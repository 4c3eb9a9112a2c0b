"""The whole country: the alarm budget by region and season, accuracy by satellite, and an audit of likely_source.

It trains on all the real data up to 24 March 2025. Earlier scores are out of fold. To use a database that was loaded,
trained and scored in that way, give its URL.
"""

import sys
from contextlib import ExitStack

import numpy as np
import pandas as pd
import pyproj
import real_data
from scipy.spatial import KDTree

from firesift.models.detection.budget import PLACE_M
from firesift.models.evaluation.alerts import Alerts, place_days
from firesift.pipeline.database.connection import connect
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import train
from firesift.pipeline.training.runs import share

DATA = real_data.folder()
FOLDERS = ["regions", "rasters", "west", "incidents", "conus_week_2020", "hms_2022", "spring_2025"]
TEST_WEEK = pd.Timestamp("2025-03-25", tz="UTC"), pd.Timestamp("2025-04-01", tz="UTC")
SCORED = """SELECT s.acquired_at, s.satellite, sensor, s.longitude, x_m, y_m, priority, tier, likely_source,
        is_wildfire, l.is_prescribed, fire_id, acres,
        ST_Intersects(rough_outline(), ST_Point(x_m, y_m, 5070)) AS is_inland
    FROM scored_pixels AS s JOIN all_pixels USING (detection_id)
    JOIN (
        SELECT * FROM labels UNION ALL SELECT detection_id, is_wildfire, fire_id, NULL, is_covered FROM goes_labels
    ) AS l USING (detection_id)
    LEFT JOIN fires USING (fire_id)"""
PLANT_M = 2000
SMALLEST_FARM_M2 = 200_000


def prepared(stack):
    url = stack.enter_context(real_data.scratch_server()).start()
    load(url, [DATA / folder for folder in FOLDERS])
    train(url, before=TEST_WEEK[0])
    Scorer().score(url)
    return url


def report_budget(rows):
    """Places a day that are listed and that no wildfire record explains, where the records are complete."""
    rows = rows.assign(day=rows.acquired_at.dt.floor("D"), side=np.where(rows.longitude > -102, "east", "west"))
    rows["place"] = place_days(rows, PLACE_M)
    rows["is_alarm"] = rows.is_wildfire.eq(False).fillna(False).groupby(rows.place).transform("all")
    rows["month"] = rows.day.dt.tz_localize(None).dt.to_period("M")
    alarms, days = rows[rows.is_alarm], rows.groupby(["month", "side"]).day.nunique()
    counts = {"hot": alarms, "listed": alarms[alarms.tier != "low"]}
    table = pd.DataFrame(
        {name: some.groupby(["month", "side"]).place.nunique() / days for name, some in counts.items()}
    )
    print(table.unstack().dropna(how="all").round(1).to_string(), flush=True)


def report_satellites(rows):
    """Of the test week. It lies past the records' coverage, so any place that no wildfire explains is a false alarm."""
    rows = rows[rows.acquired_at.between(*TEST_WEEK) & (rows.sensor == "VIIRS") & rows.is_inland]
    rows = rows.assign(is_wildfire=rows.is_wildfire.fillna(False))
    for satellite, some in [*rows.groupby("satellite"), ("all three", rows)]:
        alerts, priority = Alerts(some), some.priority.to_numpy()
        found = share(alerts.hits(priority, alerts.threshold(priority, 40))["first_pass_recall", "all fires"])
        print(
            "{}: first-pass recall at 40 a day {value:.2f} ({ci_low:.2f} to {ci_high:.2f}) of {n}".format(
                satellite, **found
            )
        )


def distance_to(rows, sites):
    """To the nearest of them, in metres, and which that is."""
    project = pyproj.Transformer.from_crs(4269, 5070, always_xy=True).transform
    return KDTree(np.column_stack(project(sites.longitude, sites.latitude))).query(rows[["x_m", "y_m"]])


def report_sources(rows):
    """What lies at the pixels of each likely source, by the records and by lists that the model never reads."""
    plants = pd.concat(pd.read_csv(path) for path in sorted((DATA / "industry").glob("e*.csv.gz")))
    plants = plants[~plants.fuel.str.contains("solar|wind|hydro", case=False, na=False)].dropna(subset="latitude")
    farms = pd.read_csv(next((DATA / "industry").glob("*solar*"))).query("area_m2 >= @SMALLEST_FARM_M2")
    farm_m, farm = distance_to(rows, farms)
    slack_m = np.where(rows.sensor == "VIIRS", 375, 3000)
    facts = pd.DataFrame(
        {
            "pixels": 1,
            "wildfire": rows.is_wildfire.fillna(False).astype(bool),
            "listed burn": rows.is_prescribed.fillna(False).astype(bool),
            "plant": distance_to(rows, plants)[0] <= PLANT_M + slack_m,
            "solar farm": farm_m <= np.sqrt(farms.area_m2.to_numpy()[farm]) + slack_m,
        }
    )
    totals = facts[rows.is_inland].groupby([rows.sensor, rows.likely_source]).sum().astype(float)
    # Only detections are labelled as burns.
    totals.loc["ABI", "listed burn"] = np.nan
    print(totals.div(totals.pixels, axis=0).round(3).assign(pixels=totals.pixels).to_string())


def main():
    with ExitStack() as stack, connect(sys.argv[1] if sys.argv[1:] else prepared(stack)) as connection:
        rows = read_frame(connection, SCORED)
    report_budget(rows)
    report_satellites(rows)
    report_sources(rows)


if __name__ == "__main__":
    main()
