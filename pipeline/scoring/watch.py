"""Keep the queue current: fetch, score, announce."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NoReturn

import psycopg

from firesift.pipeline.database.connection import connect, scalar, try_session_lock
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.load.job import Loaded
from firesift.pipeline.progress import Progress
from firesift.pipeline.review.alerts import announce
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.sources.job import fetch


@dataclass
class Watch:
    ready_url: Callable[[], str]
    webhook: str | None
    progress: Progress
    on_loaded: Callable[[Loaded], None]

    def __post_init__(self) -> None:
        self.scorer = Scorer(self.progress)

    def one_round(self) -> list[str]:
        """Returns what failed. Every step commits whole, so a round that is killed is finished by the next."""
        url = self.ready_url()
        with connect(url) as connection:
            if not scalar(connection, "SELECT model_id FROM active_model"):
                raise FiresiftError("There is no model to watch with. Run firesift run --year YEAR first.")
            if not try_session_lock(connection, "watch"):
                self.progress("Another firesift watch is doing this round.")
                return []
            failures = fetch(
                url, only=["current", "feeds", "rasters"], progress=self.progress, on_loaded=self.on_loaded
            )
            self.scorer.score(url)
            failures += announce(connection, self.webhook) if self.webhook else []
            waiting = scalar(connection, "SELECT count(*) FROM review_queue")
        self.progress(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC: {waiting} clusters need review.")
        return failures

    def keep_up(self, minutes: float) -> NoReturn:
        """The first round must work, so that a mistake shows at once. After that, no outage ends the watch."""
        failures = self.one_round()
        while True:
            for failure in failures:
                self.progress(f"Failed, and will be tried again: {failure}")
            time.sleep(minutes * 60)
            try:
                failures = self.one_round()
            except (FiresiftError, psycopg.Error, OSError) as error:
                failures = [" ".join(str(error).split())]
