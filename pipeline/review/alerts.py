"""Post each escalation to the webhook: at least once, and each on its own."""

from contextlib import suppress
from typing import Any

import httpx

from firesift.pipeline.database.connection import Connection
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.sources.web import TransientError, Web, cause_of, retried

OPENINGS = {
    "returned": "Dismissed heat has grown like a wildfire",
    "escaped": "A prescribed burn has outgrown its plan",
    "rekindled": "A recorded fire may have rekindled",
    "running": "A recorded fire is running",
    "grown": "A possible wildfire has grown",
}


def announce(connection: Connection, webhook: str) -> list[str]:
    """Returns what failed. Every alert is tried before any is tried again, so that none holds up another."""
    connection.execute("SELECT raise_alerts()")
    query = "SELECT alert_id, cluster_id, number, event, item FROM undelivered_alerts ORDER BY alert_id"
    waiting = {alert_id: _message(*facts) for alert_id, *facts in connection.execute(query)}

    def post_each() -> None:
        for alert_id, message in list(waiting.items()):
            failure = None
            try:
                web.post("The webhook", webhook, message, message["id"])
                del waiting[alert_id]
            except (TransientError, httpx.RequestError, httpx.InvalidURL) as error:
                failure = f"The webhook: no good answer ({cause_of(error)})."
            except FiresiftError as error:
                failure = str(error)
                del waiting[alert_id]
            connection.execute(
                """UPDATE alerts SET failure = %(why)s, delivered_at = CASE WHEN %(why)s::text IS NULL THEN now() END
                WHERE alert_id = %(id)s""",
                {"why": failure, "id": alert_id},
            )
        if waiting:
            raise TransientError

    with Web() as web, suppress(FiresiftError):
        retried("The webhook", post_each)
    return [failure for (failure,) in connection.execute("SELECT DISTINCT failure FROM undelivered_alerts")]


def _message(cluster_id: int, number: int, event: str, item: dict[str, Any]) -> dict[str, Any]:
    """A receiver can tell a repeat by its id."""
    place = f"at {item['latitude']:.3f}, {item['longitude']:.3f} (firesift cluster {cluster_id})"
    return {
        "id": f"firesift-{cluster_id}" if number == 1 else f"firesift-{cluster_id}-{number}",
        "text": f"{OPENINGS.get(event, 'Possible wildfire')} {place}",
        "cluster": item,
        "event": event,
    }
