"""Time whole commands, and watch their memory."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import perf_counter, sleep

import psutil

FIRESIFT = Path(sys.executable).with_name("firesift")


def timed(commands, server=None, allowed=(0,)):
    """Seconds, and the peak megabytes of the commands and the server together."""
    postmaster = server and psutil.Process(int((server.data / "postmaster.pid").read_text().split()[0]))
    start, peak = perf_counter(), 0
    for command in commands:
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        sampled_at = 0
        while process.poll() is None:
            sleep(0.01)
            if perf_counter() - sampled_at > (0.1 if perf_counter() - start < 2 else 0.5):
                sampled_at = perf_counter()
                with suppress(psutil.Error):
                    family = [process, *([postmaster, *postmaster.children()] if server else [])]
                    peak = max(peak, sum(each.memory_full_info().pss for each in family))
        assert process.returncode in allowed, command
    return perf_counter() - start, peak / 2**20
