"""An answer that is made and compressed once, for all who ask."""

import gzip
from dataclasses import dataclass, field

from fastapi import Request, Response


@dataclass(frozen=True)
class Answer:
    packed: bytes
    media_type: str
    headers: dict[str, str] = field(default_factory=dict)

    def to(self, request: Request) -> Response:
        headers = self.headers | {"vary": "Accept-Encoding"}
        if "gzip" in request.headers.get("accept-encoding", ""):
            return Response(self.packed, 200, headers | {"content-encoding": "gzip"}, self.media_type)
        return Response(gzip.decompress(self.packed), 200, headers, self.media_type)


def answer(content: str | bytes, media_type: str = "application/json", **headers: str) -> Answer:
    return Answer(gzip.compress(content.encode() if isinstance(content, str) else content, 3), media_type, headers)
