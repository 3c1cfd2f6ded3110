"""The pages in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.labels import write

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
    page.get_by_role("link", name="Codebook").click()
    expect(page.locator("main")).to_contain_text(markup("clause"))
    assert page.locator(".bad").count() == 0
    open_queue(page, link)
    assert_shown_as_text(page)
    page.keyboard.type("2")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text(markup("id") + "0")
    page.keyboard.press("v")
    expect(page.locator(".list")).to_contain_text(markup("reason"))
    assert page.locator(".bad").count() == 0
    assert rulings(run)[markup("id") + "0"]["category"] == markup("label")
