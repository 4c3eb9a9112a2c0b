"""The officer's work, in a real browser. Any console message, or request to another site, fails a test."""

import re

import pytest
from app import DESKTOP, PASSWORD, PHONE, check_accessibility, eventually, serving
from heat import front, scans, see
from playwright.sync_api import expect
from world import HOSTILE, World, crash, postgres

from firesift.pipeline.database import schema

ROWS = "#list > li"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sign_in(open_page, app, login, device=DESKTOP, view=""):
    page = open_page(f"{app.url}/#{view}", device)
    page.get_by_label("Login").fill(login)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.locator("#sign-in")).to_be_hidden()
    return page


def wait_for_map(page):
    page.wait_for_selector("#map[data-state=drawn]")


def test_two_officers_work_a_shift_across_a_crash_of_the_database(scene, server, tmp_path, open_page):
    scene.ok("db", "backup", dump := scene.path(".dump"))
    schema.ensure_current(url := server.start())
    world = World(url, "firesift", tmp_path)
    world.ok("db", "restore", dump)
    with serving(None) as app:
        desk, phone = open_page(app.link), sign_in(open_page, app, "sam", PHONE)
        for page in (desk, phone):
            expect(page.locator(ROWS)).to_have_count(4)
        assert "token" not in desk.url

        phone.locator(ROWS).first.click()
        expect(phone.locator("#entry-title")).to_contain_text("E of Elder, Ash County, ID")
        press(phone, "Note…")
        phone.get_by_role("textbox").fill(HOSTILE)
        press(phone, "Save note")
        expect(desk.locator(ROWS).first).to_contain_text(f"Sam Reyes: {HOSTILE}")
        expect(desk.locator("#news")).to_contain_text("0 new, 1 changed")
        press(phone, "Close, and go back to the list")

        for row in (1, 2):
            desk.locator(ROWS).nth(row).get_by_role("checkbox").check()
        press(desk, "Dismiss…")
        desk.get_by_label("Agricultural").check()
        press(desk, "Dismiss")
        expect(phone.locator(ROWS)).to_have_count(2)
        press(desk, "Undo")
        expect(phone.locator(ROWS)).to_have_count(4)

        # The server cannot start the database again while this lock is held.
        with server._lock():
            crash(postgres(server))
            for page in (desk, phone):
                expect(page.get_by_role("alert").first).to_contain_text("The database is down")
            assert "OFFLINE" in desk.title()
            desk.locator(ROWS).last.get_by_role("checkbox").check()
            press(desk, "Confirm")
            expect(desk.locator("#toast")).to_contain_text("Not recorded")
        expect(desk.locator("#alarm")).to_be_empty()
        press(desk, "Confirm")
        expect(phone.locator(ROWS)).to_have_count(3)

        see(world, *front(2, day=0.1, east=25))
        expect(phone.locator(ROWS)).to_have_count(4)
        expect(phone.locator(ROWS).get_by_text("New", exact=True)).to_have_count(1)
        desk.get_by_role("link", name="Hand-over").click()
        expect(desk.locator("#page")).to_contain_text("1 confirmed, 2 dismissed, 1 note")
        expect(desk.locator("#page")).to_contain_text(HOSTILE)
        assert desk.locator("main img").count() == 0
        assert desk.pdf().startswith(b"%PDF")
        verdicts = world.column("SELECT verdict FROM verdicts ORDER BY verdict_id")
        assert verdicts == ["dismiss", "dismiss", "undo", "undo", "confirm"]
        phone.close()
    expect(desk.locator("#alarm")).to_contain_text("Connection lost")
    desk.close()
    desk.problems[:] = [each for each in desk.problems if "ERR_CONNECTION" not in each]


def test_by_keyboard_alone_and_without_losing_ones_place(scene, app, open_page):
    see(scene, *(pixel for step in range(14) for pixel in front(2, east=20 * step, north=40)))
    page = open_page(app.link)
    expect(page.locator(ROWS)).to_have_count(18)
    for key in "jj":
        page.keyboard.press(key)
    second = page.locator(ROWS).nth(1).get_attribute("data-cluster")
    expect(page.locator("#entry-standing")).to_contain_text(f"Cluster {second}")
    for key in ("d", "Space", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text("Dismissed")
    expect(page.locator(ROWS)).to_have_count(17)
    page.keyboard.press("j")
    expect(page.locator(ROWS).nth(1).get_by_role("link")).to_have_attribute("aria-current", "true")
    expect(page.get_by_role("button", name="Confirm")).to_be_visible()
    for key in ("c", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(ROWS)).to_have_count(16)
    assert scene.column("SELECT verdict FROM verdicts ORDER BY verdict_id") == ["dismiss", "confirm"]
    page.keyboard.press("Escape")

    row = page.locator(f"[data-cluster='{page.locator(ROWS).nth(10).get_attribute('data-cluster')}'] a")
    row.focus()
    top = row.bounding_box()["y"]
    see(scene, *front(40, east=-60))
    expect(page.locator(ROWS)).to_have_count(17)
    expect(row).to_be_focused()
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)

    page.keyboard.type("/cold cr")
    page.keyboard.press("Enter")
    expect(page.locator("#entry-title")).to_contain_text("Cold Creek")


