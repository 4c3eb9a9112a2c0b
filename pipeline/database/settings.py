"""The settings table, as the models take it."""

from firesift.models.detection.triage import Cutoffs
from firesift.pipeline.database.connection import Connection


def read_cutoffs(connection: Connection) -> Cutoffs:
    ((review, high),) = connection.execute("SELECT setting('review_probability'), setting('high_probability')")
    return Cutoffs(review, high)
