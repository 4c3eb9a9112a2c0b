"""Replay 2024 through the queue with a model of 2022-23, and compare the result with loading the year at once.

July and August arrive pass by pass, the other months a night or a day at a time. The fire records of 2024 stay out
until the end, as none was complete at the time.
"""

import pandas as pd
import real_data

from firesift.pipeline.database.connection import connect, with_database
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import score
from firesift.pipeline.training.job import train

RESULT = """SELECT m.*, p.probability, p.priority, p.tier, p.reasons, c.cluster_id
    FROM model_inputs AS m JOIN predictions AS p USING (detection_id) JOIN cluster_members AS c USING (detection_id)
    WHERE m.acquired_at >= '2024-01-01' ORDER BY m.acquired_at, latitude, longitude, frp"""
ENTRIES = """SELECT e.cluster_id, e.clock, l.is_wildfire, l.fire_id, f.discovered_at, m.acquired_at
    FROM queue_entries AS e JOIN cluster_members AS m ON m.cluster_id = current_cluster(e.cluster_id)
    JOIN labels AS l USING (detection_id) LEFT JOIN fires AS f USING (fire_id)
    WHERE e.clock >= '2024-01-01' AND m.acquired_at BETWEEN e.clock - interval '36 hours' AND e.clock"""


def result(url):
    with connect(url) as connection:
        rows = read_frame(connection, RESULT).drop(columns="detection_id")
    return rows.assign(cluster_id=pd.factorize(rows.cluster_id)[0])


def main():
    data = real_data.folder()
    rows = pd.read_csv(data / "west/detections_2024.csv.gz")
    times = pd.to_datetime(rows.acq_date) + pd.to_timedelta(rows.acq_time // 100 * 60 + rows.acq_time % 100, "min")
    rows, times = rows.loc[times.sort_values().index], times.sort_values()
    pause = pd.to_timedelta(times.dt.month.between(7, 8).map({True: 30, False: 300}), "min")
    with real_data.scratch_server() as server:
        url, at_once = server.start(), with_database(server.start(), "at_once")
        load(url, [*(data / "west").glob("*202[23]*"), data / "regions", data / "rasters"])
        train(url)
        score(url)
        with connect(with_database(url, "postgres")) as admin:
            admin.execute("CREATE DATABASE at_once TEMPLATE firesift")
        load(at_once, (data / "west").glob("*2024*"))
        score(at_once)
        for number, batch in rows.groupby((times.diff() > pause).cumsum()):
            batch.to_csv(server.home / "pass.csv", index=False)
            load(url, [server.home / "pass.csv"])
            score(url)
            if number % 50 == 0:
                print(batch.acq_date.iloc[0], flush=True)
        load(url, (data / "west").glob("*2024*"))
        with connect(url) as connection:
            entries = read_frame(connection, ENTRIES)
            seen = read_frame(connection, "SELECT DISTINCT fire_id FROM model_inputs WHERE acquired_at >= '2024-01-01'")
        items = entries.groupby("cluster_id").is_wildfire.max()
        fires = entries.groupby("fire_id").agg({"clock": "min", "discovered_at": "min"})
        hours = (fires.clock - fires.discovered_at).dropna() / pd.Timedelta(hours=1)
        print(f"{len(items) / rows.acq_date.nunique():.1f} queue items a day.")
        print(f"Of the {items.count():,} that the records can judge, {items.mean():.1%} are wildfires.")
        print(f"{len(fires)} of {seen.fire_id.count()} wildfires were queued.")
        quartiles = hours.quantile([0.25, 0.5, 0.75]).round(1).tolist()
        print(f"Quartiles of hours from discovery to queue, for {len(hours)} dated fires: {quartiles}")
        pd.testing.assert_frame_equal(result(url), result(at_once), check_exact=True)
        print(f"After {number + 1} loads, features, scores and clusters equal those of one load.")


if __name__ == "__main__":
    main()
