"""List a public S3 bucket."""

from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree

from firesift.pipeline.sources.web import TransientError, Web, check_status


def names(web: Web, what: str, url: str, prefix: str, after: str, folders: bool = False) -> Iterator[str]:
    """The keys that start with the prefix and sort after another, or only the folders that they lie in."""
    query = {"list-type": "2", "prefix": prefix, "start-after": after} | ({"delimiter": "/"} if folders else {})
    while True:
        page = web.retried(what, partial(_page, web, what, url, query))
        for name in page.iterfind("{*}CommonPrefixes/{*}Prefix" if folders else "{*}Contents/{*}Key"):
            yield name.text or ""
        if not (token := page.findtext("{*}NextContinuationToken")):
            return
        query["continuation-token"] = token


def _page(web: Web, what: str, url: str, query: dict[str, str]) -> ElementTree.Element:
    check_status(what, response := web.request("GET", f"{url}/", params=query))
    try:
        page = ElementTree.fromstring(response.content)
    except ElementTree.ParseError:
        raise TransientError("the answer is not XML") from None
    if not page.tag.endswith("ListBucketResult"):
        raise TransientError("the answer is not a list of files")
    return page
