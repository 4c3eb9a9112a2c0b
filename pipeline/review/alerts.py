"""Post each escalation to the webhook: at least once, and each on its own."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from firesift.pipeline.database.connection import connect
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.sources.web import TransientError, Web, check_status

POST_SECONDS = 15
FINISH_SECONDS = 60
POSTS_AT_ONCE = 16
# A post has this long to itself before the next begins, so that a quick webhook gets them in order.
HEAD_START_SECONDS = 0.5


class Announcer:
    """It knows which posts are under way, so that a slow one is neither repeated nor waited for."""

    def __init__(self, webhook: str) -> None:
        self.webhook = webhook
        self._pool = ThreadPoolExecutor(POSTS_AT_ONCE)
        self._posting: dict[int, Future[bool]] = {}

    def post_waiting(self, url: str) -> list[str]:
        """One try for each, new ones first. Returns why earlier tries failed."""
        self._posting = {alert_id: post for alert_id, post in self._posting.items() if not post.done()}
        self.post_untried(url)
        return _failures(url)

    def post_untried(self, url: str) -> None:
        self._start(url, "alert_id <> ALL (%s::bigint[])", list(self._posting))

    def finish(self, url: str) -> list[str]:
        """Wait for the posts, and repeat those that may yet be taken. Returns what failed."""
        again: list[int] = []

        def settle() -> None:
            nonlocal again
            self._start(url, "alert_id = ANY (%s::bigint[])", again)
            again = [alert_id for alert_id, post in self._posting.items() if post.result()]
            self._posting.clear()
            if again:
                raise TransientError

        with suppress(FiresiftError):
            Web(FINISH_SECONDS).retried("The webhook", settle)
        return _failures(url)

    def _start(self, url: str, condition: str, alert_ids: list[int]) -> None:
        query = f"""SELECT alert_id, cluster_id, number, event, item, alert_text(event, item)
            FROM undelivered_alerts WHERE {condition} ORDER BY failure IS NOT NULL, alert_id"""
        with connect(url) as connection:
            waiting = connection.execute(query, [alert_ids]).fetchall()
        for alert_id, *facts in waiting:
            self._posting[alert_id] = self._pool.submit(self._post, url, alert_id, _message(*facts))
            wait([self._posting[alert_id]], HEAD_START_SECONDS)

    def _post(self, url: str, alert_id: int, message: dict[str, Any]) -> bool:
        """Returns whether another try at once could help."""
        failure, is_transient = None, False
        try:
            headers = {"Idempotency-Key": message["id"]}
            check_status("The webhook", Web(POST_SECONDS).request("POST", self.webhook, json=message, headers=headers))
        except TransientError as error:
            failure, is_transient = f"The webhook: no good answer ({error}).", True
        except FiresiftError as error:
            failure = str(error)
        with connect(url) as connection:
            connection.execute(
                """UPDATE alerts SET failure = %(why)s, delivered_at = CASE WHEN %(why)s::text IS NULL THEN now() END
                WHERE alert_id = %(id)s""",
                {"why": failure, "id": alert_id},
            )
        return is_transient


def _failures(url: str) -> list[str]:
    with connect(url) as connection:
        query = "SELECT DISTINCT failure FROM undelivered_alerts WHERE failure IS NOT NULL"
        return [failure for (failure,) in connection.execute(query)]


def _message(cluster_id: int, number: int, event: str, item: dict[str, Any], text: str) -> dict[str, Any]:
    """A receiver can tell a repeat by its id."""
    return {
        "id": f"firesift-{cluster_id}" if number == 1 else f"firesift-{cluster_id}-{number}",
        "text": text,
        "cluster": item,
        "event": event,
    }
