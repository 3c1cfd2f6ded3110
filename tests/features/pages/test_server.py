"""What the server lets in, and what it keeps out."""

import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import annolab
from annolab.web.guard import Access
from tests.labels import PANEL_ROWS, write


def ruling(object_id=3, seen=0, **changes):
    """Rule on o3, which is the third object stored."""
    changes = {"category": ["A"]} | changes
    return {"rulings": [{"question": 1, "object_id": object_id, "seen": seen, "changes": changes}]}


RULING = ruling()


@pytest.fixture
def visit(serve):
    """Start the server and return a client, which has followed the link if `let_in`."""
    clients = []

    def visit(let_in=True, **options):
        link = serve(**options)
        origin = link.rpartition("/")[0]
        client = httpx.Client(base_url=origin, headers={"Origin": origin}, trust_env=False)
        clients.append(client)
        if let_in:
            assert client.get(link, follow_redirects=True).status_code == 200
        return client

    yield visit
    for client in clients:
        client.close()


def ruled():
    with annolab.open() as project:
        return project.queue().question().ruled


def test_rulings_are_stored_on_both_databases(db, run, visit):
    run("ingest", write("panel.csv", PANEL_ROWS), "--round", "r1")
    client = visit()
    assert client.post("/rulings", json=RULING).json()["settled"] == [1]
    (objection,) = client.post("/rulings", json=ruling(category=["B"])).json()["objections"]
    assert objection["replaces"]
    assert "Ruled" in client.get("/card/3").text
    assert "Ruled" in client.get("/card/4").text  # as a precedent
    assert "3 left" in client.get("/list?search=O").text
    assert ruled() == 1


def test_nothing_is_read_or_posted_without_the_token(panel, visit):
    client = visit(let_in=False)
    paths = ["/", "/?token=wrong", "/?token=", "/?token=é", "/queue", "/card/3", "/list"]
    paths += ["/media/1/0", "/follow", "/followed", "/annolab.css", "/static/page.js", "/nowhere"]
    assert {client.get(path).status_code for path in paths} == {403}
    assert client.post("/rulings", json=RULING).status_code == 403
    assert ruled() == 0


@pytest.mark.parametrize("token", [True, False])
def test_foreign_hosts_and_cross_site_posts_are_refused(panel, visit, token):
    client = visit(token=token)
    assert client.get("/", headers={"Host": "elsewhere.example"}).status_code == 400
    for origin in ("http://elsewhere.example", "http://127.0.0.1:1", "null", ""):
        assert client.post("/rulings", json=RULING, headers={"Origin": origin}).status_code == 403
    assert client.post("/rulings", data=RULING).status_code == 415
    assert ruled() == 0
    policy = client.get("/queue").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_server_for_other_machines_answers_to_numbers_and_not_to_other_names():
    open_to_all, closed = (Access(host=host, token="t") for host in ("0.0.0.0", "127.0.0.1"))
    assert open_to_all.knows("192.0.2.7")
    assert not closed.knows("192.0.2.7")
    assert not open_to_all.knows("elsewhere.example")


def test_the_followers_link_reads_only_the_leads_screen_and_writes_nothing(panel, serve):
    link = serve()
    origin = link.rpartition("/")[0]
    options = {"base_url": origin, "headers": {"Origin": origin}, "trust_env": False}
    with httpx.Client(**options) as lead, httpx.Client(**options) as follower:
        lead.get(link)
        follower.get(link.following)
        token = httpx.URL(link.following).params["token"]
        paths = ["/", f"/?token={token}", "/queue", "/list", "/card/3", "/codebook", "/progress"]
        assert {follower.get(path).status_code for path in paths} == {403}
        for path, sent in (("/rulings", RULING), ("/names", True), ("/names", False)):
            assert follower.post(path, json=sent).status_code == 403
        lead.get("/card/3")
        assert "three" in follower.get("/followed").text
        lead.post("/names", json=False)
        assert "three" not in follower.get("/followed").text
    assert ruled() == 0


