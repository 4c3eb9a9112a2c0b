"""`run` on the West, training beside a busy process, and a crowded pass, beside an earlier firesift if one is given.

whole_jobs.py [EARLIER]
"""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import real_data
from measure import FIRESIFT, timed

STUDY = "study --year 2024 --only confusion,tiers --resamples 20 --seed"


def crowded(path, rows, day):
    """One pass inside a square kilometre: first as near-real-time, and then reprocessed."""
    random = np.random.default_rng(rows)
    facts = {"acq_date": day, "acq_time": 2000, "satellite": "N", "frp": 5}
    versions = [
        pd.DataFrame(facts | {"latitude": 43 + north, "longitude": -116.5 + east, "version": version})
        for version, (north, east) in zip(("2.0NRT", "2"), random.uniform(0, 0.009, (2, 2, rows // 2)), strict=True)
    ]
    pd.concat(versions).to_csv(path, index=False)
    return path


def measure(name, program, data):
    with real_data.scratch_server(migrated=False) as server:
        os.environ["FIRESIFT_HOME"] = str(server.home)

        def command(*arguments):
            return timed([[program, *arguments]], server)[0]

        whole = command(
            "run", data / "west", data / "regions", data / "rasters", "--force", "-o", server.home / "report.html"
        )
        print(f"{name}: run {whole:.0f} s", flush=True)
        few, many = (
            command("load", crowded(server.home / "pass.csv", rows, day)) + command("score")
            for rows, day in ((2000, "2025-02-01"), (20_000, "2025-04-01"))
        )
        print(f"{name}: 2,000 pixels in a square kilometre {few:.1f} s, and 20,000 {many:.1f} s", flush=True)
        if program == FIRESIFT:
            jobs = [["train", "--until", "2022-12-31", "--seed"], STUDY.split()]
            alone = [command(*job, "1") for job in jobs]
            with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
                try:
                    beside = [command(*job, "2") for job in jobs]
                finally:
                    busy.kill()
            for job, one, other in zip(jobs, alone, beside, strict=True):
                print(f"{name}: {job[0]} {one:.0f} s alone, and {other:.0f} s beside a busy process", flush=True)


if __name__ == "__main__":
    for earlier in sys.argv[1:]:
        measure("Earlier", earlier, real_data.folder())
    measure("firesift", FIRESIFT, real_data.folder())
