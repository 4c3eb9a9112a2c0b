import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from effects import Done, effect_of
from heat import front, see
from served import feed, whole_year
from world import perimeter, pixel, square_km

from firesift.models.detection import boosting
from firesift.pipeline.cli.serve import serve
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.demo import player
from firesift.pipeline.demo import scenes as simulate
from firesift.pipeline.home import default_home
from firesift.pipeline.studies.severity import protocol
from firesift.pipeline.training import networks

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
# Added to a documented command, so that it ends soon.
SMALL = "--epochs 1 --architecture small"
SHORTCUTS = {
    "watch": "--once",
    "study": "--only confusion --resamples 20",
    "severity train": SMALL,
    "severity study": f"{SMALL} --alpha 0.1 --beta 0.02 --size 16 16 --resamples 20 --seeds 1",
}


def blocks(language, *pages):
    return [block for page in pages or PAGES for block in re.findall(f"```{language}\n(.*?)```", PAGES[page], re.S)]


def commands(page):
    lines = [
        line.replace("make demo", "firesift demo") for block in blocks("sh", page) for line in re.split("\n|&&", block)
    ]
    return [words[1:] for line in lines if (words := shlex.split(line, comments=True))[:1] == ["firesift"]]


def test_every_documented_query_gives_rows(season):
    season.add(pixel(on="2025-07-25 20:00", frp=900))
    season.rows("UPDATE cluster_store SET probability = 1")
    season.ok("score")
    assert len(blocks("sql")) > 10
    for query in blocks("sql"):
        assert season.rows(query), query


def put_the_files_that_the_docs_name(world, services):
    whole_year(world, services)
    feed(services, N=[pixel(on="2025-07-25 20:00", frp=900)])
    for folder in ("my-data", "perimeters"):
        (world.folder / folder).mkdir()
        shutil.copy(world.folder / "simulated_perimeters_2024.geojson", world.folder / folder)
    shutil.copy(world.folder / "simulated_viirs_2024.csv", world.folder / "my-data")
    shutil.copy(world.csv(front(40)), world.folder / "firms_7_days.csv")
    for name in ("viirs_2024.csv", "viirs-snpp_2024_United_States.csv"):
        shutil.copy(world.csv([pixel()]), world.folder / name)
    shutil.copy(world.folder / "cover.tif", world.folder / "land_cover.tif")
    shutil.copy(services.folder / "states.zip", world.folder)
    shutil.make_archive("park_fire", "zip", base_dir=world.geojson(perimeter("Park", square_km(2))).name)
    simulate.write_scenes(world.folder / "WildfireSpreadTS", fires=8, size=(20, 20))


def add_the_year_before(world):
    rows = (world.folder / "simulated_viirs_2024.csv").read_text().replace("2024-02-29", "2024-02-28")
    fires = (world.folder / "simulated_perimeters_2024.geojson").read_text()
    fires = fires.replace("FireDiscoveryDateTime", "Hidden").replace("FireOutDateTime", "Withheld")
    world.ok(
        "load", world.text(rows.replace("2024-", "2023-")), world.text(fires.replace("2024-", "2023-"), ".geojson")
    )


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_every_documented_command_has_its_effect(season, services, monkeypatch, request, page):
    request.addfinalizer(Server(default_home()).stop)
    monkeypatch.chdir(season.folder)
    monkeypatch.setattr(protocol, "Plan", partial(protocol.Plan, alphas=[0.1], betas=[0], architectures=["small"]))
    monkeypatch.setattr(
        simulate, "write_scenes", lambda folder, fires, size, write=simulate.write_scenes: write(folder, 8, 8, size)
    )
    monkeypatch.setattr(player, "write_season", partial(player.write_season, scale=0.3))
    monkeypatch.setattr(protocol, "LOSSES", ["cross_entropy"])
    monkeypatch.setattr(networks, "LOSSES", ["hybrid"])
    monkeypatch.setitem(boosting.PAPER, "num_iterations", 20)
    put_the_files_that_the_docs_name(season, services)
    if page in ("model.md", "study.md"):
        add_the_year_before(season)
    if page in ("queue.md", "first-day.md"):
        season.ok("load", "states.zip")
    if page in ("export.md", "places.md"):
        see(season, pixel(), *front(30))
    if page == "database.md":
        season.url = ""
    # The README's own test runs these, which are slow. They would have loaded the states.
    done = [words for words in commands("README.md") if words[0] == "run" and page != "README.md"]
    for words in (each for each in commands(page) if each not in done):
        shortcut = SHORTCUTS.get(words[0]) or SHORTCUTS.get(" ".join(words[:2]), "")
        if words[0] == "serve":
            # It never ends. tests/web runs it, and here its options are read.
            assert serve.make_context("serve", words[1:]).params["port"]
            continue
        words, saved_as = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
        words = [*words, *shortcut.split()]
        said = season.ok(*words, input="a long password")
        assert effect_of(words)(Done(season, words, said)), (words, said)
        if saved_as:
            Path(saved_as).write_text(said)


def test_the_schema_reference_is_current(db):
    assert db.ok("db", "describe") == PAGES["schema.md"], "run make docs"


def test_every_link_leads_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
            assert (ROOT / ("" if page == "README.md" else "docs") / (target or page)).exists(), (page, target)
            headings = re.findall("^#+ (.*)", PAGES[Path(target).name or page], re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page,
                anchor,
            )
