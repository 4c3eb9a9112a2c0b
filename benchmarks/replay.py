"""Replay July and August 2024 pass by pass, with a model of 2022-23 and each incident loaded when it was first listed.

Perimeters of 2024 stay out until the end, when they judge the lists. The result must equal loading everything at once.
"""

import pandas as pd
import real_data

from firesift.pipeline.database.connection import connect, with_database
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.training.job import train

FIRST, LAST = pd.Timestamp("2024-07-01", tz="UTC"), pd.Timestamp("2024-09-01", tz="UTC")
FAST, SMALL = 20, 5
RESULT = """SELECT m.*, p.probability, p.priority, p.tier, p.reasons, f.p_large, c.cluster_id, status, nearest_fire_id
    FROM model_inputs AS m JOIN predictions AS p USING (detection_id) JOIN cluster_members AS c USING (detection_id)
    JOIN clusters USING (cluster_id) JOIN detection_forecasts AS f USING (detection_id)
    WHERE m.acquired_at >= '2024-01-01' ORDER BY m.acquired_at, m.latitude, m.longitude, frp"""
LIST = """SELECT rank, cluster_id, status, pixels, new_pixels_last_day AS gain, needs_review, priority, stake,
        state, nearest_fire, is_nearest_fire, nearest_fire_km, burn, clock() AS clock
    FROM (SELECT rank, (cluster).* FROM queue_at()) AS c"""
MEMBERS = """SELECT detection_id, cluster_id FROM cluster_members JOIN listed_clusters USING (cluster_id)
    WHERE acquired_at > (SELECT clock() - days(1))"""
LABELS = """SELECT detection_id, acquired_at, cell_of(x_m, y_m, pixel_m()) AS square, is_wildfire, fire_id
    FROM labels JOIN detections USING (detection_id) WHERE acquired_at >= '2024-01-01'"""
NAMED = """WITH shares AS (
        SELECT cluster_id, fire_id, count(*) AS held, sum(count(*)) OVER (PARTITION BY cluster_id) AS total
        FROM cluster_members JOIN labels USING (detection_id) WHERE is_wildfire GROUP BY 1, 2
    )
    SELECT count(*), count(*) FILTER (WHERE fire_id = nearest_fire_id)
    FROM (SELECT DISTINCT ON (cluster_id) * FROM shares WHERE total >= 100 ORDER BY cluster_id, held DESC) AS largest
    JOIN clusters USING (cluster_id) WHERE first_seen >= '2024-01-01'"""


