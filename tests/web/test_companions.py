"""serve --watch, against the local stand-in in services.py, and serve --demo."""

import json

import pandas as pd
import psutil
from app import eventually, serving
from served import feed
from world import pixel

from firesift.pipeline.demo import player


def test_serve_watch_fetches_scores_and_alerts_with_a_link_and_leaves_nothing_running(season, services):
    feed(services, N20=[pixel(on=pd.Timestamp.now("UTC").tz_localize(None) - pd.Timedelta(hours=1), frp=300)])
    season.ok("alerts", "add", f"{services.url.replace('http', 'json')}/hook", "--level", "review")
    with serving(season.url, "--watch") as app:
        (post,) = eventually(lambda: services.requests("hook"), 120)
        (row,) = eventually(lambda: [row for row in app.rows() if row["needs_review"]])
        assert f"{app.url}/#cluster={row['cluster_id']}" in json.loads(post["body"])["message"]
        children = psutil.Process(app.process.pid).children()
        app.process.kill()
        eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in children))
    assert children


def test_the_demos_day_brings_fires_one_by_one_with_their_surroundings(season, monkeypatch):
    player.write_places(folder := season.folder, 1)
    season.ok("load", folder)
    monkeypatch.setattr(player, "STEP", pd.Timedelta(hours=6))
    monkeypatch.setattr(player, "STEP_SECONDS", 0)
    before = season.value("SELECT max(snapshot_id) FROM queue_snapshots")
    player.play(season.url, print)
    assert season.value(f"SELECT count(*) FROM queue_snapshots WHERE snapshot_id > {before}") >= 3
    assert season.value(
        """SELECT count(*) FROM review_queue
        WHERE status = 'new' AND place ~ 'of .* County' AND road IS NOT NULL AND wind IS NOT NULL
            AND people_within_5km IS NOT NULL"""
    )
    assert season.value("SELECT count(*) FROM active_clusters WHERE is_nearest_fire")
    assert season.run("serve", "--demo", "--watch").exit_code == 2
