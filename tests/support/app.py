"""The real serve command in a process of its own, and browsers that complain of anything amiss."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import pytest
from world import FIRESIFT

TOKEN, PASSWORD = "a token for the tests", "a long password"
DESKTOP = {"viewport": {"width": 1300, "height": 720}, "color_scheme": "dark"}
PHONE = {"viewport": {"width": 375, "height": 740}, "is_mobile": True, "has_touch": True, "color_scheme": "light"}
BROWSER_FLAGS = ["--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# What software rendering has to say of itself.
NOISE = ("GPU stall", "software WebGL")


@dataclass
class App:
    link: str
    process: subprocess.Popen

    def __post_init__(self):
        self.url = self.link.partition("/#")[0]
        self.http = self.client(headers={"Authorization": f"Bearer {TOKEN}"})

    def client(self, **settings):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=30, **settings)

    def get(self, path, **parameters):
        reply = self.http.get(path, params=parameters or None)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def rows(self, **filters):
        """From west to east."""
        return sorted(self.get("/api/queue", **filters)["clusters"], key=lambda row: row["longitude"])

    def judge(self, clusters, verdict, **more):
        return self.http.post("/api/verdicts", json={"clusters": clusters, "verdict": verdict} | more)


@contextmanager
def serving(url, *options, **environment):
    """With no URL, on the embedded database."""
    settings = {"FIRESIFT_TOKEN": TOKEN, "FIRESIFT_DATABASE_URL": url or ""} | environment
    command = [*FIRESIFT, "serve", "--port", "0", *map(str, options)]
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = process.stdout.readline().strip()
            assert "/#token=" in link
            yield App(link, process)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(20)


def eventually(look, seconds=30):
    """The first true result."""
    until = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < until, "it never came"
        time.sleep(0.1)
    return found


def add_user(world, login, name, role):
    world.ok("users", "add", login, "--name", name, "--role", role, input=f"{PASSWORD}\n")


@contextmanager
def browsing():
    """Gives a function that opens an address in a fresh profile. No request leaves that address's own site."""
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright

    def open_page(address, device=DESKTOP):
        page = browser.new_context(timezone_id="America/Boise", reduced_motion="reduce", **device).new_page()
        own = (address.partition("#")[0], "data:", "blob:")
        page.route(
            lambda url: not url.startswith(own), lambda route: (problems.append(route.request.url), route.abort())
        )
        page.on("console", lambda said: any(noise in said.text for noise in NOISE) or problems.append(said.text))
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.set_default_timeout(20_000)
        page.goto(address)
        page.problems = problems
        return page

    problems = []
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=BROWSER_FLAGS)
        yield open_page
    assert problems == []


def check_accessibility(page):
    from axe_playwright_python.sync_playwright import Axe

    # The check fetches the styles again, which a snapshot's policy forbids.
    found = Axe().run(page, options={"preload": False}).response
    assert len(found["passes"]) > 10
    assert [(each["id"], [node["html"][:200] for node in each["nodes"]]) for each in found["violations"]] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
