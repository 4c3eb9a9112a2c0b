"""Keep the queue current. Sources, scoring and posting each run by themselves, and one wakes the next."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import psycopg

from firesift.pipeline.database.connection import Connection, connect, scalar, try_session_lock
from firesift.pipeline.load.job import Loaded
from firesift.pipeline.progress import Progress, silent
from firesift.pipeline.review.alerts import Announcer
from firesift.pipeline.scoring.job import Scorer
from firesift.pipeline.sources.job import Source, watched_sources
from firesift.pipeline.sources.schedule import POLL_SECONDS, Clock, Routine
from firesift.pipeline.sources.tiles import RECENT

# With nothing new, a watch looks this often for what others have changed, and repeats the posts that failed.
IDLE_SECONDS = 60
# A new watch gives its sources up to this long before it scores, or it would announce recorded fires as unreported.
START_SECONDS = 5
# How often a single round looks for news while some source is still at work.
LOOK_SECONDS = 0.5
NO_NEWS = ("already_there", "skipped")


@dataclass
class Watch:
    ready_url: Callable[[], str]
    """Asked only in the caller's own thread."""
    webhook: str | None
    progress: Progress
    on_loaded: Callable[[Loaded], None]
    clock: Clock = field(default_factory=Clock)
    app_address: str | None = None
    """Where alerts link to."""

    def __post_init__(self) -> None:
        self.scorer = Scorer(self.progress)
        self.announcer = Announcer(self.webhook, self.app_address)
        self.fetching: dict[Source, Routine] = {}
        self.scoring = Routine(self._score_on_duty, IDLE_SECONDS, self.clock, self.progress)
        self.posting = Routine(self._post, IDLE_SECONDS, self.clock, self.progress)
        self._url, self._has_news = "", True
        self._duty: Connection | None = None

    def one_round(self) -> list[str]:
        """Every source once. Returns what failed. Each step commits whole, so the next round finishes a killed one."""
        try:
            if not self._begin():
                return []
            self._start_sources(minutes=None)
            while not self._has_fetched(self.fetching, LOOK_SECONDS):
                if self._has_news:
                    self._score_and_post_once()
            self._score_and_post_once()
            while self.scorer.has_backlog:
                self._score_and_post_once()
            failures = []
            for source, routine in self.fetching.items():
                if source.is_optional:
                    for failure in routine.failures:
                        self.progress(f"Not fetched yet: {failure}")
                else:
                    failures += routine.failures
            return failures + self.announcer.finish(self._url)
        finally:
            self._leave_duty()

    def keep_up(self, minutes: float) -> None:
        """Until it is stopped. A mistake in the set-up shows at once; after that, nothing that fails ends the watch."""
        try:
            self._begin()
            self._start_sources(minutes)
            self.posting.start()
            self.scoring.run()
        finally:
            self.stop()
            self._leave_duty()

    def routines(self) -> list[Routine]:
        return [*self.fetching.values(), self.scoring, self.posting]

    def stop(self) -> None:
        for routine in self.routines():
            routine.stop()

    def _begin(self) -> bool:
        if not (is_on_duty := self._take_duty()):
            self.progress("Another firesift watch is on duty.")
        return is_on_duty

    def _take_duty(self) -> bool:
        """One watch works at a time. Its lock goes with its connection, so another takes over if it dies."""
        self._url = self.ready_url()
        if self._duty:
            with suppress(psycopg.OperationalError):
                return scalar(self._duty, "SELECT true")
            self._leave_duty()
        connection = connect(self._url)
        if not try_session_lock(connection, "watch"):
            connection.close()
            return False
        self._duty = connection
        for routine in self.fetching.values():
            routine.wake.set()
        return True

    def _leave_duty(self) -> None:
        if self._duty:
            self._duty.close()
        self._duty = None

    def _start_sources(self, minutes: float | None) -> None:
        """Without an interval, each runs once."""
        self.fetching = {
            source: Routine(
                partial(self._fetch, source, silent if minutes else self.progress),
                POLL_SECONDS.get(source.part, 60 * (minutes or 0)),
                self.clock,
                self.progress,
            )
            for source in watched_sources(self._url)
        }
        for routine in self.fetching.values():
            routine.start(once=not minutes)
        self._has_fetched([source for source in self.fetching if not source.is_backlog], START_SECONDS)

    def _has_fetched(self, sources: Iterable[Source], within_seconds: float) -> bool:
        until = time.monotonic() + within_seconds
        return all(self.fetching[source].has_run.wait(until - time.monotonic()) for source in sources)

    def _fetch(self, source: Source, progress: Progress) -> list[str]:
        for earlier in source.follows:
            self.fetching[earlier].has_run.wait()
        on_loaded = self.on_loaded if source.is_backlog else self._note
        return source.fetch(self._url, self.clock.now(), progress, on_loaded) if self._duty else []

    def _note(self, loaded: Loaded) -> None:
        self.on_loaded(loaded)
        if any(count for name, count in loaded.counts.items() if name not in NO_NEWS):
            self._has_news = True
            self.scoring.wake.set()

    def _score_on_duty(self) -> list[str]:
        if self._take_duty():
            self._score()
        return []

    def _score(self) -> None:
        with connect(self._url) as connection:
            # Another command may have finished the backlog, and only a score finds that out.
            has_work = self._has_news or self.scorer.has_backlog
            if is_due := has_work or scalar(connection, "SELECT is_anything_pending()"):
                self._has_news = False
                self.scorer.score(self._url, live=RECENT)
                if self.scorer.has_backlog:
                    self.scoring.wake.set()
            # A verdict can lapse without a new score.
            self.announcer.raise_alerts(connection)
            self.posting.wake.set()
            if is_due:
                waiting = scalar(connection, "SELECT count(*) FROM review_queue")
                self.progress(f"{self.clock.now():%Y-%m-%d %H:%M} UTC: {waiting} clusters need review.")

    def _score_and_post_once(self) -> None:
        self._score()
        self.announcer.post_untried(self._url)

    def _post(self) -> list[str]:
        return self.announcer.post_waiting(self._url) if self._duty else []
