"""One new pass of 2,000 detections, from file to queue, as whole commands, beside recomputing everything.

new_pass.py [COPIES]

Further copies of the stored detections go into the past, two satellites to every three years.
"""

import subprocess
import sys
from time import perf_counter

import pandas as pd
import real_data
from measure import FIRESIFT

from firesift.pipeline.database.connection import connect, scalar


def main(copies):
    data = real_data.folder()
    rows = pd.concat(map(pd.read_csv, sorted((data / "west").glob("detections_*"))), ignore_index=True)
    day = pd.to_datetime(rows.acq_date)
    with real_data.scratch_server() as server, connect(server.start()) as connection:

        def timed(*arguments):
            start = perf_counter()
            subprocess.run([FIRESIFT, "--database-url", server.start(), *arguments], check=True, capture_output=True)
            return perf_counter() - start

        def saved(some, name):
            some.to_csv(server.home / name, index=False)
            return server.home / name

        records = [path for path in (data / "west").iterdir() if not path.name.startswith("detections")]
        past = rows[day < "2024-09-08"]
        timed("load", *records, data / "regions", data / "rasters")
        everything = timed("load", saved(past, "past.csv"))
        timed("train", "--until", "2023-12-31")
        for copy in range(1, copies):
            shifted = pd.to_datetime(past.acq_date) - pd.DateOffset(years=3 * ((copy + 1) // 2))
            timed("load", saved(past.assign(acq_date=shifted, satellite=["N", "N20"][copy % 2]), "past.csv"))
        connection.execute("TRUNCATE context_store, covariate_store, pending_work")
        everything += timed("score")
        connection.execute("VACUUM ANALYZE")
        print(f"{scalar(connection, 'SELECT count(*) FROM detections'):,} stored. All of it took {everything:.0f} s.")

        for date in ("2024-09-08", "2024-09-09", "2024-09-10"):
            new = saved(rows[day == date].head(2000), "new.csv")
            seconds = [timed("load", new), timed("score"), timed("queue")]
            start = perf_counter()
            listed = connection.execute("SELECT * FROM review_queue").rowcount
            print(
                f"{date}: load {seconds[0]:.1f} s, score {seconds[1]:.1f} s, queue {seconds[2]:.1f} s; "
                f"{everything / sum(seconds):.0f} times as fast. "
                f"review_queue: {listed} rows in {1000 * (perf_counter() - start):.0f} ms"
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1)
