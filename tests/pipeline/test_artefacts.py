from heat import active, front, listed, see
from world import km, pixel


def shining(pixels, **columns):
    """Every other pixel has low confidence."""
    return [row | {"confidence": "ln"[n % 2]} for n, row in enumerate(front(pixels, across=6, **columns))]


def test_wide_doubtful_heat_by_day_is_glint_unless_a_pixel_is_saturated(season):
    fire = shining(30, east=100)
    see(season, *shining(30), *fire, pixel(km(101.3, 1.3), "2025-12-29 20:00", confidence="h", frp=300))
    glint, real = active(season, "likely_source, tier, needs_review, reasons")
    assert glint[:3] == ("glint", "low", False)
    assert "reflection" in glint[3]
    assert real[2]


def test_a_little_doubtful_heat_is_glint_only_where_the_site_has_shone_before(season):
    see(season, *front(1, day=-400), *shining(2), *shining(2, east=100))
    assert [source == "glint" for source in active(season, "likely_source")] == [True, False]


def test_a_confidence_that_comes_later_counts_for_its_neighbours(season):
    see(season, *front(30, across=6, confidence=None))
    see(season, *shining(30)[::2])
    assert active(season, "likely_source") == ["glint"]


def test_a_long_straight_line_is_an_artefact_and_a_long_curved_front_is_not(season):
    line = [pixel(km(0.6 * n, 0.1 * n), "2025-12-29 20:00", frp=20) for n in range(200)]
    curve = [pixel(km(0.5 * n + 300, (n - 40) ** 2 / 150), "2025-12-29 20:00", frp=20) for n in range(80)]
    see(season, *line, *curve)
    streak, fire = active(season, "likely_source, tier, cluster_id")
    assert streak[:2] == ("artefact", "low")
    assert [int(entry["cluster_id"]) for entry in listed(season)] == [fire[2]]


def test_faint_heat_by_night_beside_a_blaze_is_shown_with_it(season):
    night = {"day": 0.55, "daynight": "N"}
    see(season, *front(12, **night), *front(3, east=7, frp=0.9, **night), *front(3, east=30, frp=0.9, **night))
    fire, apart = active(season, "detections, reasons")
    assert (fire[0], apart[0]) == (15, 3)
    assert "3 faint pixels beside it may be its plume" in fire[1]
