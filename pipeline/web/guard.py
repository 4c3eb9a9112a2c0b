"""What every request must pass, and what every answer carries."""

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# The one outside source, and only for a user who turns it on.
IMAGERY = "https://basemap.nationalmap.gov"
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
    f"connect-src 'self' {IMAGERY}; worker-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "content-security-policy": POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
}
LONGEST_QUERY = 4096


class Guard:
    """A foreign Host is another site's name pointed here, and a foreign Origin is another site's page."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], public_origin: str | None) -> None:
        self.app, self.hosts, self.public_origin = app, hosts, public_origin

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = scope["type"] == "http" and self._refusal(scope)
        await (refusal or self.app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if _name_of(host) not in self.hosts:
            return JSONResponse({"detail": "The app is not served under that name. Give it with --public-url."}, 400)
        if (origin := headers.get("origin")) and origin not in (f"{scope['scheme']}://{host}", self.public_origin):
            return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
        if len(scope["query_string"]) > LONGEST_QUERY:
            return JSONResponse({"detail": f"A query has up to {LONGEST_QUERY} characters."}, 414)
        return None


def _name_of(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None
