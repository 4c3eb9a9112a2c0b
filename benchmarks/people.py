"""What weighing people does to the alerts and to the queue's order, in the West of 2022 to 2024.

The stored scores are fed to the queue half a day at a time, as if no wildfire had been reported yet. Listed burns
count, and clusters are grouped as they finally were. The labels then judge what was shown.
"""

import pandas as pd
import real_data

from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import train

WEIGHTS = (0, 1, 2)
TEST_YEAR, NEAR_PEOPLE, TOP = 2024, 1000, 5
REWIND = """
CREATE TEMP TABLE truth AS
SELECT cluster_id, bool_or(is_wildfire) AS is_wildfire, bool_or(burn_id IS NOT NULL) AS is_burn
FROM cluster_store JOIN cluster_members USING (cluster_id) LEFT JOIN labels USING (detection_id) GROUP BY cluster_id;
CREATE TEMP TABLE waiting AS SELECT half_day(acquired_at), m AS member FROM cluster_members AS m;
CREATE TEMP TABLE told AS SELECT 0 AS weight, a AS alert, cluster_id FROM alerts AS a LIMIT 0;
CREATE INDEX ON truth (cluster_id); CREATE INDEX ON waiting (half_day); CREATE INDEX ON told (cluster_id);
ANALYZE truth, waiting;
TRUNCATE cluster_members, cluster_squares, cluster_store, hot_squares;
SET synchronous_commit = off"""
ARRIVE = """
INSERT INTO cluster_members SELECT (member).* FROM waiting WHERE half_day = {half_day};
SELECT add_to_squares(array_agg((member).detection_id)), measure_clusters(array_agg(DISTINCT (member).cluster_id))
FROM waiting WHERE half_day = {half_day};
UPDATE cluster_store AS c
SET record_status = (
    SELECT CASE WHEN is_burn THEN 'prescribed' ELSE 'new' END FROM truth WHERE cluster_id = c.cluster_id
)
WHERE cluster_id = ANY (ARRAY(SELECT (member).cluster_id FROM waiting WHERE half_day = {half_day}));
SELECT list_clusters()"""
# Each weight remembers its own alerts.
ANNOUNCE = """
UPDATE settings SET value = {weight} WHERE name = 'people_weight';
INSERT INTO alerts SELECT (alert).* FROM told
WHERE weight = {weight} AND cluster_id = ANY (ARRAY(SELECT cluster_id FROM listed_clusters));
SELECT raise_alerts();
WITH taken AS (DELETE FROM alerts RETURNING alerts AS alert, cluster_id, delivered_at)
INSERT INTO told SELECT {weight}, jsonb_populate_record(alert, '{{"delivered_at": "epoch"}}'), cluster_id FROM taken
WHERE delivered_at IS NULL"""
LIST = """SELECT clock, rank, cluster_id, status, tier, stake, pixels, new_pixels_last_day AS gain, likely_source,
        place, people_within_5km AS people, is_wildfire
    FROM review_queue JOIN truth USING (cluster_id)"""
ALERTS = """SELECT weight, ((alert).item ->> 'last_seen')::timestamptz AS clock, cluster_id, (alert).event, is_wildfire,
        ((alert).item ->> 'people_within_5km')::integer AS people
    FROM told JOIN truth USING (cluster_id)"""


def replay(url):
    """Every list and every alert, under each weight. The database is spoilt for other use."""
    lists = []
    with connect(url) as connection:
        connection.execute(REWIND)
        for step, half_day in enumerate(scalar(connection, "SELECT array_agg(DISTINCT half_day) FROM waiting")):
            connection.execute(ARRIVE.format(half_day=half_day))
            for weight in WEIGHTS:
                connection.execute(ANNOUNCE.format(weight=weight))
                lists.append(read_frame(connection, LIST).assign(weight=weight))
            if step % 50 == 10:
                connection.execute(
                    "VACUUM ANALYZE alerts, settings, listed_clusters, surroundings_store, cluster_store"
                )
        return pd.concat(lists, ignore_index=True), read_frame(connection, ALERTS)


def judge(lists, alerts):
    """A wildfire's rank is that in the first list that showed it."""
    first = lists[lists.is_wildfire.fillna(False)].drop_duplicates("cluster_id")
    near = first.people >= NEAR_PEOPLE
    announced = alerts[alerts.is_wildfire.fillna(False) & (alerts.people >= NEAR_PEOPLE)]
    return {
        "alerts a day": len(alerts) / ((lists.clock.max() - lists.clock.min()).days + 1),
        "share that are wildfires": alerts.is_wildfire.mean(),
        "wildfires near people announced": announced.cluster_id.nunique(),
        "clusters in a list": lists.groupby("clock").size().mean(),
        f"share of the top {TOP} that are wildfires": lists[lists["rank"] <= TOP].is_wildfire.mean(),
        "wildfires near people listed": near.sum(),
        "their median rank": first[near]["rank"].median(),
        f"share of them in the top {TOP}": (first[near]["rank"] <= TOP).mean(),
        "median rank of other wildfires": first[~near]["rank"].median(),
    }


def report(lists, alerts):
    lists, alerts = (rows.groupby([rows.clock.dt.year >= TEST_YEAR, "weight"]) for rows in (lists, alerts))
    figures = pd.DataFrame({part: judge(rows, alerts.get_group(part)) for part, rows in lists})
    print(figures.rename_axis(columns=[f"in {TEST_YEAR}", "people_weight"]).round(2).to_string())


def main():
    data = real_data.folder()
    with real_data.scratch_server() as server:
        url = server.start()
        load(url, [data / name for name in ("west", "incidents", "regions", "rasters", "places")])
        train(url, before=pd.Timestamp(f"{TEST_YEAR}-01-01", tz="UTC"))
        Scorer().score(url)
        report(*replay(url))


if __name__ == "__main__":
    main()
