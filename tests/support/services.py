"""A local stand-in for FIRMS, NIFC, NOAA and the file archives. It plays their contracts, and any fault it is told to.

It runs as a process of its own, because GDAL holds the interpreter's lock while it waits for a reply. So what it
serves, its faults and its log are all files in one folder.
"""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Lock
from urllib.parse import parse_qsl, urlsplit

KEY = "0123456789secretkey"
LONGEST_PAGE = 7
LONGEST_LISTING = 40
TURN = Lock()


class Services:
    def __init__(self, folder, url=None):
        self.folder, self.url = folder, url

    def settings(self):
        """The environment that sends every fetch here."""
        paths = {"STATES": "/states.zip", "ECOREGIONS": "/ecoregions.zip", "GOES": "/{bucket}", "GFS": "/gfs"}
        paths |= {"COUNTIES": "/counties.zip", "TOWNS": "/towns.zip", "PEOPLE": "/people.txt", "ROADS": "/roads.zip"}
        paths |= dict.fromkeys(["FIRMS", "NIFC", "NWS", "LAND_COVER", "ELEVATION"], "")
        return {f"FIRESIFT_{service}_URL": self.url + path for service, path in paths.items()}

    def put(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f".{file.name}.new"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(file)

    def layer(self, name, features):
        self.put(f"{name}.json", json.dumps(features))

    def read(self, name):
        file = self.folder / name
        return json.loads(file.read_text()) if file.exists() else []

    def fault(self, pattern, times=1, **fault):
        """Requests that match get a status, headers and body, are cut off after some bytes, or trickle for ever."""
        self.put("faults", json.dumps(self.read("faults") + [fault | {"pattern": pattern}] * times))

    def requests(self, pattern=""):
        log = self.folder / "log"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [request for request in map(json.loads, lines) if re.search(pattern, request["path"])]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def note(self):
        """Logs the request, and returns the fault that it is due."""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = {"path": self.path, "headers": dict(self.headers), "body": body, "time": time.time()}
        with TURN, (services.folder / "log").open("a") as log:
            print(json.dumps(request), file=log)
            faults = services.read("faults")
            fault = next((fault for fault in faults if re.search(fault["pattern"], self.path)), {})
            if fault:
                faults.remove(fault)
                services.put("faults", json.dumps(faults))
        return fault

    def trickle(self, part):
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + {"head": b"X-Slow: ", "body": b"\r\n"}[part])
        with suppress(OSError):
            while True:
                self.wfile.write(b".")
                time.sleep(0.1)

    def do_GET(self):
        fault = self.note()
        if "trickle" in fault:
            self.trickle(fault["trickle"])
            return
        status, content = (fault.get("status", 200), fault["body"].encode()) if "body" in fault else self.answer()
        headers = fault.get("headers", {})
        if status == 200 and (wanted := re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
            first, total = int(wanted[1]), len(content)
            status, content = 206, content[first : int(wanted[2] or total) + 1]
            headers["Content-Range"] = f"bytes {first}-{first + len(content) - 1}/{total}"
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: fault.get("cut")])

    do_HEAD = do_POST = do_GET

    def answer(self):
        _, _, path, query, _ = urlsplit(self.path)
        parts, query = path.strip("/").split("/"), dict(parse_qsl(query))
        if self.command == "POST":
            return 200, b""
        if parts[-1] == "query":
            return 200, json.dumps(arcgis(services.read(f"{parts[0]}.json"), query)).encode()
        if parts == ["alerts", "active"]:
            return 200, json.dumps({"type": "FeatureCollection", "features": services.read("alerts.json")}).encode()
        if query.get("list-type") == "2":
            return 200, bucket_listing(services.folder / parts[0], query).encode()
        if parts[0] == "api":
            return firms_api(*parts[3:]) if parts[3] == KEY else (400, b"Invalid MAP_KEY.")
        file = services.folder / path.lstrip("/")
        return (200, file.read_bytes()) if file.is_file() else (404, b"Not found")


def bucket_listing(bucket, query):
    after = query.get("continuation-token") or query.get("start-after", "")
    if query.get("delimiter"):
        entry = "<CommonPrefixes><Prefix>{}</Prefix></CommonPrefixes>"
        keys = sorted(f"{folder.name}/" for folder in bucket.glob("*"))
    else:
        entry = "<Contents><Key>{}</Key></Contents>"
        hours = [hour for hour in bucket.glob("*/*/*/*") if f"{hour.relative_to(bucket)}/~" > after]
        keys = sorted(str(file.relative_to(bucket)) for hour in hours for file in hour.iterdir())
    keys = [key for key in keys if key.startswith(query["prefix"]) and key > after]
    parts = [entry.format(key) for key in keys[:LONGEST_LISTING]]
    if len(keys) > LONGEST_LISTING:
        parts.append(f"<NextContinuationToken>{keys[LONGEST_LISTING - 1]}</NextContinuationToken>")
    return f'<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{"".join(parts)}</ListBucketResult>'


def arcgis(features, query):
    if among := re.match(r"(\w+) IN \(", query["where"]):
        wanted = [text.replace("''", "'") for text in re.findall(r"'((?:[^']|'')*)'", query["where"])]
        wanted += [None] * query["where"].endswith("IS NULL")
        features = [feature for feature in features if feature["properties"].get(among[1]) in wanted]
    elif year := re.search(r"\d{4}", query["where"]):
        features = [feature for feature in features if f'"{year[0]}-' in json.dumps(feature["properties"])]
    if query.get("returnCountOnly"):
        return {"count": len(features)}
    if query["outSR"] != "4326" or not query["orderByFields"]:
        return {"error": {"code": 400, "message": "Unable to complete operation."}}
    first = int(query["resultOffset"])
    page = features[first : first + min(int(query["resultRecordCount"]), services.read("page") or LONGEST_PAGE)]
    if query.get("returnGeometry") == "false":
        fields = query["outFields"].split(",")
        page = [{"properties": {name: feature["properties"].get(name) for name in fields}} for feature in page]
    return {"type": "FeatureCollection", "features": page, "properties": {"exceededTransferLimit": True}}


def firms_api(_key, source, _box=None, days=None, first=None):
    if source == "ALL":
        return 200, (services.folder / "availability.csv").read_bytes()
    if not 1 <= int(days) <= 5:
        return 400, b"Invalid day range. Expects [1..5]."
    file = services.folder / f"{source}.csv"
    header, *rows = file.read_text().splitlines() if file.exists() else [""]
    rows = [
        row for row in rows if 0 <= (date.fromisoformat(row.split(",")[2]) - date.fromisoformat(first)).days < int(days)
    ]
    return 200, "\n".join([header, *rows]).encode() if rows else b""


@contextmanager
def running(folder):
    with subprocess.Popen([sys.executable, __file__, folder], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Services(folder, f"http://127.0.0.1:{process.stdout.readline().strip()}")
        finally:
            process.kill()


if __name__ == "__main__":
    services = Services(Path(sys.argv[1]))
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
