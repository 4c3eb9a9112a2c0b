"""Each live source in a thread of its own, so that none waits for another."""

from collections.abc import Callable
from datetime import UTC, datetime
from threading import Event, Thread

from firesift.pipeline.progress import Progress
from firesift.pipeline.sources.context import in_words

# The other parts change slowly, and follow `watch --every`.
POLL_SECONDS = {"scans": 20, "real-time": 120}


class Clock:
    """The time of day, and waiting. A replay brings its own."""

    def now(self) -> datetime:
        return datetime.now(UTC)

    def wait(self, wake: Event, seconds: float) -> None:
        wake.wait(seconds)


class Routine:
    """Work that is done again and again, so many seconds from one start to the next, or sooner if it is woken."""

    def __init__(self, work: Callable[[], list[str]], seconds: float, clock: Clock, progress: Progress) -> None:
        self.work, self.seconds, self.clock, self.progress = work, seconds, clock, progress
        self.wake, self.has_run = Event(), Event()
        self.failures: list[str] = []
        self._is_stopped = False

    def run_once(self) -> None:
        """No error ends a routine."""
        try:
            self.failures = self.work()
        except Exception as error:
            self.failures = [in_words(error)]
        self.has_run.set()

    def run(self) -> None:
        while not self._is_stopped:
            start, earlier = self.clock.now(), self.failures
            self.run_once()
            for failure in self.failures:
                if failure not in earlier:
                    self.progress(f"Failed, and will be tried again: {failure}")
            # A clock that is set back must not lengthen the wait.
            spent = max((self.clock.now() - start).total_seconds(), 0)
            self.clock.wait(self.wake, max(self.seconds - spent, 0))
            self.wake.clear()

    def start(self, once: bool = False) -> None:
        Thread(target=self.run_once if once else self.run, daemon=True).start()

    def stop(self) -> None:
        self._is_stopped = True
        self.wake.set()
