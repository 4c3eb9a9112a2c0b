"""Where the real data is, and a scratch database to put it in."""

import os
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from firesift.pipeline.database import schema
from firesift.pipeline.database.embedded import Server


def folder():
    if not (name := os.environ.get("FIRESIFT_DATA")):
        print("Skipped: FIRESIFT_DATA does not name a folder of real data. See docs/results.md.")
        sys.exit()
    return Path(name).resolve()


@contextmanager
def scratch_server(migrated=True):
    with TemporaryDirectory() as home:
        server = Server(Path(home))
        try:
            url = server.start()
            if migrated:
                schema.ensure_current(url)
            yield server
        finally:
            server.stop()