def test_the_map_filters_links_and_the_past(scene, app, open_page):
    page = sign_in(open_page, app, "val")
    expect(page.locator(ROWS)).to_have_count(4)
    assert page.get_by_role("checkbox").count() == 0
    page.get_by_role("combobox").fill("ash")
    page.get_by_role("option", name="List only Ash County, ID").click()
    expect(page.locator("#area")).to_contain_text("Filtered: Ash County, ID. 1 other cluster is hidden")
    expect(page.locator(ROWS)).to_have_count(3)

    # From afar the two small fires lie on one another, and both can be chosen.
    small = app.rows()[1]
    press(page, "Show everywhere")
    expect(page.locator(ROWS)).to_have_count(4)
    page.goto(f"{app.url}/#map=5/{small['latitude']}/{small['longitude']}")
    wait_for_map(page)
    box = page.locator("#map").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - 15)
    expect(page.locator(".offered button")).to_have_count(2)
    page.locator(".offered button").last.click()
    expect(page.locator("#entry figure")).to_be_visible()
    title = page.inner_text("#entry-title")
    page.reload()
    expect(page.locator("#entry-title")).to_have_text(title)
    press(page, "Close, and go back to the list")

    wait_for_map(page)
    with page.expect_request(re.compile("/tiles/heat/")):
        see(scene, *front(2, day=0.5, east=25))
    expect(page.locator(ROWS)).to_have_count(5)
    page.get_by_role("slider").focus()
    with page.expect_request(re.compile(r"/tiles/heat/.*as_of")):
        page.keyboard.press("PageDown")
    expect(page.locator("#notice")).to_contain_text("The past")
    expect(page.locator(ROWS)).to_have_count(4)
    press(page, "Back to now")
    expect(page.locator(ROWS)).to_have_count(5)

    page.goto(f"{app.url}/#box=-90,30,-89,31")
    expect(page.locator("#list-end")).to_contain_text("Nothing needs review in this area")
    expect(page.locator("#area")).to_contain_text("says nothing of it")
    press(page, "Val Chen, viewer · Sign out")
    expect(page.get_by_label("Password")).to_be_visible()
    expect(page.locator(ROWS)).to_have_count(0)


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_screen_is_accessible(still_app, open_page, device):
    page = open_page(f"{still_app.url}/", device)
    expect(page.get_by_label("Password")).to_be_visible()
    check_accessibility(page)
    page.goto(still_app.link)
    page.locator(ROWS).last.get_by_role("checkbox").check()
    wait_for_map(page)
    check_accessibility(page)
    press(page, "Clear")
    page.locator(ROWS).first.click()
    page.get_by_text("Key and layers").click()
    expect(page.locator("#entry figure")).to_be_visible()
    check_accessibility(page)
    page.get_by_text("Key and layers").click()
    for opener, closer in (("Dismiss…", "Cancel"), ("Help", "Close")):
        press(page, opener)
        check_accessibility(page)
        press(page, closer)
    for view, words in (
        ("handover", "Still to review"),
        ("dispatch&large=2", "Simulated saving"),
        ("quality", "It learnt from"),
    ):
        page.goto(f"{still_app.url}/#view={view}")
        expect(page.locator("#page")).to_contain_text(words)
        expect(page.locator("#page")).not_to_contain_text("Working it out")
        check_accessibility(page)


def test_a_feed_that_has_stopped_cannot_be_missed_and_nothing_scored_is_not_all_clear(db, open_page):
    with serving(db.url) as app:
        page = open_page(app.link)
        expect(page.locator("#list-end")).to_contain_text("That says nothing about fires")
        see(db, *front(24), *scans(2))
        expect(page.locator(ROWS)).to_have_count(1)
        expect(page.locator("#alarm")).to_contain_text("No satellite is delivering")
        expect(page.locator("#sources .stale", has_text="GOES-18")).to_contain_text("days not fetched")
        assert "STALE" in page.title()
        page.close()


def test_without_webgl_a_sketch_has_the_pins(still_app, open_page):
    page = open_page(f"{still_app.url}/")
    page.add_init_script("HTMLCanvasElement.prototype.getContext = () => null")
    page.goto("about:blank")
    page.goto(still_app.link)
    expect(page.locator("#map-tools")).to_contain_text("WebGL is off")
    page.locator("#sketch g").last.click()
    expect(page.locator("#entry-title")).to_contain_text("E of Elder")


def test_imagery_is_asked_for_only_by_choice(still_app, open_page):
    page, asked = open_page(still_app.link), []
    dot = bytes.fromhex("47494638396101000100800000000000ffffff2c00000000010001000002024401003b")
    answer = {"body": dot, "content_type": "image/gif", "headers": {"access-control-allow-origin": "*"}}
    wait_for_map(page)
    assert page.problems == []
    # Answered here: the request never leaves the browser.
    page.route(re.compile("nationalmap"), lambda route: (asked.append(route.request.url), route.fulfill(**answer)))
    page.get_by_text("Key and layers").click()
    page.get_by_label("Imagery").check()
    eventually(lambda: page.wait_for_timeout(100) or asked)
    assert re.search(r"/USGSImageryOnly/MapServer/tile/\d+/\d+/\d+$", asked[0])


def test_a_snapshot_works_offline_and_its_ages_move_on(scene, open_page):
    scene.ok("queue", "--all", "--output", scene.folder / "queue.html")
    page = open_page((scene.folder / "queue.html").as_uri())
    expect(page.locator(ROWS)).to_have_count(5)
    expect(page.locator("#notice")).to_contain_text("A snapshot")
    page.locator(ROWS, has_text=HOSTILE).click()
    expect(page.locator("#entry-title")).to_contain_text(HOSTILE)
    wait_for_map(page)
    check_accessibility(page)
    assert page.locator("main img").count() == page.get_by_role("button", name="Confirm").count() == 0
    age = page.inner_text("#entry time")
    page.evaluate("() => { const later = Date.now() + 10 * 864e5; Date.now = () => later; }")
    expect(page.locator("#entry time")).not_to_have_text(age)
