"""The database to work in, running and migrated."""

from firesift.pipeline.database import demo, embedded, schema
from firesift.pipeline.home import default_home


def ready(given_url: str | None, is_demo: bool = False, fresh_demo: bool = False) -> str:
    """Without a URL, the embedded one."""
    if is_demo or fresh_demo:
        url = demo.demo_url(given_url, fresh=fresh_demo)
    else:
        url = given_url or embedded.Server(default_home()).start()
    schema.ensure_current(url)
    return url
