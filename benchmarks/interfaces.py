"""Time what people ask of a scored database: each quick command, Python function, HTTP route and public view.

interfaces.py [commands] [python] [http] [views]

It reads the database that the commands would, and adds one note to it. scale.py runs it at each size.
"""

import sys
import uuid
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import psycopg
from measure import FIRESIFT, timed

import firesift
from firesift.pipeline.database.connection import connect, scalar
from firesift.pipeline.database.ready import ready
from firesift.pipeline.home import named_url

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from app import serving

DAY, MONTH = "2024-09-09", ("2024-09-01", "2024-09-30")
COMMANDS = [
    "queue",
    "queue --all --format csv",
    "queue -o {out}.html",
    "queue -o {out}.geojson",
    "show {cluster}",
    "review {cluster} note --note Timed",
    "severity dispatch --large 3 --small 9",
    "severity costs",
    "classify {pass} -o {out}.csv",
    "export queue -o {out}.kml",
    "export series {cluster} -o {out}.csv",
    "export pixels --since {first} --until {last} -o {out}.parquet",
    "export outlines --latest --since {first} --until {last} -o {out}.gpkg",
    "export fronts --since {day} --until {day} -o {out}.geojson",
    "model list",
    "model show",
    "model export -o {out}.zip",
    "alerts list",
    "users list",
    "db check",
    "db describe",
    "report -o {out}.html",
]
ROUTES = [
    "api/queue",
    "api/queue?as_of=2100-01-01T00:00:00Z",
    "api/clusters/{cluster}",
    "api/pulse",
    "api/search?q=cree",
    "api/log?since=2024-01-01T00:00:00Z",
    "api/dispatch?large=3&small=9",
    *(f"api/quality/{name}" for name in ("card", "workload", "ranks", "months")),
    "ogc/collections/review_queue/items",
    *(
        f"ogc/collections/{name}/items?{only}"
        for name in ("scored_pixels", "fire_outlines")
        for only in ("", "bbox=-116,43,-115,44", "datetime={day}T00:00:00Z/..")
    ),
    *(f"tiles/{name}/{tile}.mvt" for name in ("heat", "records", "places") for tile in ("3/1/3", "7/22/46")),
]
VIEWS = """SELECT relname, array_agg(attname::text ORDER BY attnum)
    FROM pg_class AS c JOIN pg_attribute ON attrelid = c.oid
    WHERE relnamespace = 'firesift'::regnamespace AND obj_description(c.oid, 'pg_class') NOT LIKE 'Internal%'
        AND attnum > 0 AND (relkind = 'v' OR relname = 'detections')
    GROUP BY 1 ORDER BY 1"""
TOTALS = ["daily_counts", "label_map", "monthly_quality"]


def show(name, seconds):
    print(f"| `{name}` | {seconds:.3f} |", flush=True)


def time_call(name, call):
    start = perf_counter()
    call()
    show(name, perf_counter() - start)


def a_new_pass(db):
    """Up to 2,000 real detections, as if seen again just after the newest."""
    rows = db.sql(
        """SELECT latitude, longitude, 'N' AS satellite, frp, to_char(seen, 'YYYY-MM-DD') AS acq_date,
            to_char(seen, 'HH24MI') AS acq_time
        FROM detections, (SELECT clock() + interval '1 hour' AS seen) AS next
        WHERE acquired_at >= %s ORDER BY acquired_at LIMIT 2000""",
        DAY,
    )
    return rows.drop_duplicates(["latitude", "longitude"])


def time_commands(db, names):
    with TemporaryDirectory() as folder:
        a_new_pass(db).to_csv(path := f"{folder}/pass.csv", index=False)
        for command in COMMANDS:
            words = command.format(**names, **{"pass": path}, out=f"{folder}/{uuid.uuid4().hex}").split()
            show(command, timed([[FIRESIFT, *words]], allowed=(0, 1) if command == "db check" else (0,))[0])


def time_python(db):
    rows, month = a_new_pass(db), dict(zip(("since", "until"), MONTH, strict=True))
    time_call("connect()", firesift.connect)
    time_call("classify(pass)", lambda: db.classify(rows))
    for name in ("score", "queue", "costs"):
        time_call(f"{name}()", getattr(db, name))
    for name in ("pixels", "outlines", "labels", "features"):
        time_call(f"{name}(month)", lambda name=name: getattr(db, name)(**month))


def time_http(url, names):
    """Each is its first request."""
    with serving(url) as app:
        for route in ROUTES:
            time_call(route, lambda route=route: app.http.get(route.format(**names), timeout=90).raise_for_status())


def time_views(url):
    """Seconds to read every column of: all rows, one detection or its cluster, and a window of a fifth of a degree."""
    with connect(url) as connection:
        one = f"SELECT detection_id FROM detections WHERE acquired_at >= '{DAY}' ORDER BY acquired_at LIMIT 1"
        keys = {"detection_id": scalar(connection, one)}
        keys["cluster_id"] = scalar(connection, f"SELECT cluster_id FROM cluster_members WHERE detection_id = ({one})")
        keys["cluster_day_id"] = scalar(
            connection, f"SELECT cluster_day_id FROM detection_forecasts WHERE detection_id = ({one})"
        )
        window = scalar(
            connection, f"SELECT ST_AsEWKT(ST_Expand(geom, 0.1)) FROM detections WHERE detection_id = ({one})"
        )
        views = connection.execute(VIEWS).fetchall()
    # As a BI tool would connect: without firesift's session settings.
    with psycopg.connect(url, autocommit=True, options="-c statement_timeout=20s") as connection:
        for view, columns in views:
            key = next((name for name in sorted(keys) if name in columns[:2] and view not in TOTALS), None)
            inside = f"geom && '{window}'::geometry"
            by_id = f"detection_id IN (SELECT detection_id FROM firesift.detections WHERE {inside})"
            conditions = [
                "true",
                key and f"{key} = {keys[key]}",
                inside if "geom" in columns else key == "detection_id" and by_id,
            ]
            seconds = []
            for condition in conditions:
                start = perf_counter()
                try:
                    condition and connection.execute(
                        f"SELECT sum(pg_column_size(v)) FROM firesift.{view} AS v WHERE {condition}"
                    )
                    seconds.append(f"{perf_counter() - start:.3f}" if condition else "")
                except psycopg.errors.QueryCanceled:
                    seconds.append("over 20")
            print(f"| `{view}` | {' | '.join(seconds)} |", flush=True)


def main(parts=("commands", "python", "http", "views")):
    db, url = firesift.connect(), ready(named_url(), False)
    largest = db.sql("SELECT cluster_id FROM active_clusters ORDER BY pixels DESC LIMIT 1").cluster_id[0]
    names = {"cluster": largest, "day": DAY, "first": MONTH[0], "last": MONTH[1]}
    timings = {
        "commands": lambda: time_commands(db, names),
        "python": lambda: time_python(db),
        "http": lambda: time_http(url, names),
        "views": lambda: time_views(url),
    }
    for part in parts:
        timings[part]()


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else main()
