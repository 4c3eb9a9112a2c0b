"""Send a message through any service that Apprise knows. An address holds secrets, so none is ever repeated."""

import logging
import re
from typing import Any
from urllib.parse import urlsplit

from firesift.pipeline.errors import FiresiftError
from firesift.pipeline.sources.web import TransientError

SEND_SECONDS = 20
LOOPBACK = ("localhost", "127.0.0.1", "::1")
PUBLIC_MAP = "https://www.openstreetmap.org/?mlat={latitude:.4f}&mlon={longitude:.4f}&zoom=11"


def service_of(address: str) -> str:
    return str(_notifier(address)[0].service_name)


def send(address: str, title: str, body: str) -> None:
    notifier = _notifier(address)
    result = notifier.notify(body, title, "warning", "text", timeout=SEND_SECONDS, log_level=logging.WARNING)
    if not result:
        # The library's own words may quote the address.
        said = " ".join(entry.message for entry in result.logs())
        status = re.search(r"(?:error=|status(?: code)?[ =:]+)([45]\d\d)\b", said, re.IGNORECASE)
        failure = f"{notifier[0].service_name} " + (f"answered {status[1]}" if status else "did not take it")
        if status and status[1].startswith("4") and status[1] != "429":
            raise FiresiftError(f"{failure}. Check the address.")
        raise TransientError(failure)


def links(item: dict[str, Any], app_address: str | None) -> list[str]:
    """A phone cannot open an app on another machine's loopback, so then there is a public map of the spot too."""
    in_app = [f"{app_address}/#cluster={item['cluster_id']}"] if app_address else []
    is_reachable = app_address and urlsplit(app_address).hostname not in LOOPBACK
    return in_app if is_reachable else [*in_app, PUBLIC_MAP.format(**item)]


def _notifier(address: str) -> Any:
    import apprise

    logging.getLogger("apprise").propagate = False
    notifier = apprise.Apprise(
        asset=apprise.AppriseAsset(
            app_id="firesift", app_desc="firesift", image_url_mask="", image_url_logo="", app_url=""
        )
    )
    if not notifier.add([address]) or len(notifier) != 1:
        raise FiresiftError(
            "That is no address of a known service. Give a Slack, Teams or Discord webhook's own, or one like "
            "ntfy://TOPIC or mailtos://USER:PASSWORD@HOST. See docs/alerts.md."
        )
    return notifier
