"""Time every job at three sizes, and run interfaces.py at each.

scale.py [small] [medium] [large]

small is a simulated season of about 2,000 detections. medium is the West of 2022-24. large is ten times that: each
pass is seen by three satellites a few hundred metres apart, over twelve years, with seven times the perimeters.
"""

import os
import sys

import geopandas as gpd
import interfaces
import numpy as np
import pandas as pd
import real_data
from measure import FIRESIFT, timed

from firesift.pipeline.database.connection import connect
from firesift.pipeline.demo import season as simulate

# Years back, satellite and minutes later.
COPIES = [(back, *seen) for back in (0, 3, 6, 9) for seen in (("N", 0), ("N20", 50), ("N21", 25))][:10]
# Years back and degrees east.
OUTLINES = [(back, east) for east in (0, 22) for back in (0, 3, 6, 9)][:7]
QUICK = "--epochs 1 --architecture small"
COMMANDS = [
    "load data",
    "train --force",
    "score",
    "load new_pass.csv",
    "score",
    "interfaces",
    "unload new_pass.csv",
    "db backup backup",
    "study --only composition,confusion",
    f"severity study --source chips --alpha 0.1 --beta 0.02 {QUICK}",
    f"severity train {QUICK}",
    "db restore backup --replace",
]


def write_west(folder, copies):
    data, random, parts = real_data.folder(), np.random.default_rng(0), []
    rows = pd.concat(map(pd.read_csv, sorted(data.glob("west/detections_*"))), ignore_index=True)
    times = pd.to_datetime(rows.acq_date) + pd.to_timedelta(rows.acq_time // 100 * 60 + rows.acq_time % 100, "min")
    for back, satellite, minutes in COPIES[:copies]:
        moved, shift = (
            times - pd.DateOffset(years=back, minutes=-minutes),
            random.normal(0, 2e-5 * minutes, (len(rows), 2)),
        )
        part = rows.assign(
            acq_date=moved.dt.floor("D"), acq_time=moved.dt.hour * 100 + moved.dt.minute, satellite=satellite
        )
        part[["latitude", "longitude"]] = (part[["latitude", "longitude"]] + shift).round(5)
        parts.append(part)
    everything = pd.concat(parts)
    for year, some in everything.groupby(everything.acq_date.dt.year):
        some.to_csv(folder / f"detections_{year}.csv", index=False)
    for path in data.glob("west/perimeters_*"):
        fires = gpd.read_file(f"/vsigzip/{path}")
        for back, east in OUTLINES[: 7 if copies > 1 else 1]:
            ids = fires.attr_UniqueFireIdentifier
            copy = fires.assign(geometry=fires.translate(east), attr_IrwinID=None)
            copy["attr_UniqueFireIdentifier"] = (ids.str[:4].astype(int) - back).astype(str) + ids.str[4:] + f"-{east}"
            for name in copy.filter(like="DateTime"):
                copy[name] = copy[name].astype(float) - back * 365.25 * 86_400_000
            copy.to_file(folder / f"{path.name.split('.')[0]}_{back}_{east}.geojson")
    for path in [*data.glob("west/unmapped*"), *data.glob("r[ae]*/*")]:
        (folder / path.name).symlink_to(path)


def write(size, folder):
    folder.mkdir()
    if size == "small":
        simulate.write_season(folder, scale=0.1)
    else:
        write_west(folder, 1 if size == "medium" else 10)
    rows = pd.read_csv(next(folder.glob("simulated_viirs_2024.csv" if size == "small" else "detections_2024.csv")))
    busiest = rows[rows.acq_date == rows.acq_date.mode()[0]]
    busiest.head(2000).assign(acq_date="2025-01-02").to_csv(folder.parent / "new_pass.csv", index=False)


def main(size):
    with real_data.scratch_server() as server:
        os.chdir(server.home)
        os.environ["FIRESIFT_HOME"] = str(server.home)
        write(size, server.home / "data")
        for command in COMMANDS:
            if command == "interfaces":
                interfaces.main()
                continue
            seconds, megabytes = timed([[FIRESIFT, *command.split()]], server)
            print(f"| {size} | `{command}` | {seconds:.1f} s | {megabytes / 1024:.1f} GB |", flush=True)
        with connect(server.start()) as connection:
            print(connection.execute("SELECT count(*), (SELECT count(*) FROM perimeters) FROM detections").fetchone())


if __name__ == "__main__":
    for size in sys.argv[1:] or ["small", "medium", "large"]:
        main(size)
