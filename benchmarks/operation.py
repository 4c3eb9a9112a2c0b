"""How the default model holds up in real operation: other satellites, winter, little history, no rasters.

It trains on the West of 2022-23, and scores other data with that model in databases of their own.
"""

import pandas as pd
import real_data

from firesift.models.evaluation.alerts import Alerts
from firesift.models.metrics import evaluate
from firesift.pipeline.database.connection import connect, with_database
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.load.unload import unload
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import train

DATA = real_data.folder()
SCORED = """SELECT acquired_at, satellite, latitude, longitude, x_m, y_m, is_wildfire, fire_id, acres, probability,
    priority, tier, likely_source, nasa_type, v.land_cover
    FROM predictions JOIN detections USING (detection_id, acquired_at) JOIN labels USING (detection_id)
    LEFT JOIN fires USING (fire_id) LEFT JOIN covariate_store AS v USING (detection_id)"""


def scored(url, paths, before=""):
    """Scores of these detections alone, in a copy of the trained database."""
    with connect(with_database(url, "postgres")) as admin:
        admin.execute("DROP DATABASE IF EXISTS trial")
        admin.execute("CREATE DATABASE trial TEMPLATE firesift")
    with connect(with_database(url, "trial")) as connection:
        connection.execute(f"SELECT; {before}")
        load(with_database(url, "trial"), paths)
        Scorer().score(with_database(url, "trial"))
        return read_frame(connection, SCORED)


def report(name, rows):
    rows = rows[rows.is_wildfire.notna()]
    alerts, priority = Alerts(rows), rows.priority.to_numpy()
    recalls = [
        alerts.hits(priority, alerts.threshold(priority, n))["first_pass_recall", "all fires"].mean() for n in (2, 5)
    ]
    f1 = evaluate(rows.is_wildfire, rows.probability, ["f1"])["f1"]
    print(f"{name}: F1 {f1:.3f}; first-pass recall {recalls[0]:.3f} at 2 and {recalls[1]:.3f} at 5 a day", flush=True)


def report_two_satellites(url, week):
    """Each alone and both, and the recall of each at every one's threshold for two false alarms a day."""
    judged = {}
    for satellites in (["snpp"], ["noaa20"], ["snpp", "noaa20"]):
        rows = scored(url, [week / f"detections_viirs_{name}.csv.gz" for name in satellites])
        name, rows = " and ".join(satellites), rows[rows.is_wildfire.notna()]
        report(f"A week of 2020, {name}", rows)
        judged[name] = Alerts(rows), rows.priority.to_numpy()
    thresholds = [alerts.threshold(priority, 2) for alerts, priority in judged.values()]
    for name, (alerts, priority) in judged.items():
        first = alerts.fires(priority).first_pass
        recalls = ", ".join(f"{(first > threshold).mean():.2f} above {threshold:.3f}" for threshold in thresholds)
        print(f"  {name}, of {len(first)} fires: {recalls}", flush=True)


def weeks_of_feed(url, home, history):
    """Every day of 2024 as a user would see it who began with that history and seven days of feed.

    Weeks lie six weeks apart in each database, so that none has a past month, and six databases cover the year. They
    do add a little to each other's two-year history.
    """
    rows = pd.read_csv(DATA / "west/detections_2024.csv.gz")
    week = (pd.to_datetime(rows.acq_date).dt.day_of_year - 1) // 7
    parts = []
    for phase in range(6):
        rows[week % 6 == phase].to_csv(home / "weeks.csv", index=False)
        parts.append(scored(url, [*history, home / "weeks.csv"]).query("acquired_at.dt.year == 2024"))
    return pd.concat(parts)


def main():
    west, week = DATA / "west", DATA / "conus_week_2020"
    years = sorted(west.glob("detections_*"))
    with real_data.scratch_server() as server:
        url = server.start()
        load(url, [west, DATA / "incidents", DATA / "regions", DATA / "rasters", week / "perimeters_2020.geojson.gz"])
        train(url, before=pd.Timestamp("2024-01-01", tz="UTC"))
        unload(url, list(map(str, years)))

        report("2024, full history", scored(url, years).query("acquired_at.dt.year == 2024"))
        report("2024, no rasters", scored(url, years, "DELETE FROM rasters").query("acquired_at.dt.year == 2024"))
        report("2024, last year's file and a week of feed", weeks_of_feed(url, server.home, years[1:2]))
        report("2024, a week of feed alone", weeks_of_feed(url, server.home, []))

        report_two_satellites(url, week)

        for name, before in (("", ""), (", no rasters", "DELETE FROM rasters")):
            rows = scored(url, [DATA / "conus_winter_2021"], before)
            rows = rows.assign(is_wildfire=False, side=rows.longitude.gt(-102).map({True: "east", False: "west"}))
            for side, some in rows[rows.latitude.between(25, 49)].groupby("side"):
                alerts = Alerts(some)
                high, shown = (
                    alerts.alarms(flag.to_numpy(float)).sum() / alerts.days
                    for flag in (some.tier == "high", some.tier != "low")
                )
                print(
                    f"Winter, {side}{name}: of {len(set(alerts.place)) / alerts.days:.0f} hot places "
                    f"a day, {shown:.1f} are high or review and {high:.1f} high"
                )

        rows = scored(url, [DATA / "los_angeles"]).query("acquired_at.dt.year > 2020")
        audit = evaluate(rows.nasa_type >= 2, rows.likely_source == "persistent", ["precision", "recall"])
        print(f"Los Angeles, 2021-24, persistent against NASA's static and offshore types: {audit}")


if __name__ == "__main__":
    main()
