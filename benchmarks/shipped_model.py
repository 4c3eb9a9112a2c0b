"""Train the model that firesift ships, on all the real data that has labels, and measure its card.

The same recipe is fitted twice: without the held-out periods, to be judged on them, and then on everything. Given a
folder, it keeps its database and both fits there, and a second run takes up where the first ended.
"""

import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import other_maps
import pandas as pd
import real_data

import firesift
from firesift.models import inputs, metrics
from firesift.models.bundle import archive, card
from firesift.models.bundle.archive import Bundle, Part
from firesift.models.detection import classifier
from firesift.models.detection.lineup import lineups
from firesift.models.evaluation import sightings
from firesift.models.evaluation.alerts import Alerts
from firesift.models.forecast import trees as forecast
from firesift.models.splits import ALL
from firesift.pipeline.database.connection import connect, create_database, drop_database, scalar, with_database
from firesift.pipeline.database.costs import read_matrix
from firesift.pipeline.database.embedded import Server
from firesift.pipeline.features import samples
from firesift.pipeline.features import store as features
from firesift.pipeline.features.covariates import covariates
from firesift.pipeline.training import registry
from firesift.pipeline.training.job import training_rows

DATA = real_data.folder()
FILES = """regions rasters weather/stations_daily.csv.gz west incidents california_2023 hms_2022 conus_winter_2021
    conus_week_2020 older_west/detections_2019.csv.gz"""
# The incident lists are complete to the end of these, though the perimeters alone would not show it.
COVERED = {"spring_2025": ("2025-01-01", "2025-04-01"), "summer_2026": ("2026-01-01", "2026-07-15")}
WEST, SPRING, SUMMER = HELD_OUT = [
    ("2024-01-01", "2025-01-01"),
    ("2025-03-25", "2025-04-02"),
    ("2026-06-24", "2026-07-16"),
]
# They serve only the calibration and the review threshold.
FOLDS = 3
SEED, MOST_BYTES = 42, 5_000_000
LEARNT_FROM = [
    "{viirs:,} VIIRS detections and {fires:,} wildfires: the western US in 2022-24 and for a week of 2020; the whole "
    "US from January to July 2022, for ten days of early 2025, and for five weeks of summer 2026",
    "{goes:,} GOES pixels: NOAA's edited points of January to July 2022, and scans of 31 May to 15 July 2026",
    "NASA FIRMS and NOAA's hot pixels, labelled by NIFC's perimeters and incident lists",
    "MODIS land cover, elevation, and daily weather observed at NOAA's stations",
]
WEAK = [
    "It finds far fewer new fires without history and maps. firesift watch fetches them.",
    "In winter, and in the eastern burning season, it can hardly tell a wildfire from a planned burn.",
    "The East's records miss many fires, so its probabilities are too low there.",
    "It has seen the East only from January to July, and NOAA-21 for ten days.",
    "Most of its detections had no brightness, scan or track, so it makes little use of them.",
    "It has never seen a real weather forecast, so its figures with observed weather are upper bounds.",
    "Its GOES pixels were thinned, without cloudy or doubtful ones. It has not been measured on whole scans.",
    "Its scores for the places and days that it learnt from flatter it. They have the basis in_sample.",
]


