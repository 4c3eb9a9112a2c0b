import re
import socket

import psycopg
import pytest
from app import PASSWORD, TOKEN, eventually, serving

from firesift.pipeline.database.roles import app_url

OPEN = {"/api/session", "/api/pulse"}


def test_a_stranger_gets_no_data_from_any_route(still_app):
    paths = still_app.get("/api/openapi.json")["paths"]
    assert len(paths) > 12
    for credentials in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic ?"}, {"Cookie": "firesift=1"}):
        stranger = still_app.client(headers=credentials)
        for path, methods in paths.items():
            for method in methods if path not in OPEN else []:
                assert stranger.request(method, re.sub(r"{\w+}", "1", path)).status_code == 401, path
        assert stranger.get("/api/pulse").json() == {"visitor": None}
    assert still_app.client().get("/api/queue", params={"token": TOKEN}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "fires.example.org"}, 400),
        ({"Host": "[::1"}, 400),
        ({"Origin": "https://fires.example.org"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_sites_name_or_page_is_refused(still_app, headers, status):
    assert still_app.http.get("/api/queue", headers=headers).status_code == status
    assert still_app.http.post("/api/verdicts", headers=headers).status_code == status


def test_every_answer_has_the_policy_and_large_requests_are_refused(still_app):
    for path in ("/", "/api/queue", "/nothing", "/static/..%2Fapp.py"):
        policy = still_app.http.get(path).headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy
    assert still_app.http.get("/static/..%2Fapp.py").status_code == 404
    assert still_app.http.get("/api/queue").headers["cache-control"] == "no-store"
    assert still_app.client().post("/api/session", json={"password": "x" * 100_000}).status_code == 413
    assert still_app.http.get("/api/queue", params={"near": "x" * 5000}).status_code == 414
    assert PASSWORD not in still_app.client().post("/api/session", json={"password": [PASSWORD]}).text


def sign_in(app, login, password=PASSWORD):
    client = app.client()
    return client, client.post("/api/session", json={"login": login, "password": password})


def test_named_users_have_their_role_and_name_until_their_password_changes(scene, app):
    (sam, reply), (val, _) = sign_in(app, " Sam"), sign_in(app, "val")
    assert re.search("httponly; samesite=strict", reply.headers["set-cookie"])
    verdict = {"clusters": val.get("/api/queue").json()["clusters"][:1], "verdict": "confirm", "reviewer": "The chief"}
    assert val.post("/api/verdicts", json=verdict).status_code == 403
    assert sam.post("/api/verdicts", json=verdict).status_code == 200
    assert scene.rows("SELECT reviewer, database_user FROM verdicts") == [("Sam Reyes", f"{scene.name}_app")]
    gis = app.client(auth=("val", PASSWORD))
    assert gis.get("/ogc").status_code == 200

    scene.ok("users", "password", "sam", input="another long password")
    scene.ok("users", "remove", "val")
    eventually(lambda: {each.get("/api/queue").status_code for each in (sam, val, gis)} == {401})
    assert scene.ok("users", "list").split() == ["login,name,role", "sam,Sam", "Reyes,reviewer"]
    assert scene.value("SELECT password_hash FROM app_users").startswith("$argon2id$")

    guesses = [sign_in(app, "sam", f"guess {number}")[1].status_code for number in range(6)]
    assert guesses == [401] * 5 + [429]
    assert sign_in(app, "sam", "another long password")[1].status_code == 429
    assert app.http.get("/api/queue").status_code == 200


def test_the_apps_account_only_reads_and_reviews(scene):
    with psycopg.connect(url := app_url(scene.url), autocommit=True) as connection:
        for statement in (
            "DELETE FROM detections",
            "UPDATE app_users SET role = 'reviewer'",
            "TABLE subscription_addresses",
            "TABLE accounts",
            "INSERT INTO cluster_notes (cluster_id, note, reviewer, database_user) VALUES (1, '', '', '')",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)
    assert app_url(url) == url
    scene.url = scene.ok("db", "url", "--role", "reader").strip()
    assert "cannot serve the app" in scene.error("serve", "--port", 0)


def test_behind_a_proxy_it_answers_to_its_public_name_and_keeps_its_own_token(still_scene):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options, links = ["--port", port, "--public-url", "https://Fires.example.org/"], []
    for _ in range(2):
        with serving(still_scene.url, *options, FIRESIFT_TOKEN="") as app:
            links.append(app.link)
            app.url = f"http://127.0.0.1:{port}"
            proxy = app.client(headers={"Host": "fires.example.org", "Origin": "https://fires.example.org"})
            token = app.link.removeprefix("https://fires.example.org/#token=")
            assert "secure" in proxy.post("/api/session", json={"token": token}).headers["set-cookie"]
            landing = proxy.get("/ogc", headers={"Authorization": f"Bearer {token}"}).json()
            assert landing["links"][0]["href"] == "https://fires.example.org/ogc"
            assert "Cannot listen" in still_scene.error("serve", "--port", port)
    assert links[0] == links[1]
    assert len(token) > 40


def test_a_careless_set_up_is_refused(scene, monkeypatch):
    assert "--public-url" in scene.error("serve", "--host", "0.0.0.0")
    monkeypatch.setenv("FIRESIFT_TOKEN", "short")
    assert "16 characters" in scene.error("serve", "--public-url", "https://fires.example.org")
    assert "from 10" in scene.error("users", "add", "kim", input="short")
    assert "already" in scene.error("users", "add", "SAM", input=PASSWORD)
    assert "no user kim" in scene.error("users", "remove", "kim")
