import subprocess
import sys
import threading
import time

import pytest
from world import HOSTILE, feature, pixel, square_km

from firesift.models.baselines import learners
from firesift.models.detection import boosting
from firesift.pipeline.database.connection import connect
from firesift.pipeline.report import tables
from firesift.pipeline.studies.detection import runner
from firesift.pipeline.studies.detection.data import Scope
from firesift.pipeline.studies.detection.plan import EXPERIMENTS
from firesift.pipeline.studies.severity import protocol

QUICK = ["--resamples", 20]


def figures(world, run="(SELECT max(run_id) FROM runs)"):
    return world.rows(
        f"SELECT experiment, model, regime, fold, setting, metric, value, ci_low FROM metrics "
        f"WHERE run_id = {run} ORDER BY metric_id"
    )


@pytest.fixture(scope="module")
def studied(new_world, season_template):
    def smaller(name, seed, whole=learners.paper_estimator):
        sizes = {"random_forest": {"n_estimators": 10}, "xgboost": {"n_estimators": 10}}
        sizes["mlp"] = {"mlpclassifier__hidden_layer_sizes": (8,)}
        return whole(name, seed).set_params(**sizes.get(name, {}))

    with new_world(season_template.name) as world:
        halves = {HOSTILE: (-118, 42), "East": (-106, 42)}
        world.ok(
            "load",
            world.geojson(
                *(feature(square_km(980, at), US_L3NAME=name, NA_L1NAME=name) for name, at in halves.items())
            ),
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(learners, "paper_estimator", smaller)
            patch.setitem(boosting.PAPER, "num_iterations", 20)
            world.printed = world.ok("study", *QUICK)
        yield world


def test_every_experiment_has_results_or_a_reason(studied):
    skipped = studied.value("SELECT skipped FROM runs WHERE job = 'study'")
    assert set(skipped) == {"leave_year_out", "leakage_audit", "errors_by_land_cover"}
    assert "Skipped in errors_by_land_cover: no land cover is loaded" in studied.printed
    measured = set(studied.column("SELECT experiment FROM metrics")) | {"worst_errors"}
    assert set(EXPERIMENTS) - measured == {"leave_year_out", "errors_by_land_cover"}
    assert studied.value("SELECT count(wildfire_km) FROM worst_errors") == 6
    keys = "run_id, experiment, model, regime, sampling, fold, setting, metric"
    assert studied.rows(f"SELECT {keys} FROM metrics GROUP BY {keys} HAVING count(*) > 1") == []


def test_every_published_figure_stands_beside_one_of_ours_in_some_table(studied):
    assert studied.value("SELECT count(published) FROM current_metrics") == studied.value(
        "SELECT count(*) FROM published_metrics WHERE experiment <> 'severity_scenes'"
    )
    assert {spec.experiment for specs in tables.DETECTION_STUDY.values() for spec in specs} >= set(EXPERIMENTS) - {
        "worst_errors"
    }


def test_the_audit_shows_which_split_leaks(studied):
    shared = dict(
        studied.rows(
            "SELECT regime, value FROM metrics WHERE metric = 'share_in_shared_fires' "
            "AND fold IS NULL AND setting = 'five folds'"
        )
    )
    assert shared["random"] > 0.9
    assert shared["event_aware"] == 0


def test_a_study_resumes_repeats_exactly_and_never_reuses_a_stale_fit(season):
    class InterruptedError(Exception):
        pass

    def stop_at_the_second_fit(message):
        if message.startswith("Fitted 2 "):
            raise InterruptedError

    only = ["--only", "ablation,confusion,importance", *QUICK]
    with pytest.raises(InterruptedError):
        runner.study(season.url, Scope(), only[1].split(","), progress=stop_at_the_second_fit)
    assert season.value("SELECT count(*) FROM runs WHERE job = 'study'") == 0
    assert "2 fits made, 2 reused" in season.ok("study", *only)
    resumed = figures(season)
    season.rows("TRUNCATE study_fits")
    assert "4 fits made" in season.ok("study", *only)
    assert figures(season) == resumed
    assert "0 reused" in season.ok("study", *only, "--seed", 1)
    season.add(pixel())
    assert "0 reused" in season.ok("study", *only)


def test_a_gap_a_missing_column_and_a_wrong_name(season):
    season.ok("study", "--only", "leakage_audit", "--gap-km", 40, "--labels", "paper", *QUICK)
    assert (
        season.value("SELECT min(value) FROM metrics WHERE regime = 'spatial_block' AND metric = 'nearest_km_min'")
        >= 40
    )
    season.rows("UPDATE detections SET confidence = NULL")
    assert "no confidence" in season.ok("study", "--only", "errors", *QUICK)
    assert "Choose from" in season.error("study", "--only", "everything")


def test_a_cluster_gives_the_same_numbers_even_when_a_worker_dies(season, tmp_path):
    from distributed import LocalCluster

    only = ["--only", "windows,ablation", *QUICK]
    season.ok("study", *only)
    alone = figures(season)
    season.rows("TRUNCATE study_fits")
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--nthreads=1"]
        options = ["--no-nanny", "--no-dashboard", "--host=127.0.0.1", f"--local-directory={tmp_path}"]
        workers = [subprocess.Popen([*command, *options]) for _ in range(2)]
        done_at_death = []

        def kill_one_midway():
            with connect(season.url) as connection:
                for _ in range(6000):
                    if done := connection.execute("SELECT FROM study_fits").rowcount:
                        workers[0].kill()
                        return done_at_death.append(done)
                    time.sleep(0.02)

        try:
            cluster.wait_for_workers(2, timeout=60)
            killer = threading.Thread(target=kill_one_midway)
            killer.start()
            assert "10 fits made" in season.ok("study", *only, "--scheduler", cluster.scheduler_address)
            killer.join()
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()
    assert done_at_death[0] < 10
    assert figures(season) == alone


@pytest.fixture(scope="module")
def report(new_world, studied):
    """Of the active model and both studies."""
    with new_world(studied.name) as world, pytest.MonkeyPatch.context() as patch:
        patch.setattr(protocol, "LOSSES", ["cross_entropy"])
        options = "--source chips --epochs 1 --architecture small --alpha 0.1 --beta 0 --resamples 20"
        world.ok("severity", "study", *options.split())
        world.ok("report", "--output", path := world.folder / "report.html")
        yield world, path.as_uri()


def test_the_report_leads_with_the_active_model_in_plain_words(report, page):
    world, address = report
    page.goto(address)
    caught, alarms, _, _, method = page.locator("#answers dd").all_inner_texts()
    figure = """SELECT value FROM current_metrics
        WHERE (experiment, setting, metric) = ('validation_tiers', 'all fires', '{}')"""
    assert f"put {world.value(figure.format('first_pass_recall')):.0%} on the review list" in caught
    assert alarms.startswith(f"{world.value(figure.format('false_alarms_per_day')):.1f} a day")
    used, labelled = (
        world.value(f"SELECT count(*) FROM training_set JOIN detections USING (detection_id) WHERE {period}")
        for period in ("acquired_at < '2024-10-01'", "true")
    )
    assert used < labelled
    assert f"That used {used:,} detections" in method
    assert "F1" not in page.inner_text("body").split("Study: ")[0]
    assert page.locator("table:visible").count() == 0


def test_the_report_holds_both_studies_and_defines_its_terms(report, page):
    world, address = report
    page.goto(address)
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 9
    assert all(widths)
    random = world.value(
        """SELECT value FROM metrics WHERE (experiment, model, regime, sampling, metric)
        = ('regimes', 'lightgbm_coordinates', 'random', 'balanced', 'f1') AND fold IS NULL"""
    )
    assert f"F1 {random:.2f}" in page.locator("#detection-study .findings li").first.inner_text()
    assert "On chips, the network" in page.inner_text("#severity-study .findings")
    text = page.inner_text("body")
    for words in (HOSTILE, "paper 0.985", "Large 29 or more"):
        assert words in text
    undefined = """tables => tables.flatMap(table => [...table.querySelectorAll('thead th')]
        .map(each => each.textContent)
        .filter(name => ![...table.querySelectorAll('dt')].some(term => term.textContent == name)))"""
    assert page.eval_on_selector_all("details:has(> .meanings)", undefined) == []
    assert world.rows("SELECT metric FROM metrics WHERE value NOT BETWEEN ci_low - 1e-9 AND ci_high + 1e-9") == []