@contextmanager
def folder():
    with TemporaryDirectory() as temporary:
        server = Server(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
        try:
            yield server.home, server.start()
        finally:
            server.stop()


def load_everything(url):
    database = firesift.connect(url)
    if database.sql("SELECT * FROM coverage WHERE stated_for IS NOT NULL").shape[0] < len(COVERED):
        database.load(*(DATA / name for name in FILES.split()))
        for name, days in COVERED.items():
            database.load(DATA / name, covers=days)


def during(moments, *periods):
    days = moments.dt.tz_localize(None)
    return np.any([days.between(first, end, "left") for first, end in periods], axis=0)


def without_folds(features, settings, boosters):
    """Only the trees that were fitted on everything fit within the size."""
    whole = {key: text for key, text in boosters.items() if key.split("/")[-1] == str(ALL)}
    return Part(features=features, settings=settings | {"fold_of_block": {}}, boosters=whole)


def fitted(path, viirs, goes, days, rasters, class_starts):
    def part(rows, kind, names=None):
        model, _ = classifier.train(rows, kind, rasters, seed=SEED, features=names, most_folds=FOLDS)
        print(f"{path.stem}: fitted {kind} with {len(model.features)} features", flush=True)
        return without_folds(**model.part())

    if not path.exists():
        stand_ins = {name: part(viirs, "context", inputs.without(name)) for name in inputs.STAND_INS}
        sizes, _ = forecast.train(days, class_starts, SEED)
        of_size = without_folds(sizes.settings["features"], sizes.settings | {"rasters": rasters}, sizes.boosters)
        no_card = card.card([], {}, [])
        archive.write(Bundle("context", part(viirs, "context"), no_card, stand_ins, part(goes, "goes"), of_size), path)
    return archive.read(path)


def figures(rows, scores, alarms=2, by_detection=True):
    """Alarms are false ones a day, over the whole area of the rows."""
    alerts, priority = Alerts(rows[Alerts.COLUMNS]), scores.priority.to_numpy()
    hits = alerts.hits(priority, alerts.threshold(priority, alarms))
    every, large = (hits["first_pass_recall", kind] for kind in ("all fires", "1,000 acres or more"))
    found = metrics.evaluate(alerts.y, scores.probability, ["f1", "ece"]) if by_detection else {}
    return {card.MEASURES[name]: value for name, value in found.items()} | {
        f"of {len(every):,} wildfires flagged on their first pass, at {alarms} false alarms a day": every.mean(),
        f"of the {len(large):,} that reached 1,000 acres": large.mean(),
    }


@contextmanager
def empty_database(url):
    with connect(with_database(url, "postgres")) as admin:
        drop_database(admin, "trial")
        create_database(admin, "trial")
    firesift.connect(trial := with_database(url, "trial"))
    with connect(trial) as connection:
        yield firesift.connect(trial), connection


def lone_weeks(url, model, west):
    """Every seven days of 2024 as a file of their own, in a database that holds nothing."""
    given = pd.read_csv(DATA / "west/detections_2024.csv.gz")
    with empty_database(url) as (database, connection):
        with connection.transaction():
            registry.use(connection, registry.add_file(connection, model))
        weeks = given.groupby((pd.to_datetime(given.acq_date).dt.day_of_year - 1) // 7)
        scored = pd.concat(database.classify(week) for _, week in weeks)
    moments = pd.to_datetime(
        scored.acq_date + scored.acq_time.astype(str).str.zfill(4), format="%Y-%m-%d%H%M", utc=True
    )
    key = ["latitude", "longitude", "acquired_at"]
    return west[key].merge(scored.assign(acquired_at=moments).drop_duplicates(key), "left", key)


def on_other_maps(url, home, rows):
    with empty_database(url) as (database, connection):
        database.load(*other_maps.write(DATA / "rasters", home))
        return rows.assign(**covariates(connection, rows))


def without_weather(rows):
    return rows.assign(**{name: np.nan for name, each in inputs.DECLARED.items() if each.theme == "weather"})


def skill(model, days, fires, matrix):
    seen = fires.among(days.cluster_day_id)
    actual, chances = seen.severity.to_numpy(int), fires.gravest(days.cluster_day_id, model.predict(days), matrix)
    errors, by_size = (sightings.ranked_errors(actual, each).sum() for each in (chances, sightings.by_size(seen)))
    return {card.MEASURES["skill"]: 1 - errors / by_size}


def tests(url, home, held_out, viirs, goes, days, fires, matrix):
    models, sizes = lineups(held_out), forecast.Forecast(held_out.forecast["boosters"], held_out.forecast["settings"])
    west, spring, summer = (viirs[during(viirs.acquired_at, period)].copy() for period in HELD_OUT)
    dry, score = without_weather(west), models["VIIRS"].score
    goes, days = goes[during(goes.acquired_at, SUMMER)], days[during(days.day, WEST)]
    no_maps = dry.assign(**dict.fromkeys(inputs.COVARIATES, np.nan))
    return {
        "The West in 2024, from a lone 7-day file with nothing else loaded": figures(
            west, lone_weeks(url, home / "held_out.zip", west)
        ),
        "The West in 2024, with history": figures(west, score(no_maps)),
        "The West in 2024, with history and maps": figures(west, score(dry))
        | skill(sizes, without_weather(days), fires, matrix),
        "The same, on simulated finer maps with WorldCover's classes": figures(
            west, score(on_other_maps(url, home, dry))
        ),
        "The West in 2024, with history, maps and observed weather": figures(west, score(west))
        | skill(sizes, days, fires, matrix),
        "The whole US, 25 March to 1 April 2025, three satellites, with maps": figures(spring, score(spring), 40),
        "The whole US, 24 June to 15 July 2026, VIIRS, with maps": figures(summer, score(summer), 10),
        "The same weeks, GOES": figures(goes, models["GOES"].score(goes), 10, by_detection=False),
    }


def main():
    with folder() as (home, url):
        load_everything(url)
        with connect(url) as connection, features.up_to_date(connection, "context"):
            viirs, goes = (training_rows(connection, kind, None) for kind in ("context", "goes"))
            days, fires = samples.with_targets(connection), samples.fire_sightings(connection)
            common = features.raster_schemes(connection), scalar(connection, "SELECT class_starts()")
            matrix = read_matrix(connection)[1]
        # Without records a day's fires cannot be told from its flares.
        days = days[days.day.dt.year.isin(viirs.acquired_at.dt.year)].reset_index(drop=True)
        rest = (
            rows[~during(moments, *HELD_OUT)].reset_index(drop=True)
            for rows, moments in ((viirs, viirs.acquired_at), (goes, goes.acquired_at), (days, days.day))
        )
        held_out = fitted(home / "held_out.zip", *rest, *common)
        scored = tests(url, home, held_out, viirs, goes, days, fires, matrix)
        counts = {"viirs": len(viirs), "fires": viirs.fire_id.nunique(), "goes": len(goes)}
        learnt_from = [line.format(**counts) for line in LEARNT_FROM]
        learnt_from.append("The figures below are of the same recipe, fitted without the periods that they name.")
        print(*card.lines(its_card := card.card(learnt_from, scored, WEAK)), sep="\n", flush=True)
        whole = fitted(home / "whole.zip", viirs, goes, days, *common)
        archive.write(replace(whole, card=its_card), home / "shipped.zip")
        content = (home / "shipped.zip").read_bytes()
    assert len(content) <= MOST_BYTES, f"It has {len(content):,} bytes."
    archive.SHIPPED.write_bytes(content)


if __name__ == "__main__":
    main()
