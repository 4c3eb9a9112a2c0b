"""Only "this is no wildfire" hides anything, only what was judged, and not against a confirmation."""

import pandas as pd
import pytest
from heat import START, active, dispatched, front, incident, listed, report, see
from world import km, perimeter, pixel, square_km


def bridge(**columns):
    return [pixel(km(east), START - pd.Timedelta(days=2), **columns) for east in (1, 2, 3, 4)]


def dismiss(world, cluster_id, reason):
    return world.ok("review", cluster_id, "dismiss", "--reason", reason)


def test_a_confirmed_fire_rests_until_it_runs(season):
    see(season, *front(159, day=-3, across=12), *front(8))
    season.ok("review", *active(season), "confirm")
    assert (active(season, "status"), listed(season)) == (["confirmed"], [])
    see(season, *front(262, day=1, across=12))
    assert [(row["status"], row["verdict"]) for row in listed(season)] == [("running", "confirm")]


@pytest.mark.parametrize("reason", ["already known", "duplicate"])
def test_a_fire_that_is_known_elsewhere_still_gets_a_crew(season, reason):
    see(season, *front(12))
    dismiss(season, *active(season), reason)
    assert (active(season, "status"), dispatched(season)) == (["known"], active(season))


@pytest.mark.parametrize(
    ("west", "east", "merged"),
    [("confirm", "duplicate", "confirmed"), ("confirm", "artefact", "confirmed"), (None, "agricultural", "new")],
)
def test_a_merge_hides_neither_a_confirmed_fire_nor_an_unreviewed_one(season, west, east, merged):
    see(season, *front(2), *front(1, east=4.6))
    ids = active(season)
    if west:
        season.ok("review", ids[0], west)
    dismiss(season, ids[1], east)
    see(season, *bridge())
    assert active(season, "status") == [merged]


def test_a_dismissed_site_stays_away_until_it_grows_like_a_wildfire(season):
    see(season, *front(1))
    dismiss(season, *active(season), "industrial")
    see(season, *front(1, day=20))
    assert (active(season, "status"), listed(season)) == (["dismissed"], [])
    see(season, *front(12, day=21))
    see(season, *front(1, day=23))
    assert [row["status"] for row in listed(season)] == ["returned"]


def test_a_recorded_wildfire_on_a_dismissed_site_is_not_hidden(season):
    see(season, *front(1))
    dismiss(season, *active(season), "industrial")
    see(season, *front(1, day=20))
    report(season, incident("Yard", discovered=20))
    assert active(season, "status") == ["known"]


def test_a_withdrawn_dismissal_of_a_site_never_comes_back(season):
    see(season, *front(1), *front(1, east=4.6))
    _, east = active(season)
    dismiss(season, east, "industrial")
    see(season, *bridge())
    season.ok("review", east, "confirm")
    see(season, *front(1, day=20, east=4.6))
    assert active(season, "status") == ["new"]


def test_a_verdict_can_be_undone(season):
    see(season, *front(2))
    (cluster_id,) = active(season)
    assert "no verdict to undo" in season.error("review", cluster_id, "undo")
    dismiss(season, cluster_id, "industrial")
    season.ok("score")
    season.ok("review", cluster_id, "undo")
    for _ in ("before it is settled", "and after"):
        assert active(season, "status, verdict") == [("new", None)]
        season.ok("score")
    assert season.rows("SELECT * FROM reviewed_labels()") == []
    assert season.column("SELECT shown ->> 'status' FROM verdicts ORDER BY verdict_id") == ["new", "dismissed"]
    assert "a reason is one of" in season.error("sql", f"SELECT review({cluster_id}, 'dismiss', 'boring')")


def test_a_verdict_labels_only_what_the_list_showed(season):
    see(season, *(row for day in range(-60, 1, 4) for row in front(1, day)))
    dismiss(season, *active(season), "industrial")
    see(season, *front(12, day=3))
    assert active(season, "status") == ["returned"]
    season.ok("review", *active(season), "confirm")
    assert season.each("is_wildfire", "reviewed_labels()") == [True] * 12


def test_verdicts_teach_unless_late_or_outranked_and_are_never_validated_on(season):
    season.add_perimeters(perimeter("Real", square_km(3, km(50)), year=2025), covers=None)
    see(season, *(row for east in (0, 50, 100, 150) for row in front(2, east=east)))
    verdicts = [["confirm"], *(["dismiss", "--reason", reason] for reason in ("artefact", "prescribed", "duplicate"))]
    for cluster_id, verdict in zip(active(season), verdicts, strict=True):
        season.ok("review", cluster_id, *verdict, "--by", "Sam")
    assert season.each("is_wildfire", "reviewed_labels()") == [True, True, False, False]
    season.ok("train", "--features", "paper", "--until", "2025-12-31")
    season.ok("train", "--features", "paper")
    _, without, with_verdicts = season.column("SELECT detections FROM runs ORDER BY run_id")
    assert with_verdicts == without + 4
    validated = "SELECT n FROM metrics WHERE (metric, sampling) = ('f1', 'natural') AND fold IS NULL AND run_id > 1"
    assert season.column(validated) == [without, without]
    assert season.rows("SELECT sum(verdicts), count(minutes_to_confirm) FROM daily_reviews") == [(4, 1)]
    assert season.run("review", 1, "dismiss").exit_code == 2
    for change in ("UPDATE verdicts SET note = ''", "DELETE FROM queue_history", "TRUNCATE verdicts"):
        assert "append-only" in season.error("sql", change)