def test_media_come_only_from_the_folder_and_are_never_a_namesake(run, visit):
    Path("media/sub").mkdir(parents=True)
    for name in ("sub/in.png", "top.png", "twin.png", "lone.png"):
        Path("media", name).write_text(name)
    Path("out.png").write_text("private")
    Path("media/link.png").symlink_to(Path("out.png").resolve())
    found = {
        "/data/sub/in.png": "sub/in.png",
        "/upload/1/lone.png": "lone.png",
        "top.png": "top.png",
    }
    absent = [
        "../out.png",
        "link.png",
        str(Path("out.png").resolve()),
        "a%00.png",
        "x" * 400 + ".png",
    ]
    absent += ["sub/top.png", "other/top.png", "a/twin.png", "b/twin.png"]
    rows = [(f"o{n:02}", "ann", "x", path) for n, path in enumerate([*found, *absent])]
    run("ingest", write("x.csv", rows, "image"), "--round", "r1", "--label-column", "label")
    client = visit(media="media")
    answers = [client.get(f"/media/{n}/0") for n in range(1, len(rows) + 2)]
    assert [answer.text for answer in answers[:3]] == list(found.values())
    assert {answer.status_code for answer in answers[3:]} == {404}


def test_a_bad_ruling_gets_a_message_and_stores_nothing(panel, visit):
    client = visit()
    both = {"rulings": RULING["rulings"] + ruling(4, category=["Z"])["rulings"]}
    for sent, said in [
        (both, "no category"),
        (ruling(category=3), "not a ruling"),
        (ruling(category=None), "an answer or a cause"),
        (ruling(99), "no labels on"),
        (ruling(2**70), "not a ruling"),
        (ruling(seen=None), "not a ruling"),
        (ruling(reason=["x"]), "not a ruling"),
        (ruling(reason="a\0b"), "NUL"),
        ([], "not a ruling"),
    ]:
        response = client.post("/rulings", json=sent)
        assert (response.status_code, said in response.text) == (400, True)
    assert ruled() == 0


def test_serve_refuses_what_cannot_work_before_it_listens(run, serve):
    assert "no store" in run("serve", "--port", 0, code=1).stderr
    run("ingest", write("panel.csv", PANEL_ROWS), "--round", "r1")
    assert "--no-token" in run("serve", "--no-token", "--host", "0.0.0.0", code=2).stderr
    assert "not a folder" in run("serve", "--port", 0, "--media", "nowhere", code=1).stderr
    taken = httpx.URL(serve()).port
    assert "--port" in run("serve", "--port", taken, code=1).stderr


def test_the_command_prints_a_loopback_link_and_stops_on_ctrl_c(panel):
    command = [sys.executable, "-m", "annolab", "serve", "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            link = next(line.strip() for line in server.stdout if "http" in line)
            assert link.startswith("http://127.0.0.1:")
            assert "0.38" in httpx.get(link, follow_redirects=True, trust_env=False).text
        finally:
            server.send_signal(signal.SIGINT)
        assert server.wait(10) == 0


def test_progress_is_shown_for_a_round_that_is_only_handed_out(panel, run, visit):
    Path("book.yaml").write_text("questions:\n  label:\n    categories: [A, B]\n")
    run("codebook", "add", "book.yaml")
    Path("pool.csv").write_text("object,text\nx,first\ny,second\n")
    run("next", "pool.csv", "--fresh", 2, "--name", "r2", "--reviewers", "Ann,Q", "-o", "sheets")
    client = visit()
    assert "Ann and Q still owe 4 labels" in client.get("/progress?round=2").text
    client.post("/names", json=False)
    assert "reviewer 1 and reviewer 2 still owe 4 labels" in client.get("/progress?round=2").text


def test_the_meeting_opens_on_the_teams_round_and_not_on_a_newcomers(panel, run, visit):
    run("ingest", write("new.csv", [("o1", "dana", "A")]), "--round", "onboarding")
    client = visit()
    assert "4 split objects" in client.get("/list").text
    assert "3 reviewers" in client.get("/").text
