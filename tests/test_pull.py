"""Pulling from Label Studio: a loopback server and, on request, a real one."""

import json
import os
import socket
import time
from pathlib import Path

import pytest

import annolab
from annolab.core.options.reading import ReadOptions
from annolab.core.settings import ServerSettings
from annolab.ingest.cleaning import clean
from annolab.ingest.parsing import Parsed
from annolab.tools.label_studio import client
from annolab.tools.label_studio.server import fetch_project
from tests.tools import real_studio
from tests.tools.loopback import LEGACY, PERSONAL, Studio, serving
from tests.tools.support import annotation, answers, load, picked, result, rows, task

CONFIG = """<View>
  <Text name="text" value="$text"/>
  <Choices name="tone" toName="text">
    <Choice value="Cross" alias="c"/><Choice value="Glad" alias="g"/>
  </Choices>
  <Choices name="topics" toName="text" choice="multiple">
    <Choice value="Cost"/><Choice value="Speed"/>
  </Choices>
  <Rating name="stars" toName="text" maxRating="4"/>
</View>"""
TONES = {1: "cccggggc", 2: "cccgggcg"}  # 6 of 8 alike, and even shares: kappa is 0.5
OTHERS = [picked("Cost", question="topics"), result("stars", "rating", rating=2)]
EXECUTABLE = "ANNOLAB_TEST_LABEL_STUDIO"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", PERSONAL)
    monkeypatch.setattr(client, "PAUSES", (0, 0, 0))


@pytest.fixture
def studio():
    tasks = [
        task(n, *(annotation(2 * n + u, u, picked(TONES[u][n]), *OTHERS) for u in TONES))
        for n in range(8)
    ]
    users = [{"id": 1, "email": "ana@example.com"}, {"id": 2, "email": "ben@example.com"}]
    with serving(Studio({"label_config": CONFIG}, users, tasks, page_size=3)) as server:
        yield server


@pytest.fixture
def pull(run):
    def pull(url, *more, project=1, code=0):
        words = ["pull", "label-studio", "--url", url, "--project", project, "--round", "one"]
        done = run(*words, *more, code=code)
        assert not any(secret in done.output for secret in (PERSONAL, LEGACY, "simulated.access"))
        assert code == 0 or not Path("annolab.db").exists()
        return done

    return pull


def fetched(url, project=1):
    options = ReadOptions(round="one")
    raw, _ = fetch_project(ServerSettings(url=url, project=project), options, 30)
    return clean(Parsed.of_export(raw, options), options)


def kappa(run):
    (tone,) = run("agreement", "--question", "tone", "--json").json["questions"]
    return tone["coefficients"]["conger"]["value"]


def on_page(number, *replies):
    """Give these replies to requests for a page, and then behave."""
    waiting = list(replies)
    return lambda path, query: query.get("page") == str(number) and waiting and waiting.pop(0)


def test_a_pull_stores_every_page_and_no_token(studio, pull, run):
    assert pull(studio.url, "--json").json["added"] == 8 * 2 * 3
    assert kappa(run) == pytest.approx(0.5)
    assert [query["page"] for _, query, _ in studio.requests if query] == ["1", "2", "3"]
    assert b"simulated." not in Path("annolab.db").read_bytes()
    again = pull(studio.url, "--json").json
    assert (again["added"], again["unchanged"]) == (0, 48)


def test_python_pulls_too_and_a_dry_run_stores_nothing(studio):
    with annolab.open() as project:
        receipt = project.pull_label_studio(studio.url, 1, round="one", dry_run=True)
    assert receipt.to_dict()["added"] == 48
    assert not Path("annolab.db").exists()


def test_names_and_question_types_come_from_the_server(studio):
    table = fetched(f"{studio.url}/projects/1/data?tab=3")
    assert table.labels.reviewers.values == ["ana@example.com", "ben@example.com"]
    types = {name: question.type for name, question in table.questions.items()}
    assert types == {"tone": "nominal", "topics": "multi", "stars": "ordinal"}
    assert table.questions["stars"].categories == ("1", "2", "3", "4")


def test_names_come_from_the_annotations_where_users_may_not_be_listed(studio):
    studio.interrupt = lambda path, query: path == "/api/users/" and (403, {"detail": "No."})
    for each in studio.tasks:
        each["annotations"][0]["created_username"] = "Ana Example ana@example.com, 1"
    assert fetched(studio.url).labels.reviewers.values == ["ana@example.com", "2"]


