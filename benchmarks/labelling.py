"""Files to labels, composition, blocks and density: firesift beside GeoPandas, as whole processes, in one run.

labelling.py [PEER ...]

PEER is a command that does the same job for the folder that it is given, and is only timed. Otherwise both sides end
with every answer in a file. firesift's server is already running, and its database empty.
"""

import sys
from pathlib import Path

import pandas as pd
import real_data
from measure import FIRESIFT, timed

from firesift.pipeline.database.binaries import programs

KEY = ["latitude", "longitude", "acquired_at", "frp"]
ANSWERS = ["is_wildfire", "fire_id", "category", "block_id", "dens_6h", "dens_24h"]
QUERY = f"""COPY (
    SELECT {", ".join(KEY + ANSWERS)} FROM firesift.detections JOIN firesift.labels USING (detection_id)
    JOIN firesift.density USING (detection_id) JOIN firesift.spatial_blocks USING (detection_id)
    LEFT JOIN firesift.negative_composition USING (detection_id)
) TO STDOUT (FORMAT csv, HEADER)"""


def main():
    data = real_data.folder()
    with real_data.scratch_server() as server:
        url, out = server.start(), server.home / "answers.csv"
        load = [FIRESIFT, "load", "--database-url", url, data / "west", data / "regions/states.geojson.gz"]
        seconds, megabytes = timed([load, [programs() / "psql", url, "-c", QUERY, "-o", out]], server)
        print(f"firesift: {seconds:.1f} s, {megabytes:.0f} MB")
        ours = pd.read_csv(out, parse_dates=["acquired_at"], true_values=["t"], false_values=["f"], low_memory=False)
        server.stop()

        if peer := sys.argv[1:]:
            their_seconds, megabytes = timed([[*peer, data / "west"]])
            print(f"The peer: {their_seconds:.1f} s, {megabytes:.0f} MB. Ratio: {their_seconds / seconds:.2f}")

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
