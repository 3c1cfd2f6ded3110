"""The pages in a real browser."""

import base64
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.labels import write

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
FIELDS = ("id", "name", "label", "note", "text", "clause", "reason", "round")


def markup(field):
    return f"\"'><i class=bad>{field}</i>"


def rulings(run):
    (question,) = run("queue", "--ruled", "--json").json["questions"]
    return {entry["object"]: entry["ruling"] for entry in question["queue"] if entry["ruling"]}


def open_queue(page, link):
    page.goto(link)
    page.get_by_role("link", name="Queue").click()
    expect(page.locator("#ruling")).to_be_visible()


def test_a_ruling_by_keyboard_survives_a_reload_and_reaches_the_command_line(
    panel, serve, page, run
):
    open_queue(page, serve())
    assert "token" not in page.url
    expect(page.locator("h1")).to_have_text("o3")
    page.keyboard.type("2cr")
    page.keyboard.type("has a 1 in it")
    page.keyboard.press("Escape")
    page.keyboard.type("l4.1")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("o4")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("1")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("o6")
    page.reload()
    expect(page.locator("#place")).to_have_text("2 of 2")
    found = rulings(run)
    assert {name: one["category"] for name, one in found.items()} == {"o3": "B", "o5": "A"}
    said = [found["o3"][key] for key in ("cause", "clause", "reason")]
    assert said == ["codebook", "4.1", "has a 1 in it"]


def test_a_ruling_made_meanwhile_is_shown_before_it_can_be_replaced(panel, serve, page, run):
    open_queue(page, serve())
    run("decide", "r1", "o3", "--category", "A", "--by", "lead")
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("Somebody else ruled")
    expect(page.locator(".subject .ruling")).to_contain_text("A (by lead)")
    assert rulings(run)["o3"]["category"] == "A"
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("o4")
    assert rulings(run)["o3"]["category"] == "B"


def test_filters_narrow_the_queue_and_a_key_hides_names(panel, serve, page):
    open_queue(page, serve())
    page.get_by_label("Reviewer", exact=True).select_option("one")
    expect(page.locator("#place")).to_have_text("1 of 2")
    expect(page.locator("h1")).to_have_text("o5")
    expect(page.locator(".given")).to_contain_text("three")
    page.keyboard.press("h")
    expect(page.locator(".given")).to_contain_text("reviewer 1")
    expect(page.locator("h1")).to_have_text("o5")
    assert "three" not in page.content()


@pytest.fixture
def marked_up(run):
    label = markup("label")
    Path("book.yaml").write_text(
        f"questions:\n  label:\n    categories: [plain, '{label.replace(chr(39), 2 * chr(39))}']\n"
        f"    clauses:\n      '1': |\n        {markup('clause')}\n"
    )
    rows = [
        (markup("id") + str(n), who, answer, markup("text"), markup("note"))
        for n in range(3)
        for who, answer in ((markup("name"), label), ("bo", "plain"), ("cy", "plain"))
    ]
    Path("first.yaml").write_text("questions:\n  label:\n    categories: [plain, other]\n")
    run("codebook", "add", "first.yaml")
    run("ingest", write("first.csv", [("o1", "bo", "plain")]), "--round", "first")
    run("codebook", "add", "book.yaml")
    run("ingest", write("x.csv", rows, "text", "note"), "--round", markup("round"))
    ruling = ["--category", label, "--reason", markup("reason")]
    run("decide", markup("round"), markup("id") + "2", *ruling)


def assert_shown_as_text(page):
    text = page.locator("body").inner_text()
    assert [field for field in FIELDS if markup(field) not in text] == []
    assert page.locator(".bad").count() == 0


def test_markup_is_text_in_the_report_which_asks_for_nothing(marked_up, page, run):
    run("report", "-o", "report.html")
    address = Path("report.html").resolve().as_uri()
    page.goto(address, wait_until="networkidle")
    page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    assert_shown_as_text(page)
    assert page.requests == [address]
    assert page.locator("script, link, img, [src], [href]:not([href^='#'])").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_is_text_in_the_browser(marked_up, serve, page, run):
    link = serve()
    page.goto(link)
    assert_shown_as_text(page)
    open_queue(page, link)
    assert_shown_as_text(page)
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text(f"Saved {markup('id')}0")
    assert page.locator(".bad").count() == 0
    assert rulings(run)[markup("id") + "0"]["category"] == markup("label")


def test_local_media_show_at_once_and_remote_ones_on_request(run, serve, page):
    Path("media").mkdir()
    Path("media/cat.png").write_bytes(PIXEL)
    remote = "https://pictures.example/dog.png"
    asked = []
    page.route(remote, lambda route: (asked.append(1), route.fulfill(body=PIXEL)))
    rows = [
        (name, who, label, image)
        for name, image in (("a", "/data/upload/1/cat.png"), ("b", remote))
        for who, label in (("ann", "x"), ("bo", "y"))
    ]
    run("ingest", write("x.csv", rows, "image"), "--round", "r1", "--label-column", "label")
    open_queue(page, serve(media="media"))
    expect(page.locator(".media img")).to_have_js_property("naturalWidth", 1)
    page.keyboard.press("ArrowRight")
    button = page.get_by_role("button", name="Load the image")
    expect(button).to_be_visible()
    assert not asked
    button.click()
    expect(page.frame_locator("iframe").locator("img")).to_have_js_property("naturalWidth", 1)
    assert asked


def test_several_ticks_are_ruled_by_keyboard(run, serve, page):
    rows = [(o, "ann", "x;y") for o in "ab"] + [(o, "bo", "x;z") for o in "ab"]
    run("ingest", write("x.csv", rows), "--round", "r1", "--multi", ";")
    link = serve()
    page.goto(link)
    expect(page.locator(".object").first).to_contain_text("They differ on y and z")
    open_queue(page, link)
    page.keyboard.type("13")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("b")
    page.keyboard.type("10")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("That was the last")
    assert {name: one["category"] for name, one in rulings(run).items()} == {
        "a": ["x", "z"],
        "b": [],
    }


def test_spans_show_on_their_text_and_can_be_ruled(run, serve, page):
    text = "😀 Eve met <b>Max</b> in Oslo."
    rows = [("a", "ann", "who", 2, 5, text), ("a", "bo", "who", 10, 20, text)]
    run("ingest", write("x.csv", rows, "start", "end", "text"), "--round", "r1")
    link = serve()
    page.goto(link)
    assert sorted(page.locator("mark").all_inner_texts()) == ["<b>Max</b>", "Eve"]
    open_queue(page, link)
    assert sorted(page.locator("mark").all_inner_texts()) == ["<b>Max</b>", "Eve"]
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(page.locator(".subject .ruling")).to_contain_text("who 10–20")
