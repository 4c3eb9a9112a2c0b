"""Who is told of what, and where."""

from psycopg import sql

from firesift.pipeline.database.connection import Connection, scalar
from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.review import messages
from firesift.pipeline.review.area import DEFAULT_RADIUS_M, Area
from firesift.pipeline.sources.web import TransientError

NAME_LETTERS = 80
LISTING = """SELECT subscription_id AS id, name, service, level, coalesce(area, 'everywhere') AS area,
        count(delivered_at) AS sent, count(alert_id) FILTER (WHERE is_waiting) AS waiting,
        max(failure) FILTER (WHERE is_waiting) AS failure
    FROM subscriptions LEFT JOIN (
        SELECT *, alert_id IN (SELECT alert_id FROM undelivered_alerts) AS is_waiting FROM alerts
    ) AS a USING (subscription_id)
    WHERE removed_at IS NULL GROUP BY subscriptions.subscription_id ORDER BY 1"""
ADD = """INSERT INTO subscriptions (service, level, name, area, states, geom, seen_after, after_cluster_id)
    SELECT {}, {}, {}, {}, {}, {}, coalesce(clock(), '-infinity'), coalesce(max(cluster_id), 0) FROM cluster_ids
    RETURNING subscription_id"""
TWIN = """SELECT min(s.subscription_id)
    FROM subscriptions AS s JOIN subscription_addresses AS a USING (subscription_id), subscriptions AS new
    WHERE new.subscription_id = %s AND address = %s
        AND (s.level, s.states, s.geom::bytea) IS NOT DISTINCT FROM (new.level, new.states, new.geom::bytea)"""


def add(connection: Connection, address: str, area: Area, level: str, name: str | None) -> int:
    """The area is stored as the shape that it has now."""
    service, words = messages.service_of(address), "; ".join(area.boxes(connection)) or None
    if name is not None and not (name.isprintable() and 0 < len(name) <= NAME_LETTERS):
        raise FiresiftError(f"A name has up to {NAME_LETTERS} printable characters.")
    if area.near:
        words = f"{words} (within {(area.radius_m or DEFAULT_RADIUS_M) / 1000:.4g} km)"
    if scalar(connection, sql.SQL("SELECT ST_IsEmpty({})").format(area.shape()).as_string()):
        raise FiresiftError("Those places do not overlap, so nothing would be sent. Add a subscription for each.")
    states, shape = area.state_names(connection) or None, area.shape(without_states=True)
    with connection.transaction():
        added = scalar(connection, sql.SQL(ADD).format(service, level, name, words, states, shape).as_string())
        if twin := scalar(connection, TWIN, added, address):
            raise FiresiftError(f"Subscription {twin} sends the same alerts to that address already.")
        connection.execute("INSERT INTO subscription_addresses VALUES (%s, %s)", [added, address])
    return added


def remove(connection: Connection, subscription_id: int) -> None:
    _address(connection, subscription_id)
    with connection.transaction():
        for statement in (
            "DELETE FROM subscription_addresses WHERE subscription_id = %s",
            "UPDATE subscriptions SET removed_at = now() WHERE subscription_id = %s",
            """UPDATE alerts SET withdrawn_at = now()
                WHERE alert_id IN (SELECT alert_id FROM undelivered_alerts WHERE subscription_id = %s)""",
        ):
            connection.execute(statement, [subscription_id])


def in_force(connection: Connection) -> list[int]:
    return scalar(connection, "SELECT ARRAY(SELECT subscription_id FROM subscription_addresses ORDER BY 1)")


def test(connection: Connection, subscription_id: int, app_address: str | None) -> None:
    address = _address(connection, subscription_id)
    query = """SELECT format('This is only a test, and no fire. Alerts of level %%s will come here, for: %%s.', level,
        plain_in_chat(coalesce(area, 'everywhere'))) FROM subscriptions WHERE subscription_id = %s"""
    body = "\n".join(filter(None, [scalar(connection, query, subscription_id), app_address]))
    try:
        messages.send(address, "firesift: a test", body)
    except TransientError as error:
        raise FiresiftError(f"{error}. Check the address and the network.") from None


def _address(connection: Connection, subscription_id: int) -> str:
    query = "SELECT address FROM subscription_addresses WHERE subscription_id = %s"
    if not (address := scalar(connection, query, subscription_id)):
        raise FiresiftError(f"There is no subscription {subscription_id}. See them with: firesift alerts list")
    return address
