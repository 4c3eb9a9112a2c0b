"""Settle the tiers that the alarm budget decides, for as long after each new score as it can matter."""

from firesift.models.detection import budget
from firesift.pipeline.database.connection import Connection
from firesift.pipeline.database.frames import id_array, read_frame
from firesift.pipeline.database.settings import read_cutoffs


def ration_reviews(connection: Connection, alarm_budget: float | None) -> None:
    """Part of score's transaction, while the pixels that it scored still count as pending."""
    if alarm_budget is None:
        return
    likely = read_cutoffs(connection).review
    for since, until in connection.execute("SELECT * FROM periods_to_ration()").fetchall():
        rows = read_frame(connection, "SELECT * FROM put_forward(%s, %s)", since, until)
        is_wrong = (rows.acquired_at >= since) & (rows.is_listed != budget.is_affordable(rows, alarm_budget, likely))
        connection.execute("SELECT swap_tiers(%s::bigint[])", [id_array(rows.detection_id[is_wrong])])
