"""Where a cluster is, who is near it and its weather; and what the queue, alerts, dispatch and show make of that."""

import csv
import io
import json

import pandas as pd
import psycopg
from heat import START, active, front, incident, report, see
from world import CENTRE, HOSTILE, km, square_km


def point(at):
    return f"ST_Point({at[0]}, {at[1]}, 4326)"


def area(side_km, at=CENTRE):
    return f"ST_Multi(ST_GeomFromGeoJSON('{json.dumps(square_km(side_km, at))}'))"


def moment(hours):
    return f"'{START + pd.Timedelta(hours=hours)}+00'"


def put(world, table, *rows):
    world.rows(f"INSERT INTO {table} VALUES ({'), ('.join(rows)}); SELECT surroundings_changed()")


def add_towns(world, *towns):
    rows = (f"$${name}$$, '{state}', {people or 'NULL'}, {point(at)}" for name, state, people, at in towns)
    put(world, "towns (name, state, population, geom)", *rows)


def add_people(world, *groups):
    put(world, "people", *(f"gen_random_uuid(), {people}, {point(at)}" for people, at in groups))


def add_site(world, at, *values):
    """Each value is the hours after the start that it is for and that it was issued at, and its wind."""
    site = world.value(
        f"""INSERT INTO weather_sites (longitude, latitude, geom) VALUES ({at[0]}, {at[1]}, to_albers({point(at)}))
        RETURNING site_id"""
    )
    columns = "load_id, site_id, valid_at, issued_at, wind_ms, wind_from_deg, gust_ms, humidity_pct, temperature_c"
    rows = (
        f"0, {site}, {moment(valid)}, "
        + (
            f"'infinity', {wind}, NULL, NULL, NULL, 30"
            if issued is None
            else f"{moment(issued)}, {wind}, 45, 18, 8, 35"
        )
        for valid, issued, wind in values
    )
    put(world, f"weather_values ({columns})", *rows)


def test_a_place_is_named_after_a_town_that_people_know_with_whatever_layers_are_loaded(db):
    def place(at):
        return db.value(f"SELECT (SELECT place FROM place_at({point(at)}))")

    assert place(CENTRE) is None
    put(db, "counties", f"'16001', 'Ash County', 'ID', {area(60)}")
    assert place(CENTRE) == "Ash County, ID"
    border = (-111.0, 31.4)
    add_towns(
        db,
        ("Elder", "ID", 26_000, km(-7, -7)),
        ("Crossing", "ID", None, km(1)),
        ("Metropolis", "ID", 900_000, km(0, 22)),
        ("Mill", "ID", 1_200, km(-20, -7)),
        ("Overline", "OR", 8_000, km(33)),
        ("Gate", "AZ", 20_000, border),
    )
    assert [place(at) for at in (CENTRE, km(-20.2, -7), km(28), km(43), km(0, -20, border), km(400))] == [
        "6 mi NE of Elder, Ash County, ID",
        "near Mill, Ash County, ID",
        "3 mi W of Overline, OR, in Ash County, ID",
        "6 mi E of Overline, OR",
        "12 mi S of Gate, AZ, outside the US",
        None,
    ]
    assert db.value("SELECT degrees_and_minutes(-116.99999, 'E', 'W')") == "117°00.00'W"
    times = (
        "SELECT local_time('2024-07-25 21:05Z', zone) FROM unnest('{America/Phoenix, Nowhere/Else}'::text[]) AS zone"
    )
    assert db.column(times) == ["2024-07-25 14:05 MST", "2024-07-25 21:05 UTC"]


def test_people_are_unknown_where_the_census_does_not_reach_and_downwind_needs_a_wind(db):
    def people(at, wind="NULL, NULL"):
        return db.rows(f"SELECT * FROM people_near(to_albers({point(at)}), {wind})")

    assert people(CENTRE) == []
    border = (-111.0, 31.4)
    add_people(
        db, (1, km(4.8)), (20, km(5.2)), (300, km(-2, -2)), (4000, km(-6, -6)), (50_000, km(-8, -8)), (6, border)
    )
    assert people(CENTRE) == people(CENTRE, "0.5, 45") == [(301, None, 301)]
    assert people(CENTRE, "10, 45") == [(301, 4300, 4301)]
    assert people(CENTRE, "10, 180") == [(301, 0, 301)]
    assert people(km(40)) == [(0, None, 0)]
    assert people(km(200)) == people(km(0, -20, border)) == []


