"""The same OGC requests to firesift and to tipg, on the same views. Neither keeps these answers."""

import os
import socket
import statistics
import subprocess
import time
from contextlib import suppress

import httpx

REPEATS, PATIENCE_SECONDS = 3, 20
BOX = "bbox=-108,37.5,-107,38.5"
REQUESTS = {
    "the review queue": ("review_queue", "limit=1000"),
    "a page of all pixels": ("scored_pixels", "limit=1000"),
    "a day's pixels": ("scored_pixels", "limit=1000&datetime=2026-07-13T00:00:00Z/2026-07-14T00:00:00Z"),
    "pixels in a square degree": ("scored_pixels", f"limit=1000&{BOX}"),
    "outlines in a square degree": ("fire_outlines", f"limit=1000&{BOX}"),
}


def median_ms(client, path):
    """And how many features came."""
    seconds = []
    for _ in range(REPEATS):
        began = time.perf_counter()
        reply = client.get(path, timeout=2 * PATIENCE_SECONDS)
        seconds.append(time.perf_counter() - began)
        if not reply.is_success:
            return f"failed after {seconds[-1]:.0f} s"
    return f"{1000 * statistics.median(seconds):,.0f} ms, {reply.json()['numberReturned']} features"


def compare(app, url, python):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = {
        "DATABASE_URL": f"{url}?statement_timeout={PATIENCE_SECONDS}s",
        "TIPG_DB_SCHEMAS": '["firesift"]',
        "TIPG_DB_TABLES": str(sorted({f"firesift.{view}" for view, _ in REQUESTS.values()})).replace("'", '"'),
        "TIPG_DB_FUNCTION_SCHEMAS": '["none"]',
        "TIPG_DB_SPATIAL_EXTENT": "false",
        "TIPG_DB_DATETIME_EXTENT": "false",
        "TIPG_CATALOG_TTL": "0",
    }
    command = [python, "-m", "uvicorn", "tipg.main:app", "--port", str(port), "--log-level", "critical"]
    with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.DEVNULL) as process:
        try:
            rival = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False)
            while process.poll() is None:
                with suppress(httpx.ConnectError):
                    rival.get("/healthz")
                    break
                time.sleep(0.5)
            for what, (view, query) in REQUESTS.items():
                ours = median_ms(app.http, f"/ogc/collections/{view}/items?{query}")
                print(f"| {what} | {ours} | {median_ms(rival, f'/collections/firesift.{view}/items?{query}')} |")
        finally:
            process.terminate()
