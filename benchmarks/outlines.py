"""How well do outlines match the agencies' perimeters, and what do they add to a score?

    FIRESIFT_DATA=... python benchmarks/outlines.py 2022 2023 [--picture outlines.png]

It loads, trains and scores the West in a scratch database, unless FIRESIFT_DATABASE_URL names one where that is done.
"""

import argparse
import os
from contextlib import contextmanager
from datetime import timedelta
from time import perf_counter

import geopandas as gpd
import numpy as np
import pandas as pd
import real_data
import shapely
from measure import FIRESIFT, timed

from firesift.models.grouping import clustering
from firesift.models.outlines.history import history
from firesift.pipeline.database.connection import connect
from firesift.pipeline.database.frames import read_frame
from firesift.pipeline.scoring.outlines import update_outlines

SQUARE_M_PER_ACRE = 4046.86
LARGE_ACRES, LEAST_DAYS = 5000, 3
SIZES = [100, 1000, LARGE_ACRES, 20_000, np.inf]
PIXELS = """SELECT m.*, half_day(m.acquired_at), x_m, y_m, frp, false AS is_coarse, NULL::bigint AS tied_to
    FROM cluster_members AS m JOIN detections USING (detection_id)"""
LAST_OUTLINES = """SELECT DISTINCT ON (cluster_id) as_of AS seen, to_albers(geom) AS geom
    FROM fire_outlines ORDER BY cluster_id, as_of DESC"""
HULLS = "SELECT last_seen AS seen, to_albers(geom) AS geom FROM clusters"


@contextmanager
def scored_west(data):
    if url := os.environ.get("FIRESIFT_DATABASE_URL"):
        yield url
        return
    with real_data.scratch_server() as server:
        url = server.start()
        steps = [["load", data / "west", data / "regions", data / "rasters"], ["train", "--until", "2023-12-31"]]
        timed([[FIRESIFT, "--database-url", url, *step] for step in [*steps, ["score"]]])
        yield url


def burnt_areas(data, year, pixels):
    """The year's wildfire perimeters, joined where they touch, with the days on which VIIRS saw each."""
    records = gpd.read_file(f"/vsigzip/{data}/west/perimeters_{year}.geojson.gz").query(
        "attr_IncidentTypeCategory != 'RX'"
    )
    shapes = records.set_crs(4269, allow_override=True).to_crs(5070).make_valid().reset_index(drop=True)
    touching = clustering.connected(shapes.sindex.query(shapes, predicate="intersects"), len(shapes))
    areas = gpd.GeoDataFrame(geometry=shapes).dissolve(touching)
    areas = areas.assign(year=year, acres=areas.area / SQUARE_M_PER_ACRE).query("acres >= @SIZES[0]")
    seen = pixels[pixels.acquired_at.dt.year == year]
    area, pixel = shapely.STRtree(shapely.points(seen.x_m, seen.y_m)).query(areas.geometry, "intersects")
    days = seen.acquired_at.iloc[pixel].dt.floor("D").groupby(areas.index[area]).nunique()
    return areas.assign(days=days).dropna(subset="days")


def best_matches(areas, outlines):
    """For each area, the shape of its year that overlaps it best. One that none touches scores 0."""
    area, outline = shapely.STRtree(outlines.geom).query(areas.geometry, "intersects")
    pairs = pd.DataFrame({"area": area, "outline": outlines.geom.to_numpy()[outline]})
    pairs = pairs[outlines.seen.dt.year.to_numpy()[outline] == areas.year.to_numpy()[area]]
    official, drawn = areas.geometry.to_numpy()[pairs.area], pairs.outline.to_numpy()
    shared, official_m2, drawn_m2 = map(shapely.area, (shapely.intersection(official, drawn), official, drawn))
    pairs = pairs.assign(iou=shared / (official_m2 + drawn_m2 - shared), ratio=drawn_m2 / official_m2)
    best = pairs.sort_values("iou").drop_duplicates("area", keep="last").set_index("area")
    return areas.join(best).fillna({"iou": 0, "ratio": 0})


def stored(connection, query):
    rows = read_frame(connection, query)
    return rows.assign(geom=shapely.from_wkb(rows.geom.to_numpy(object)))


def without_records(connection, pixels):
    """A fire's record joins its pixels into one cluster. These outlines have had no such help."""
    (gaps,) = connection.execute("SELECT reach('grouping'), link_gap()")
    alone = clustering.components(pixels.assign(fire_id=None), *(gap // timedelta(hours=1) for gap in gaps))
    nothing = pd.DataFrame({"geom": [], "last_seen": pixels.acquired_at[:0]})
    last = history(pixels.assign(cluster_id=alone), nothing).drop_duplicates("cluster_id", keep="last")
    return last.rename(columns={"last_seen": "seen"})


def summary(matches):
    low, middle, high = matches.ratio.quantile([0.25, 0.5, 0.75])
    return (
        f"{len(matches)} fires: IoU median {matches.iou.median():.3f}, mean {matches.iou.mean():.3f}; "
        f"acres over official acres: median {middle:.2f}, quartiles {low:.2f} to {high:.2f}"
    )


def draw(matches, path):
    """Twelve fires, evenly spaced from the worst match to the best."""
    from matplotlib.figure import Figure

    figure = Figure((16, 11), layout="tight")
    ranked = matches.dropna(subset="outline").sort_values("iou")
    chosen = ranked.iloc[np.linspace(0, len(ranked) - 1, 12).astype(int)]
    for axes, fire in zip(figure.subplots(3, 4).flat, chosen.itertuples(), strict=True):
        gpd.GeoSeries([fire.geometry]).plot(ax=axes, color="0.8")
        gpd.GeoSeries([fire.outline]).boundary.plot(ax=axes, color="firebrick", linewidth=1)
        axes.set(title=f"{fire.acres:,.0f} acres, IoU {fire.iou:.2f}", xticks=[], yticks=[], xlabel="", ylabel="")
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("years", type=int, nargs="+")
    parser.add_argument("--picture")
    asked, data = parser.parse_args(), real_data.folder()
    with scored_west(data) as url, connect(url) as connection:
        start = perf_counter()
        with connection.transaction():
            connection.execute("SELECT refill('outlines')")
            update_outlines(connection)
        print(f"Every outline afresh: {perf_counter() - start:.1f} s")
        pixels = read_frame(connection, PIXELS)
        ways = {
            "Outlines": stored(connection, LAST_OUTLINES),
            "Outlines, grouped without records": without_records(connection, pixels),
            "Hulls": stored(connection, HULLS),
        }
        california = stored(connection, "SELECT to_albers(geom) AS geom FROM states WHERE name = 'California'").geom[0]
    areas = pd.concat([burnt_areas(data, year, pixels) for year in asked.years], ignore_index=True)
    matches = {way: best_matches(areas, outlines) for way, outlines in ways.items()}
    is_judged = (areas.acres >= LARGE_ACRES) & (areas.days >= LEAST_DAYS)
    for way, matched in matches.items():
        print(f"{way}: {summary(matched[is_judged])}")
    print(f"Outlines in California: {summary(matches['Outlines'][is_judged & areas.intersects(california)])}")
    for acres, matched in matches["Outlines"].groupby(pd.cut(areas.acres, SIZES, right=False)):
        print(f"Outlines of {acres} acres, seen at all: {summary(matched)}")
    if asked.picture:
        draw(matches["Outlines"][is_judged], asked.picture)


if __name__ == "__main__":
    main()
