import json

import numpy as np
import pandas as pd
from heat import START, active, front, listed, see
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components
from world import HOSTILE, feature, km, perimeter, pixel, square_km

from firesift.models.grouping import clustering


def events(world):
    return world.rows("SELECT event, cluster_id, other_cluster_id FROM cluster_events ORDER BY event_id")


PIXEL = st.tuples(
    st.integers(-6, 6),
    st.integers(0, 6),
    st.sampled_from([0, 1, 48, 49, 119, 120, 121, 241]),
    st.sampled_from([0, 0, 3000, 4500]),
    st.sampled_from([None, None, None, "Park"]),
)


@settings(max_examples=300)
@given(st.lists(PIXEL, min_size=1))
def test_clusters_are_the_connected_groups_of_linked_pixels(pixels):
    east, north, hours, link_m, fire_id = map(np.array, zip(*pixels, strict=True))
    is_coarse, is_labelled = link_m == 4500, fire_id == "Park"
    rows = pd.DataFrame({"x_m": east * 1000.0, "y_m": north * 1000.0, "link_m": link_m, "is_coarse": is_coarse}).assign(
        acquired_at=START.tz_localize("UTC") + pd.to_timedelta(hours, "h"),
        fire_id=fire_id,
        detection_id=range(len(pixels)),
        tied_to=np.nan,
        plume_of=np.nan,
    )

    def apart(values):
        return abs(values[:, None] - values)

    touch = (apart(east) <= 1) & (apart(north) <= 1) & np.outer(~is_coarse, ~is_coarse)
    reach = 2000 * np.hypot(apart(east // 2), apart(north // 2)) <= np.where(link_m > 0, link_m, -1)
    linked = (touch | np.outer(is_labelled, is_labelled)) & (apart(hours) <= 120) | reach & (apart(hours) <= 48)
    found = clustering.components(rows, 120, 48)
    assert pd.factorize(found)[0].tolist() == connected_components(linked, directed=False)[1].tolist()


def test_an_id_lasts_across_passes_new_year_reloads_retraining_and_reprocessing(season):
    see(season, *front(2, version="2.0NRT"))
    (cluster_id,) = active(season)
    season.ok("review", cluster_id, "confirm")
    see(season, *front(2, north=0.1, version="2"))
    see(season, *front(4, day=4, version="2"))
    season.ok("train", "--features", "paper", "--force")
    see(season, *front(2, version="2.0NRT"))
    assert active(season, "cluster_id, detections, status") == [(cluster_id, 6, "confirmed")]
    assert events(season) == []


def test_merges_and_splits_are_recorded_and_verdicts_follow_their_detections(season):
    season.ok("load", eastern := season.csv(front(1, east=4.6)))
    see(season, *front(2))
    west, east = active(season)
    season.ok("review", east, "dismiss", "--reason", "agricultural")
    season.ok("load", bridge := season.csv([pixel(km(x), START - pd.Timedelta(days=1)) for x in (1, 2, 3, 4)]))
    season.ok("score")
    assert active(season, "cluster_id, status") == [(west, "new")]
    assert f"into which {east} has merged" in season.ok("review", east, "confirm")

    season.ok("unload", bridge)
    (_, kept), (apart, carried) = active(season, "cluster_id, status")
    assert (kept, carried) == ("confirmed", "confirmed")
    season.ok("unload", eastern)
    assert events(season) == [("merged", east, west), ("split", west, apart), ("emptied", apart, None)]
    assert season.rows(f"SELECT current_cluster({east}), current_cluster({apart})") == [(west, apart)]
    assert "emptied" in season.error("review", apart, "confirm")
    assert "emptied" in season.ok("show", apart)
    assert f"{west}, into which {east} has merged" in season.ok("show", east)
    assert "no cluster 999999" in season.error("review", 999999, "confirm")


@settings(max_examples=3)
@given(
    st.lists(
        st.tuples(st.integers(0, 7), st.integers(0, 9), st.sampled_from(["2", "2.0NRT"])), min_size=6, max_size=14
    ),
    st.randoms(use_true_random=False),
)
def test_pass_by_pass_in_any_order_equals_all_at_once(new_world, season_template, spots, random):
    passes = {}
    for east, day, version in spots:
        passes.setdefault((day, version), []).extend(front(1, day, east, north=0.05 * len(version), version=version))
    result = """SELECT first_seen, last_seen, detections, pixels, peak_frp, c.priority, c.tier, c.geom,
            array_agg((acquired_at, p.probability, p.priority, p.reasons)::text ORDER BY acquired_at, p.priority)
        FROM cluster_store AS c JOIN cluster_members USING (cluster_id)
        JOIN predictions AS p USING (detection_id, acquired_at)
        WHERE first_seen > '2025-06-01' GROUP BY cluster_id ORDER BY first_seen, c.geom"""
    with new_world(season_template.name) as at_once, new_world(season_template.name) as replay:
        see(at_once, *(row for rows in passes.values() for row in rows))
        for rows in random.sample(list(passes.values()), len(passes)):
            see(replay, *rows)
        assert replay.rows(result) == at_once.rows(result)
        orphans = (
            "SELECT FROM cluster_ids WHERE current_cluster(cluster_id) NOT IN (SELECT cluster_id FROM cluster_store)"
        )
        assert replay.rows(orphans) == []


def test_filters_forms_and_the_past(season):
    season.ok("load", season.geojson(feature(square_km(60), NAME="Idaho", STUSPS="ID")))
    see(season, *front(1), *front(1, east=100), pixel(km(200), START - pd.Timedelta(hours=12), frp=0.3))
    season.rows("UPDATE cluster_store SET tier = 'low' WHERE peak_frp < 1")
    season.rows("SELECT record_queue()")
    inside, outside, faint = map(str, active(season))
    for options, expected in (
        (["--state", "idaho"], [inside]),
        (["--box", -115.5, 42, -115, 44], [outside]),
        (["--tier", "low"], [faint]),
    ):
        assert [row["cluster_id"] for row in listed(season, *options)] == expected
    assert "No state named" in season.error("queue", "--state", "Atlantis")
    assert "Newest detection: 2025-12-29 20:00 UTC" in season.run("queue", "--format", "table").stderr
    shapes = json.loads(season.ok("queue", "--format", "geojson"))["features"]
    assert [(shape["geometry"]["type"], shape["properties"]["rank"]) for shape in shapes] == [
        ("Polygon", 1),
        ("Polygon", 2),
    ]

    then, moment = listed(season, "--all"), season.value("SELECT clock_timestamp()").isoformat()
    season.ok("review", inside, "confirm")
    see(season, *front(8, day=-0.5, east=100), *front(1, day=3, east=300))
    assert listed(season, "--all") != then == listed(season, "--all", "--as-of", moment)
    assert [row["detections"] for row in listed(season, "--as-of", "2025-12-30", "--box", -115.5, 42, -115, 44)] == [
        "1"
    ]
    assert "Nothing was on record" in season.error("queue", "--as-of", "2020-01-01")


def test_names_and_notes_stay_text_on_the_page_and_in_a_spreadsheet(season, open_page):
    season.add_perimeters(perimeter(HOSTILE, square_km(1, km(55)), year=2025), covers=None)
    see(season, *front(24), *front(1, east=50))
    cluster_id = active(season)[1]
    season.ok("review", cluster_id, "confirm", "--note", f"={HOSTILE}")
    season.ok("queue", "--all", "--output", season.folder / "queue.html")
    page = open_page(f"{(season.folder / 'queue.html').as_uri()}#cluster={cluster_id}")
    page.wait_for_selector("#entry figure")
    assert page.inner_text("#entry-standing").startswith("Confirmed")
    for topic in ("On record", "Verdicts, notes and alerts"):
        assert HOSTILE in page.locator("#entry section", has_text=topic).inner_text()
    assert page.locator("main img").count() == 0
    assert listed(season, "--all")[1]["note"] == f"'={HOSTILE}"
