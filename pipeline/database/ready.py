"""The database to work in, running and migrated."""

import gc
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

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


if __name__ == "__main__":
    # For a command that has other things to do meanwhile. The migrations' libraries load while the server is made.
    gc.disable()
    with suppress(Exception, KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
        starting = pool.submit(embedded.Server(default_home()).start)
        for name in ("alembic.command", "geoalchemy2"):
            import_module(name)
        schema.ensure_current(starting.result())
    os._exit(0)