def season(data):
    """Detections, and incidents as they stood when first listed, each with the moment at which it became known."""
    pixels = pd.read_csv(data / "west/detections_2024.csv.gz")
    minutes = pd.to_timedelta(pixels.acq_time // 100 * 60 + pixels.acq_time % 100, "min")
    pixels["known_at"] = pd.to_datetime(pixels.acq_date, utc=True) + minutes
    fires = pd.read_csv(data / "incidents/incidents_2024.csv.gz").dropna(subset="x_first_seen_at")
    as_listed = {"IncidentSize": fires.x_first_size, "ModifiedOnDateTime_dt": fires.x_first_seen_at}
    fires = fires.assign(**as_listed, known_at=pd.to_datetime(fires.x_first_seen_at, utc=True))
    return pixels.sort_values("known_at"), fires.drop(columns=["ContainmentDateTime", "FireOutDateTime"])


def bring(url, folder, tables, since, until):
    paths = [folder / name for name in ("pixels.csv", "fires.csv")]
    for path, rows in zip(paths, tables, strict=True):
        rows[rows.known_at.between(since, until, "right")].drop(columns="known_at").to_csv(path, index=False)
    load(url, paths)


def replay(url, folder, tables):
    """Every list, and the cluster that each detection of its last day was in."""
    times = tables[0].known_at[tables[0].known_at.between(FIRST, LAST)]
    ends = times.groupby((times.diff() > pd.Timedelta(minutes=30)).cumsum()).max().tolist()
    scorer, lists, members = Scorer(), [], []
    with connect(url) as connection:
        for since, until in zip([FIRST, *ends], ends, strict=False):
            bring(url, folder, tables, since, until)
            scorer.score(url)
            lists.append(read_frame(connection, LIST))
            members.append(read_frame(connection, MEMBERS).assign(clock=until))
    return pd.concat(lists, ignore_index=True), pd.concat(members, ignore_index=True)


def judge(lists, members, labels):
    seen = members.merge(labels)
    lists = lists.join(seen.groupby(["clock", "cluster_id"]).is_wildfire.max(), ["clock", "cluster_id"])
    shown = lists[lists.needs_review]
    first_small = lists.clock.map(shown[shown.pixels < SMALL].groupby("clock")["rank"].min()).fillna(float("inf"))
    lists["is_prominent"] = lists.needs_review & (lists["rank"] < first_small)
    fast = lists[(lists.gain >= FAST) & lists.is_wildfire.fillna(False)]
    print(f"{lists.clock.nunique()} lists, of {shown.groupby('clock').size().median():.0f} clusters at the median.")
    print(f"Wildfire clusters gaining {FAST} squares: {len(fast):,}, {(~fast.is_prominent).sum()} missing or buried.")

    # An official fire can burn as several clusters, none of which gains as much.
    seen = seen.join(labels.groupby(["fire_id", "square"]).acquired_at.min().rename("first_hot"), ["fire_id", "square"])
    gains = seen[seen.first_hot > seen.clock - pd.Timedelta(days=1)].groupby(["clock", "fire_id"]).square.nunique()
    fires = seen.merge(lists, on=["clock", "cluster_id"]).groupby(["clock", "fire_id"])[
        ["needs_review", "is_prominent"]
    ]
    fires = fires.max().loc[gains.index[gains >= FAST]]
    print(
        f"Official fires gaining {FAST}: {len(fires):,}, {(~fires.needs_review).sum()} missing, "
        f"{(fires.needs_review & ~fires.is_prominent).sum()} buried."
    )
    bands = pd.cut(shown["rank"], [0, 3, 10, 30, float("inf")])
    print("Share of wildfires by rank:", shown.groupby(bands).is_wildfire.mean().round(2).to_dict())
    return lists


def result(url):
    with connect(url) as connection:
        rows = read_frame(connection, RESULT).drop(columns="detection_id")
    return rows.assign(cluster_id=pd.factorize(rows.cluster_id)[0])


def main():
    data = real_data.folder()
    tables, records = season(data), [*data.glob("west/[pu]*2024*"), *data.glob("incidents/*2024*")]
    with real_data.scratch_server() as server:
        url, at_once = server.start(), with_database(server.start(), "at_once")
        load(url, [*data.glob("west/*202[23]*"), *data.glob("incidents/*202[23]*"), data / "regions", data / "rasters"])
        train(url, force=True)
        bring(url, server.home, tables, FIRST.replace(year=2023), FIRST)
        Scorer().score(url)
        with connect(with_database(url, "postgres")) as admin:
            admin.execute("CREATE DATABASE at_once TEMPLATE firesift")
        lists, members = replay(url, server.home, tables)
        bring(at_once, server.home, tables, FIRST, lists.clock.max())
        for each in (url, at_once):
            load(each, [*records, data / "west/detections_2024.csv.gz"])
            Scorer().score(each)
        with connect(url) as connection:
            lists = judge(lists, members, read_frame(connection, LABELS))
            ((large, named),) = connection.execute(NAMED)
        print(f"Of {large} clusters with 100 wildfire detections, {named} name the fire that holds most of them.")
        for clock in lists.groupby(lists.clock.dt.date).clock.max().iloc[3::6]:
            top = lists[(lists.clock == clock) & (lists["rank"] <= 10)]
            print(f"\n{clock}\n{top.drop(columns='clock').round(2).to_string(index=False)}")
        pd.testing.assert_frame_equal(result(url), result(at_once), check_exact=True)
        print("Features, scores, forecasts, clusters and their fires equal those of one load.")


if __name__ == "__main__":
    main()