def test_an_access_token_that_expires_half_way_is_refreshed(studio):
    def expire(path, query):
        if query.get("page") == "2" and studio.refreshes == 1:
            studio.access = None

    studio.interrupt = expire
    assert len(fetched(studio.url).labels) == 48
    assert studio.refreshes == 2


def test_a_legacy_token_works_where_it_is_allowed(studio, pull, monkeypatch):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", f"{LEGACY}\n")
    assert "legacy tokens switched off" in pull(studio.url, code=1).output
    studio.legacy_tokens = True
    assert pull(studio.url, "--json").json["added"] == 48


@pytest.mark.parametrize("value", ["", "wrong", "a.wrong.one", "two\nlines", "tökén"])
def test_a_missing_or_wrong_token_is_named_but_not_shown(studio, pull, monkeypatch, value):
    monkeypatch.setenv("LABEL_STUDIO_API_KEY", value)
    output = pull(studio.url, code=1).output
    assert "LABEL_STUDIO_API_KEY" in output
    assert "wrong.one" not in output and "lines" not in output


def test_passing_failures_are_retried(studio):
    studio.interrupt = on_page(2, (503, b""), (None, b""), (429, b"", ("Retry-After", "0")))
    assert len(fetched(studio.url).labels) == 48


@pytest.mark.parametrize(
    ("reply", "cause", "attempts"),
    [
        ((500, {"detail": f"Failed for {PERSONAL}"}), "answered 500", 4),
        ((None, b""), "connection", 4),
        ((403, {"detail": "Forbidden"}), "may read the whole project", 1),
        ((404, {"detail": "Invalid page."}), "Tasks were deleted", 1),
        ((200, {"total": 7, "tasks": []}), "Tasks were deleted", 1),
        ((200, b'{"total": 8, "tasks": [{"id'), "cut short", 1),
        ((200, b"<html>Sign in</html>"), "does not answer as Label Studio", 1),
        ((200, {"total": 8, "tasks": [7]}), "not as Label Studio writes", 1),
    ],
)
def test_a_failure_half_way_stores_nothing(studio, pull, reply, cause, attempts):
    studio.interrupt = on_page(2, *[reply] * 9)
    assert cause in pull(studio.url, code=1).output
    assert sum(query.get("page") == "2" for _, query, _ in studio.requests) == attempts


def test_a_slow_server_is_given_up_on(studio, pull):
    studio.interrupt = lambda path, query: time.sleep(0.3) or (None, b"")
    assert (
        "did not answer within 0.05 seconds" in pull(studio.url, "--timeout", 0.05, code=1).output
    )


@pytest.mark.parametrize("path", ["/api/token/refresh/", "/api/tasks/"])
def test_a_redirect_is_not_followed(studio, pull, path):
    with serving(Studio({}, [], [])) as other:
        moved = (307, b"", ("Location", other.url + path))
        studio.interrupt = lambda asked, query: asked == path and moved
        assert f"redirects to {other.url}" in pull(studio.url, code=1).output
    assert other.requests == []


def test_plain_http_goes_through_no_proxy(studio, monkeypatch):
    with serving(Studio({}, [], [])) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert len(fetched(studio.url).labels) == 48
    assert proxy.requests == []


def test_a_wrong_project_or_address_or_an_empty_project(studio, pull):
    assert "--project" in pull(studio.url, project=99, code=1).output
    assert "--url" in pull(f"{studio.url}/elsewhere", code=1).output
    assert "hunter2" not in pull(studio.url.replace("//", "//ana:hunter2@"), code=2).output
    assert "http or https" in pull(studio.url.removeprefix("http://"), code=2).output
    studio.tasks = []
    assert "no labels" in pull(studio.url, code=1).output


@pytest.fixture
def recorded(shared):
    folder = shared / "samples/tools"

    def read(name):
        return json.loads((folder / name).read_text("utf-8"))

    pages = [read(f"label_studio/api/tasks_page{n}.json")["tasks"] for n in (1, 2, 3)]
    project, users = read("label_studio/api/project.json"), read("label_studio/api/users.json")
    with serving(Studio(project, users, [task for page in pages for task in page])) as server:
        server.exchanges, server.folder = read("label_studio/api/exchanges.json"), folder
        yield server