def test_weather_is_the_nearest_that_had_been_issued_and_is_for_about_then(db):
    def wind(hours, at=CENTRE):
        return db.rows(f"SELECT wind_ms, weather_basis FROM weather_near({point(at)}, {moment(hours)})")

    add_site(db, km(10), (1, -14, 1), (1, -2, 2), (-2, -2, 3), (1, 0.2, 4), (49, None, 5))
    add_site(db, km(50), (1, -2, 6), (13, -2, 7))
    assert [wind(hours) for hours in (-3, 0, 0.5, 12, 24, 42, 64)] == [
        [],
        [(2, "forecast")],
        [(4, "forecast")],
        [(7, "forecast")],
        [],
        [(5, "observed")],
        [],
    ]
    assert wind(0, km(240)) == [(6, "forecast")]
    assert wind(0, km(260)) == []


def test_a_fire_at_a_citys_edge_is_announced_before_a_smaller_one_in_the_desert(season):
    def announced():
        season.rows("SELECT raise_alerts()")
        return season.column("SELECT cluster_id FROM alerts ORDER BY alert_id")

    see(season, *front(19), *front(19, east=30), *front(3, east=60), *front(6, east=120))
    edge, flare, roof, desert = active(season)
    # The model doubts heat among buildings.
    season.rows(
        f"""UPDATE cluster_store SET tier = 'low', priority = 0.3, probability = 0.1, guessed_source = 'unknown';
        UPDATE cluster_store SET guessed_source = 'persistent' WHERE cluster_id = {flare};
        UPDATE cluster_store SET tier = 'high', priority = 0.9, probability = 0.9 WHERE cluster_id = {desert}"""
    )
    assert announced() == [desert]
    add_people(season, *((30_000, km(east, -3)) for east in (0, 30, 60)))
    add_towns(season, ("<!channel>\x1b[2J", "ID", 30_000, km(0, -8)))
    add_site(season, CENTRE, (1, -2, 11))
    assert season.value("SELECT is_anything_pending()")
    season.ok("score")
    assert not season.value("SELECT is_anything_pending()")
    assert season.rows("SELECT cluster_id, people_within_5km FROM review_queue") == [(edge, 30_000), (desert, 0)]
    assert announced() == [desert, edge]
    assert active(season, "cluster_id, people_within_5km")[1:3] == [(flare, 30_000), (roof, 30_000)]
    text = season.value(f"SELECT alert_text(event, item) FROM alerts WHERE cluster_id = {edge}")
    for words in (
        " of \u2039!channel\u203a [2J, ID, at 43.0",
        "acres, 19 hot squares; seen Dec 29 13:00 MST; about 30,000 people within 5 km",
        "wind NE 25 mph gusting 40, humidity 8%, 95°F (forecast for Dec 29 14:00 MST)",
    ):
        assert words in text
    season.rows("UPDATE settings SET value = 0 WHERE name = 'people_weight'")
    assert season.column("SELECT cluster_id FROM review_queue") == [desert]


def test_people_change_no_score_and_count_in_dispatch_only_by_the_users_weight(season):
    def sent(*options):
        (row,) = csv.DictReader(io.StringIO(season.ok("severity", "dispatch", "--large", 1, *options)))
        return int(row["cluster_id"]), float(row["simulated_saving"])

    scores = "SELECT detection_id, probability, priority, tier FROM scored_detections ORDER BY 1"
    see(season, *front(8), *front(8, east=100))
    town, remote = active(season)
    before = season.rows(scores)
    add_people(season, (9000, km(0, -2)))
    season.rows(
        f"SELECT mark_pending('scores', id_set(array_agg(detection_id))) FROM cluster_members WHERE cluster_id = {town}"
    )
    season.ok("score")
    assert season.rows(scores) == before

    season.rows(
        f"""UPDATE forecast_store AS f SET (p_insignificant, p_small, p_medium, p_large) = (1 - chance, 0, 0, chance)
        FROM listed_clusters AS c JOIN (VALUES ({town}, 0.5), ({remote}, 0.75)) AS v (cluster_id, chance)
            USING (cluster_id)
        WHERE f.cluster_day_id = c.cluster_day_id"""
    )
    assert sent() == (remote, 0.75 * 42_500_000 - 0.25 * 85_000)
    assert sent("--people-weight", 1) == (town, 2 * 0.5 * 42_500_000 - 0.5 * 85_000)
    season.rows("UPDATE settings SET value = 1 WHERE name = 'dispatch_people_weight'")
    assert (sent()[0], sent("--people-weight", 0)[0]) == (town, remote)


