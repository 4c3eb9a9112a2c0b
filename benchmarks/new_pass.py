"""What a change costs, and what people wait for, with the West stored several times over.

new_pass.py [COPIES [EARLIER]]

EARLIER is the command of an earlier firesift. It then builds the database and is timed first, and this one upgrades it.
Further copies of the stored detections go into the past, two satellites to every three years.
"""

import os
import subprocess
import sys
from statistics import median
from time import perf_counter, sleep

import pandas as pd
import real_data
from measure import FIRESIFT

from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.load.job import load
from firesift.pipeline.scoring.job import Scorer

PASS_ROWS = 2000
# The first day of the passes, which is near the height of that season.
FIRST_DAY = "2024-09-08"


def seconds(work, *arguments, **options):
    start = perf_counter()
    work(*arguments, **options)
    return perf_counter() - start


class Bench:
    def __init__(self, server: Server, rows: pd.DataFrame):
        self.server, self.url = server, server.start()
        coming = rows[rows.acq_date >= FIRST_DAY].sort_values(["acq_date", "acq_time"])
        self.passes = (coming.iloc[start : start + PASS_ROWS] for start in range(0, len(coming), PASS_ROWS))
        self.rows_added = 0

    def command(self, program, *arguments):
        return seconds(
            subprocess.run, [program, "--database-url", self.url, *arguments], check=True, capture_output=True
        )

    def saved(self, rows):
        rows.to_csv(path := self.server.home / "rows.csv", index=False)
        return path

    def cold(self, program, rows):
        return self.command(program, "load", self.saved(rows)) + self.command(program, "score")

    def one_row(self, day):
        self.rows_added += 1
        place = {"latitude": 40.1 + self.rows_added / 10, "longitude": -115.1}
        return pd.DataFrame([place | {"acq_date": day, "acq_time": 2000, "satellite": "N", "frp": 5}])

    def people(self, connection):
        """Milliseconds for a read of the queue, and for a verdict on its largest cluster."""
        largest = scalar(connection, "SELECT cluster_id FROM review_queue ORDER BY pixels DESC LIMIT 1")
        queries = ("SELECT * FROM review_queue", f"SELECT review({largest}, 'confirm')")
        return [1000 * seconds(connection.execute, query) for query in queries]

    def report(self, name, program):
        cold = median(self.cold(program, next(self.passes)) for _ in range(3))
        print(f"{name}: a pass, from a cold load and score: {cold:.1f} s")
        with connect(self.url) as connection:
            today = scalar(connection, "SELECT clock()::date")
            new, old = (self.cold(program, self.one_row(day)) for day in (today, today.replace(year=today.year - 2)))
            print(f"{name}: one new row {new:.1f} s, and one from two years before {old:.1f} s")
            queue, review = pd.DataFrame([self.people(connection) for _ in range(5)]).median()
            print(f"{name}: review_queue {queue:.0f} ms, review() {review:.0f} ms")
            everything = seconds(connection.execute, "SELECT sum(pg_column_size(c)) FROM clusters AS c")
            print(f"{name}: all of clusters {everything:.1f} s", flush=True)

    def during_a_full_rescore(self):
        with (
            connect(self.url) as connection,
            subprocess.Popen([FIRESIFT, "score", "--database-url", self.url], stderr=subprocess.DEVNULL) as job,
        ):
            start, waits = perf_counter(), []
            while job.poll() is None:
                waits.append(self.people(connection))
                sleep(5)
        waits = pd.DataFrame(waits)
        print(f"A full rescore: {perf_counter() - start:.0f} s. Meanwhile review_queue and review() take, in ms:")
        print(
            f"  {waits.median().round().tolist()} at the median and {waits.max().round().tolist()} at worst", flush=True
        )

    def resident(self):
        scorer = Scorer()

        def one_pass(path):
            load(self.url, [path])
            scorer.score(self.url)

        _warming_up, *taken = (seconds(one_pass, self.saved(next(self.passes))) for _ in range(6))
        print(f"A pass in the resident scorer: {median(taken):.2f} s at the median, {max(taken):.2f} s at worst")

    def vacuum(self):
        with connect(self.url) as connection:
            connection.execute("VACUUM ANALYZE")
            print(f"{scalar(connection, 'SELECT count(*) FROM detections'):,} stored.", flush=True)


def main(copies=1, earlier=None):
    data, builder = real_data.folder(), earlier or FIRESIFT
    rows = pd.concat(map(pd.read_csv, sorted(data.glob("west/detections_*"))), ignore_index=True)
    past = rows[rows.acq_date < FIRST_DAY]
    with real_data.scratch_server(migrated=False) as server:
        os.environ["FIRESIFT_HOME"] = str(server.home)
        bench = Bench(server, rows)
        bench.command(builder, "load", *data.glob("west/[pu]*"), data / "regions", data / "rasters", bench.saved(past))
        bench.command(builder, "train", "--until", "2023-12-31")
        for copy in range(1, int(copies)):
            shifted = pd.to_datetime(past.acq_date) - pd.DateOffset(years=3 * ((copy + 1) // 2))
            bench.command(builder, "load", bench.saved(past.assign(acq_date=shifted, satellite=["N", "N20"][copy % 2])))
        print(f"The first score: {bench.command(builder, 'score'):.0f} s")
        bench.vacuum()
        if earlier:
            bench.report("Earlier", earlier)
            print(f"The upgrade: {bench.command(FIRESIFT, 'db', 'upgrade'):.0f} s")
        else:
            bench.command(FIRESIFT, "sql", "SELECT refill('scores')")
        bench.during_a_full_rescore()
        bench.vacuum()
        bench.report("firesift", FIRESIFT)
        bench.resident()


if __name__ == "__main__":
    main(*sys.argv[1:])
