"""Simulated data lives in a database of its own, so that it can never mix with a user's."""

from firesift.pipeline.database import binaries
from firesift.pipeline.database.connection import connect, create_database, drop_database, with_database
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.home import default_home

NAME = "firesift_demo"


def demo_url(given_url: str | None, fresh: bool) -> str:
    """On the embedded server. The user's own server is touched only on platforms that have no other."""
    url = given_url if given_url and not binaries.is_supported() else Server(default_home()).start()
    with connect(url) as admin:
        if fresh:
            drop_database(admin, NAME)
        create_database(admin, NAME)
    return with_database(url, NAME)
