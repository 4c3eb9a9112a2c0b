"""Files to labels, composition, blocks and density: firesift beside GeoPandas, as whole processes, in one run.

Both sides end with every answer in a file. firesift's server is already running, and its database empty.
"""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep

import pandas as pd
import psutil
import real_data

from firesift.pipeline.database.binaries import programs

FIRESIFT = Path(sys.executable).with_name("firesift")
KEY = ["latitude", "longitude", "acquired_at", "frp"]
ANSWERS = ["is_wildfire", "fire_id", "category", "block_id", "dens_6h", "dens_24h"]
QUERY = f"""COPY (
    SELECT {", ".join(KEY + ANSWERS)} FROM firesift.detections JOIN firesift.labels USING (detection_id)
    JOIN firesift.density USING (detection_id) JOIN firesift.spatial_blocks USING (detection_id)
    LEFT JOIN firesift.negative_composition USING (detection_id)
) TO STDOUT (FORMAT csv, HEADER)"""


def timed(commands, server=None):
    """Seconds, and the peak megabytes of the commands and the server together."""
    start, peak = perf_counter(), 0
    for command in commands:
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        sampled_at = 0
        while process.poll() is None:
            sleep(0.01)
            if perf_counter() - sampled_at > 1:
                sampled_at = perf_counter()
                with suppress(psutil.Error):
                    family = [process, *([server, *server.children()] if server else [])]
                    peak = max(peak, sum(each.memory_full_info().pss for each in family))
        assert process.returncode == 0
    return perf_counter() - start, peak / 2**20


def main():
    data = real_data.folder()
    with real_data.scratch_server() as server:
        url, out = server.start(), server.home / "answers.csv"
        load = [FIRESIFT, "load", "--database-url", url, data / "west", data / "regions/states.geojson.gz"]
        postmaster = psutil.Process(int((server.data / "postmaster.pid").read_text().split()[0]))
        seconds, megabytes = timed([load, [programs() / "psql", url, "-c", QUERY, "-o", out]], postmaster)
        print(f"firesift: {seconds:.1f} s, {megabytes:.0f} MB")
        ours = pd.read_csv(out, parse_dates=["acquired_at"], true_values=["t"], false_values=["f"], low_memory=False)
        server.stop()

        out = server.home / "answers.parquet"
        for method in ("plain", "tuned"):
            their_seconds, megabytes = timed(
                [[sys.executable, Path(__file__).with_name("with_geopandas.py"), method, data, out]]
            )
            both = ours.merge(pd.read_parquet(out), on=KEY, validate="one_to_one")
            text = both.filter(regex="_[xy]$").astype("str").fillna("")
            equal = min((text[f"{name}_x"] == text[f"{name}_y"]).sum() for name in ANSWERS) / len(ours)
            print(
                f"GeoPandas, {method}: {their_seconds:.1f} s, {megabytes:.0f} MB. firesift is "
                f"{their_seconds / seconds:.2f} times as fast. Each answer is equal on at least {equal:.3%} of rows."
            )
            assert equal > 0.999


if __name__ == "__main__":
    main()
