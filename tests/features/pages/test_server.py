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

RULING = {"round": "r1", "object": "o3", "category": ["A"], "revision": 0}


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
    assert client.post("/rulings", json=RULING).status_code == 200
    assert client.post("/rulings", json=RULING).status_code == 409
    assert "Ruled" in client.get("/card?object=o3").text
    assert ruled() == 1


def test_nothing_is_read_or_posted_without_the_token(panel, visit):
    client = visit(let_in=False)
    paths = ["/", "/?token=wrong", "/?token=", "/?token=é", "/queue", "/card?object=o3"]
    paths += ["/media/x.png", "/remote", "/annolab.css", "/static/meeting.js", "/nowhere"]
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


def test_media_come_only_from_the_folder(panel, visit):
    Path("media/sub").mkdir(parents=True)
    Path("media/sub/in.png").write_text("inside")
    Path("media/notes.txt").write_text("private")
    Path("out.png").write_text("private")
    Path("media/link.png").symlink_to(Path("out.png").resolve())
    client = visit(media="media")
    assert client.get("/media/sub/in.png").text == "inside"
    absolute = str(Path("out.png").resolve()).replace("/", "%2F")
    for name in ("..%2Fout.png", "link.png", "notes.txt", absolute, "a%00.png", "x" * 999 + ".png"):
        assert client.get(f"/media/{name}", follow_redirects=True).status_code == 404


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"category": ["Z"]}, "no category"),
        ({"category": 3}, "not a ruling"),
        ({"category": None}, "a category or a cause"),
        ({"object": "nothing"}, "no labels on"),
        ({"revision": None}, "not a ruling"),
        ({"reason": ["x"]}, "not a ruling"),
        ({"reason": "a\0b"}, "NUL"),
    ],
)
def test_a_bad_ruling_gets_a_message_and_stores_nothing(panel, visit, change, said):
    response = visit().post("/rulings", json=RULING | change)
    assert (response.status_code, ruled()) == (400, 0)
    assert said in response.text


def test_hidden_names_leave_notes_and_reasons_too(run, visit):
    rows = [("o", "Alice Smith", "x", "Bob is wrong"), ("o", "bob", "y", "")]
    run("ingest", write("x.csv", rows, "note"), "--round", "r1")
    run("decide", "r1", "o", "--category", "x", "--reason", "as alice said", "--by", "Carol")
    client = visit()
    assert "Bob is wrong" in client.get("/card?object=o").text
    for path in ("/?hide=1", "/queue?hide=1&ruled=1", "/card?object=o&hide=1"):
        text = client.get(path).raise_for_status().text.lower()
        assert [name for name in ("alice", "smith", "bob", "carol") if name in text] == []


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