def test_the_loopback_server_answers_as_the_recorded_one_did(recorded):
    recorded.access = "valid"
    credentials = {
        "no credentials": "",
        "legacy token while legacy tokens are disabled (default)": f"Token {LEGACY}",
        "personal access token sent directly as Bearer": f"Bearer {PERSONAL}",
        "personal access token sent as Token": f"Token {PERSONAL}",
    }
    used = ("/api/projects/1/", "/api/projects/99/", "/api/users/")
    compared = 0
    for exchange in recorded.exchanges:
        path, note = exchange["path"], exchange["note"]
        if note in credentials or path in used or "fields=all" in path:
            status, body = recorded.answer("GET", path, credentials.get(note, "Bearer valid"), b"")
            assert status == exchange["status"]
            if "file" in exchange:
                real = json.loads((recorded.folder / exchange["file"]).read_text("utf-8"))
                assert body == (real if path in used else {key: real[key] for key in body})
            else:
                assert body["detail"] == exchange["body"]["detail"]
            compared += 1
    assert compared == 11


def test_the_recorded_project_gives_what_its_export_does(recorded):
    table = fetched(recorded.url)
    export = load(recorded.folder / "label_studio/round1_snapshot_expanded.json")
    assert {row[1:] for row in rows(table)} == {row[1:] for row in rows(export)}
    assert len(answers(table, "sentiment")) == 22 + 2  # the manifest's labels and predictions
    assert table.reading.skipped["skip"] == 4


@pytest.mark.skipif(
    not os.environ.get(EXECUTABLE), reason=f"{EXECUTABLE} does not name a label-studio executable"
)
def test_a_real_label_studio(tmp_path, pull, run, monkeypatch):
    with real_studio.running(os.environ[EXECUTABLE], tmp_path) as url:
        people = {1: real_studio.signed_in(url, "login", "ana@example.com")}
        people[2] = real_studio.signed_in(url, "signup", "ben@example.com")
        ana = people[1]
        number = ana("/api/projects/", {"title": "Simulated", "label_config": CONFIG})["id"]
        texts = [{"text": f"Simulated message {n}."} for n in range(300)]  # over one page
        ids = ana(f"/api/projects/{number}/import?return_task_ids=true", texts)["task_ids"]
        for n, task_id in enumerate(ids[:4] + ids[-4:]):
            for user, call in people.items():
                call(
                    f"/api/tasks/{task_id}/annotations/",
                    {"result": [picked(TONES[user][n]), *OTHERS]},
                )
        ana(f"/api/tasks/{ids[9]}/annotations/", {"result": [picked("c")], "was_cancelled": True})
        legacy = ana("/api/current-user/token", method="GET")["token"]

        monkeypatch.setenv("LABEL_STUDIO_API_KEY", legacy)
        assert "legacy tokens switched off" in pull(url, project=number, code=1).output
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", ana("/api/token/", {})["token"])
        assert "--project" in pull(url, project=99, code=1).output
        receipt = pull(url, "--json", project=number).json
        assert (receipt["added"], receipt["skipped"]) == (48, 1)
        assert receipt["questions"]["topics"]["type"] == "multi"
        assert kappa(run) == pytest.approx(0.5)

        ana("/api/jwt/settings", {"api_tokens_enabled": True, "legacy_api_tokens_enabled": True})
        monkeypatch.setenv("LABEL_STUDIO_API_KEY", legacy)
        assert pull(url, "--json", project=number).json["unchanged"] == 48
        table = fetched(url, number)
        assert set(table.labels.reviewers.values) == {"ana@example.com", "ben@example.com"}


@pytest.mark.parametrize("host", ["labels.example.test", "localhost.example.test", "192.0.2.7"])
def test_the_token_goes_over_plain_http_only_to_loopback_unless_allowed(
    studio, pull, monkeypatch, host
):
    asked, resolve = [], socket.getaddrinfo

    def to_the_mock(name, *more, **options):
        asked.append(name)
        return resolve("127.0.0.1", *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_the_mock)
    url = studio.url.replace("127.0.0.1", host)
    assert "--allow-http" in pull(url, code=2).stderr
    assert not asked
    pull(url, "--allow-http")
    assert set(asked) == {host}
