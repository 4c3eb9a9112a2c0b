"""Can the queue be relied on right now?"""

from firesift.pipeline.database.connection import connect, scalar


def check_health(url: str) -> tuple[list[str], list[str]]:
    """A line per satellite, and each problem with its remedy."""
    lines, problems = [], []
    with connect(url) as connection:
        satellites = connection.execute(
            "SELECT satellite, health, newest_detection_at, failure, gap_from, gap_days FROM freshness ORDER BY 1"
        ).fetchall()
        for satellite, health, newest, failure, gap_from, gap_days in satellites:
            facts = [
                f"newest detection {newest:%Y-%m-%d %H:%M} UTC" if newest else "no detections",
                *([f"longest gap {gap_days} days from {gap_from}"] if gap_days else []),
                *([failure] if failure else []),
            ]
            lines.append(f"{satellite}: {health} ({'; '.join(facts)})")
        if not any(health in ("ok", "quiet") for _, health, *_ in satellites):
            problems.append("No satellite is delivering. Check the network, and that firesift watch is running.")
        if not scalar(connection, "SELECT model_id FROM active_model"):
            problems.append("There is no model. Run firesift train.")
        elif waiting := scalar(connection, "SELECT count(*) FROM unscored_detections"):
            problems.append(f"{waiting:,} detections wait for a score. Run firesift score.")
    return lines, problems
