"""Files to labels, composition, blocks and density with GeoPandas and pandas: the alternative that firesift races.

    with_geopandas.py plain|tuned DATA_FOLDER OUT.parquet

'plain' finds near perimeters with sjoin_nearest, as the detection paper does. 'tuned' is the quickest way that we
found: it settles points inside a perimeter first, and leaves persistent sites out of the 50 km test.
It reads only the benchmark's own files, checks nothing, stores nothing, and takes every state as covered all year.
"""

import sys
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

DAY = pd.Timedelta(days=1)


def albers(frame):
    return frame.set_crs(4269, allow_override=True).to_crs(5070)


def polygons(path):
    shapes = gpd.read_file(f"/vsigzip/{path}", use_arrow=True).cx[-126:-66, 24:50]
    return albers(shapes.set_geometry(shapes.make_valid()))


def with_period(fires, year, discovered, contained=None, out=None):
    new_year = pd.Timestamp(year, 1, 1, tz="UTC")
    latest = discovered if contained is None else contained.fillna(discovered)
    end = (latest + 30 * DAY).fillna(new_year).clip(lower=new_year + pd.DateOffset(years=1))
    end = end if out is None else (out + 30 * DAY).fillna(end)
    return fires.assign(year=year, discovered=discovered, start=(discovered - 2 * DAY).fillna(new_year), end=end)


def wildfires(path):
    fires = polygons(path).query("attr_IncidentTypeCategory != 'RX'")
    names = ["attr_FireDiscoveryDateTime", "attr_ContainmentDateTime", "attr_FireOutDateTime"]
    dates = [pd.to_datetime(fires[name].astype(float), unit="ms", utc=True) for name in names]
    return with_period(fires.assign(fire_id=fires.attr_UniqueFireIdentifier), int(path.name[11:15]), *dates)


def incidents(path):
    rows = pd.read_csv(path)
    rows = albers(gpd.GeoDataFrame(rows, geometry=gpd.points_from_xy(rows.x, rows.y), crs=4269))
    reach = np.maximum(1000, 3 * np.sqrt(rows.IncidentSize * 4046.86 / np.pi))
    discovered = pd.to_datetime(rows.FireDiscoveryDateTime, utc=True)
    return with_period(rows.assign(fire_id=rows.UniqueFireIdentifier, reach=reach), int(path.stem[-4:]), discovered)


def pairs(points, fires, **query):
    """Each point with the fires that the query finds and whose dates fit."""
    fire, point = points.sindex.query(fires.geometry, **query)
    found = fires.iloc[fire].assign(point=points.index[point], time=points.acquired_at.array[point])
    return found[found.time.between(found.start, found.end)].reset_index(drop=True)


def nearest_plain(points, fires):
    found = pd.concat(
        gpd.sjoin_nearest(some[["acquired_at", "geometry"]], fires[fires.year == year], max_distance=1000)
        for year, some in points.groupby("year")
    )
    found = found[found.acquired_at.between(found.start, found.end)]
    return found.sort_values("fire_id").fire_id.groupby(level=0).first().reindex(points.index)


def nearest_tuned(points, fires):
    fire_id = pairs(points, fires, predicate="intersects").groupby("point").fire_id.min().reindex(points.index)
    rest = points[fire_id.isna()]
    near = pairs(rest, fires, predicate="dwithin", distance=1000)
    near["metres"] = shapely.distance(near.geometry.array, rest.geometry.loc[near.point].array)
    return fire_id.fillna(near.sort_values(["metres", "fire_id"]).groupby("point").fire_id.first())


def label(points, fires, unmapped, country, tuned):
    nearest = nearest_tuned if tuned else nearest_plain
    fire_id = nearest(points, fires[["fire_id", "year", "start", "end", "geometry"]])
    rest = points[fire_id.isna()]
    early = pairs(rest, unmapped, predicate="dwithin", distance=1000)
    fire_id = fire_id.fillna(early[(early.time - early.discovered).abs() <= 2 * DAY].groupby("point").fire_id.min())
    known = shapely.contains_xy(country, points.x, points.y)
    known &= ~points.index.isin(pairs(rest, unmapped, predicate="dwithin", distance=unmapped.reach.to_numpy()).point)
    return points.assign(fire_id=fire_id, is_wildfire=fire_id.notna().astype("boolean").where(fire_id.notna() | known))


def category(points, fires, tuned):
    times = points.groupby([points.x // 100, points.y // 100, points.year]).acquired_at
    persistent = times.transform("max") - times.transform("min") > 30 * DAY
    negative = ~points.is_wildfire.fillna(True)
    result = pd.Series("isolated", points.index)
    for year, rest in points[negative & ~(persistent & tuned)].groupby("year"):
        near, _ = fires[fires.year == year].sindex.nearest(rest.geometry, return_all=False, max_distance=50_000)
        result[rest.index[near]] = "other"
    return result.mask(persistent, "persistent").where(negative)


def main(tuned, folder, out):
    west = folder / "west"
    rows = pd.concat([pd.read_csv(path, engine="pyarrow") for path in west.glob("detections_*")], ignore_index=True)
    minutes = rows.acq_time // 100 * 60 + rows.acq_time % 100
    rows["acquired_at"] = pd.to_datetime(rows.acq_date, utc=True) + pd.to_timedelta(minutes, "m")
    points = albers(gpd.GeoDataFrame(rows, geometry=gpd.points_from_xy(rows.longitude, rows.latitude), crs=4269))
    points = points.assign(x=points.geometry.x, y=points.geometry.y, year=points.acquired_at.dt.year)
    fires = pd.concat(map(wildfires, west.glob("perimeters_*")), ignore_index=True)
    unmapped = pd.concat(map(incidents, west.glob("unmapped_*")), ignore_index=True)

    points = label(points, fires, unmapped, polygons(folder / "regions/states.geojson.gz").union_all(), tuned)
    points["category"] = category(points, fires, tuned)
    south, west_edge = ((points[name] // 5 * 5).astype(int).astype(str) for name in ("latitude", "longitude"))
    points["block_id"] = south + "," + west_edge
    square = points.groupby([points.satellite, points.x // 2000, points.y // 2000]).ngroup().to_numpy()
    key = square * 10**8 + points.acquired_at.dt.as_unit("s").astype("int64").to_numpy() // 60
    ordered = np.sort(key)
    for hours in (6, 24):
        points[f"dens_{hours}h"] = ordered.searchsorted(key, "right") - ordered.searchsorted(key - 60 * hours)
    pd.DataFrame(points.drop(columns="geometry")).to_parquet(out)


if __name__ == "__main__":
    main(sys.argv[1] == "tuned", Path(sys.argv[2]).resolve(), sys.argv[3])