def test_only_what_changed_is_looked_up_or_recorded_again(season):
    def step(hours):
        """The clock moves on, by heat far away. Returns what is stored and recorded of the two western clusters."""
        if hours:
            see(season, *front(1, day=hours / 24, east=150))
        return season.rows(
            """SELECT s.xmin::text, (SELECT count(*) FROM queue_history AS h WHERE h.cluster_id = s.cluster_id),
                wind_ms, red_flag IS NOT NULL
            FROM surroundings_store AS s JOIN cluster_store USING (cluster_id) ORDER BY longitude LIMIT 2"""
        )

    # Heat elsewhere in the region would change their forecasts, which is news of another kind.
    season.rows("TRUNCATE forecast_store, forecast_models CASCADE")
    add_site(season, CENTRE, (0, -2, 5), (3, -2, 9))
    put(season, "red_flag_warnings", f"'a', {moment(2.2)}, {moment(2.2)}, {moment(9)}, NULL, {area(20)}")
    see(season, *front(2), *front(2, east=50))
    season.ok("review", active(season)[1], "dismiss", "--reason", "agricultural")
    season.rows("SELECT record_queue()")
    first = step(0)
    assert step(0.5) == first
    (_, listed, *_), (_, hidden, *_) = first
    assert [row[1:] for row in step(2)] == [(listed + 1, 9, False), (hidden, 9, False)]
    assert [row[1:] for row in step(2.25)] == [(listed + 2, 9, True), (hidden, 9, False)]
    assert [row[2:] for row in step(10)] == [(None, False), (None, False)]


def test_show_the_terminal_and_the_page_say_where_who_and_what_wind(season, open_page):
    add_towns(season, (f"{HOSTILE}\x9b2J", "ID", 9000, km(-7, -7)))
    add_people(season, (1200, km(-2, -2)))
    add_site(season, CENTRE, (1, -2, 11))
    put(season, "counties", f"'16001', 'Ash County', 'ID', {area(60)}")
    put(season, "roads (name, geom)", f"'I-99', ST_Multi(ST_MakeLine({point(km(-50, 16))}, {point(km(50, 16))}))")
    put(season, "lands (manager, geom)", f"'Forest Service', {area(30)}", f"'Park Service', {area(10)}")
    put(season, "red_flag_warnings", f"'a', {moment(-9)}, {moment(2)}, {moment(9)}, NULL, {area(20)}")
    put(
        season,
        "drought_values",
        "'16001', '2025-12-23', 0, 0, 60, 40, 0, 0",
        "'16001', '2025-12-28', 0, 0, 0, 0, 0, 99",
    )
    report(season, incident("Elk", discovered=-1))
    see(season, *front(4, day=-1), *front(24))
    (cluster_id,) = active(season)
    season.ok("review", cluster_id, "confirm", "--note", "Smoke\x1b[31m seen", "--by", "Ann")

    shown = season.ok("show", cluster_id)
    for words in (
        f"NE of {HOSTILE} 2J, Ash County, ID",
        "mi from I-99",
        "land: Park Service",
        "first seen 2025-12-28 13:00 MST",
        "acres, 24 hot squares",
        "spreading N",
        "about 1,200 people within 5 km, 1,200 downwind",
        "red flag warning from Dec 29 15:00 MST until Dec 29 22:00 MST",
        "map of Dec 23: 40% severe, 60% moderate",
        "% large",
        "recorded as Elk",
        "confirm, by Ann: Smoke [31m seen",
    ):
        assert words in shown
    assert shown.replace("\n", "").isprintable()
    table = season.ok("queue", "--all", "--format", "table")
    assert all(words in table for words in ("mi NE of", " 1200 ", "wind NE 25 mph gusting 40; red flag"))
    season.ok("queue", "--all", "--output", season.folder / "queue.html")
    page = open_page((season.folder / "queue.html").as_uri())
    page.click("#list a")
    page.wait_for_selector("#entry figure")
    for part in ("#list", "#entry"):
        assert all(words in page.inner_text(part) for words in (HOSTILE, "1,200", "NE 25 mph", "Red flag"))
    assert page.locator("main img").count() == 0

    with psycopg.connect(season.url, options="-c search_path=pg_catalog -c default_transaction_read_only=on") as reader:
        past = str(reader.execute("SELECT topic, fact FROM firesift.cluster_facts(1)").fetchall())
    assert "no longer active" in past
    assert "UTC" not in past
    assert "('Weather', 'not known')" in past
    assert "no cluster 999999" in season.error("show", 999999)
