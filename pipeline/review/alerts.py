"""Send each escalation to the webhook and to the subscriptions: at least once, and each on its own."""

from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from psycopg.rows import class_row

from firesift.pipeline.database.connection import Connection, connect, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review import messages
from firesift.pipeline.sources.web import TransientError, Web, check_status

POST_SECONDS = 15
FINISH_SECONDS = 60
POSTS_AT_ONCE = 16
# A post has this long to itself before the next begins, so that a quick webhook gets them in order.
HEAD_START_SECONDS = 0.5
WAITING = """SELECT alert_id, cluster_id, number, event, item, alert_text(event, item) AS text,
        alert_headline(event) AS headline, subscription_id, address
    FROM undelivered_alerts LEFT JOIN subscription_addresses USING (subscription_id)
    WHERE {} AND (address IS NOT NULL OR subscription_id IS NULL AND %s) ORDER BY failure IS NOT NULL, alert_id"""


@dataclass(frozen=True)
class Alert:
    alert_id: int
    cluster_id: int
    number: int
    event: str
    item: dict[str, Any]
    text: str
    headline: str
    subscription_id: int | None
    address: str | None = field(repr=False)


class Announcer:
    """It knows which posts are under way, so that a slow one is neither repeated nor waited for."""

    def __init__(self, webhook: str | None, app_address: str | None) -> None:
        self.webhook, self.app_address = webhook, app_address
        # A subscription's messages go one by one, as chat services ask, and wait for no other's.
        self._pools: dict[int | None, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._pools[None] = ThreadPoolExecutor(POSTS_AT_ONCE)
        self._posting: dict[int, Future[bool]] = {}

    def raise_alerts(self, connection: Connection) -> None:
        if self.webhook or scalar(connection, "SELECT EXISTS (SELECT FROM subscription_addresses)"):
            connection.execute("SELECT raise_alerts(to_webhook => %s)", [bool(self.webhook)])

    def post_waiting(self, url: str) -> list[str]:
        """One try for each, new ones first. Returns why earlier tries failed."""
        self._posting = {alert_id: post for alert_id, post in self._posting.items() if not post.done()}
        self.post_untried(url)
        return self._failures(url)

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
        return self._failures(url)

    def _start(self, url: str, condition: str, alert_ids: list[int]) -> None:
        with connect(url) as connection:
            cursor = connection.cursor(row_factory=class_row(Alert))
            waiting = cursor.execute(WAITING.format(condition), [alert_ids, bool(self.webhook)]).fetchall()
        for alert in sorted(waiting, key=lambda alert: alert.address is None):
            self._posting[alert.alert_id] = self._pools[alert.subscription_id].submit(self._post, url, alert)
            if not alert.address:
                wait([self._posting[alert.alert_id]], HEAD_START_SECONDS)

    def _post(self, url: str, alert: Alert) -> bool:
        """Returns whether another try at once could help."""
        failure, is_transient = None, False
        with connect(url) as connection:
            # It may have been dealt with while it waited its turn.
            if not scalar(connection, "SELECT true FROM undelivered_alerts WHERE alert_id = %s", alert.alert_id):
                return False
        recipient = f"Subscription {alert.subscription_id}" if alert.address else "The webhook"
        try:
            self._deliver(alert)
        except TransientError as error:
            failure, is_transient = f"{recipient}: no good answer ({error}).", True
        except FiresiftError as error:
            failure = f"{recipient}: {error}" if alert.address else str(error)
        with connect(url) as connection:
            connection.execute(
                """UPDATE alerts SET failure = %(why)s, delivered_at = CASE WHEN %(why)s::text IS NULL THEN now() END
                WHERE alert_id = %(id)s""",
                {"why": failure, "id": alert.alert_id},
            )
        return is_transient

    def _deliver(self, alert: Alert) -> None:
        if alert.address:
            body = "\n".join([alert.text, *messages.links(alert.item, self.app_address)])
            messages.send(alert.address, f"firesift: {alert.headline}", body)
        elif self.webhook:
            # A receiver can tell a repeat by its id.
            key = f"firesift-{alert.cluster_id}" + f"-{alert.number}" * (alert.number > 1)
            message = {"id": key, "text": alert.text, "cluster": alert.item, "event": alert.event}
            reply = Web(POST_SECONDS).request("POST", self.webhook, json=message, headers={"Idempotency-Key": key})
            check_status("The webhook", reply)

    def _failures(self, url: str) -> list[str]:
        query = """SELECT DISTINCT failure FROM undelivered_alerts
            WHERE failure IS NOT NULL AND (subscription_id IS NOT NULL OR %s)"""
        with connect(url) as connection:
            return [failure for (failure,) in connection.execute(query, [bool(self.webhook)])]
