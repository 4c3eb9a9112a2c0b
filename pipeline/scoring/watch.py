"""Keep the queue current: fetch, score, announce."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import NoReturn

import psycopg

from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.progress import Progress
from firesift.pipeline.scoring.job import score
from firesift.pipeline.sources import job
from firesift.pipeline.sources.web import Web


def one_round(url: str, webhook: str | None, progress: Progress) -> list[str]:
    """Returns what failed. Every step commits whole, so a round that is killed is finished by the next."""
    with connect(url) as connection:
        if not scalar(connection, "SELECT model_id FROM active_model"):
            raise FiresiftError("There is no model to watch with. Run firesift run --year YEAR first.")
        if not scalar(connection, "SELECT pg_try_advisory_lock(hashtext('firesift.watch'))"):
            progress("Another firesift watch is doing this round.")
            return []
        failures = job.fetch(url, only=["current", "feeds", "rasters"], progress=progress)
        score(url, progress)
        failures += _announce(connection, webhook) if webhook else []
        waiting = scalar(connection, "SELECT count(*) FROM review_queue")
    progress(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {waiting} clusters need review.")
    return failures


def keep_watch(ready_url: Callable[[], str], minutes: float, webhook: str | None, progress: Progress) -> NoReturn:
    """The first round must work, so that a mistake shows at once. After that, no outage ends the watch."""
    failures = one_round(ready_url(), webhook, progress)
    while True:
        for failure in failures:
            progress(f"Failed, and will be tried again: {failure}")
        time.sleep(minutes * 60)
        try:
            failures = one_round(ready_url(), webhook, progress)
        except (FiresiftError, psycopg.Error, OSError) as error:
            failures = [" ".join(str(error).split())]


def _announce(connection: Connection, webhook: str) -> list[str]:
    """At least once each. A receiver can tell a repeat by its id."""
    connection.execute("SELECT queue_alerts()")
    waiting = "SELECT cluster_id, item FROM alerts WHERE delivered_at IS NULL ORDER BY (item ->> 'priority')::real DESC"
    with Web() as web:
        for cluster_id, item in connection.execute(waiting).fetchall():
            text = (
                f"Possible wildfire at {item['latitude']:.3f}, {item['longitude']:.3f} (firesift cluster {cluster_id})"
            )
            alert_id = f"firesift-{cluster_id}"
            try:
                web.post("The webhook", webhook, {"id": alert_id, "text": text, "cluster": item}, alert_id)
            except FiresiftError as error:
                return [str(error)]
            connection.execute("UPDATE alerts SET delivered_at = now() WHERE cluster_id = %s", [cluster_id])
    return []
