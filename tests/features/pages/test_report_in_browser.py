"""The report as a browser lays it out and prints it. All labels are simulated."""

import random
import re
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

import annolab
from tests.features.analyses.support import simulated
from tests.labels import write

PHONE = {"width": 360, "height": 700}
LONG = "Customer complaint about delivery: "
CATEGORIES = [f"{LONG}late", f"{LONG}lost", "非常に満足しているお客様", "W" * 40, "שלילי, אבל 3 לא"]
PEOPLE = [f"annotation.team.member.{name}@example.org" for name in ("anna", "boris", "chen")]

# The smallest ratio of contrast, by WCAG's formula, between any text and what lies behind it.
CONTRAST = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const light = colour => channels(colour).slice(0, 3).map(x => x / 255)
    .map(x => x <= 0.04045 ? x / 12.92 : ((x + 0.055) / 1.055) ** 2.4)
    .reduce((sum, x, at) => sum + x * [0.2126, 0.7152, 0.0722][at], 0.05);
  const behind = e => channels(getComputedStyle(e).backgroundColor)[3] === 0
    ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
  return Math.min(...[...document.querySelectorAll("main *")]
    .filter(e => [...e.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
    .map(e => [getComputedStyle(e)[e instanceof SVGElement ? "fill" : "color"], behind(e)])
    .map(colours => colours.map(light)).map(([a, b]) => Math.max(a / b, b / a)));
}"""
# The cells whose text lies outside them.
SPILT = """cells => cells.filter(cell => {
  const range = document.createRange();
  range.selectNodeContents(cell);
  const box = cell.getBoundingClientRect(), text = range.getBoundingClientRect();
  return text.left < box.left - 2 || text.right > box.right + 2
    || text.top < box.top - 2 || text.bottom > box.bottom + 2;
}).map(cell => cell.textContent)"""
# How far from the left each word is drawn.
PLACES = """(element, words) => words.map(word => {
  const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
  while (!nodes.nextNode().data.includes(word));
  const at = nodes.currentNode.data.indexOf(word);
  range.setStart(nodes.currentNode, at);
  range.setEnd(nodes.currentNode, at + word.length);
  return range.getBoundingClientRect().left;
})"""


def show(page, name="r.html", *, unfold=False):
    page.goto(Path(name).resolve().as_uri())
    if unfold:
        page.locator("details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")


def sheets(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter")))


def labels(people, categories, objects=40):
    chance = random.Random(0)
    return [
        (f"o{n}", who, categories[(n + (chance.random() < 0.4)) % len(categories)])
        for n in range(objects)
        for who in people
    ]


def test_twelve_questions_have_a_first_page_and_print_on_under_ten(page):
    with annolab.open() as project:
        for number, name in enumerate(("pilot", "main")):
            rows = [
                (f"{name}{n}", who, "xyz"[(n + (q < 3 and who == "cy" and n % 3 > 0)) % 3], f"q{q}")
                for q in range(12)
                for n in range(30 + number)
                for who in ("ana", "ben", "cy")
            ]
            project.ingest(write("x.csv", rows, "question"), round=name)
        project.report("r.html")
        project.report("brief.html", brief=True)
    show(page)
    first = page.locator(".first").inner_text()
    assert "clearly meet the target of 0.60 on 9 of 12 questions" in first
    assert 'cy disagrees more than colleagues do on "q0", "q1" and "q2".' in first
    assert re.search(r"Discuss the 20 splits on .* Other questions have 40", first)
    assert "agreement beyond chance" in first and "A fresh object is" in first
    names = page.locator(".first tbody td:first-child").all_inner_texts()
    assert (len(names), names[:3]) == (12, ["q0", "q1", "q2"])
    folded = sheets(page)
    assert 2 < folded < 10  # the tables of all questions are printed, though folded
    page.get_by_role("heading", name="q0", exact=True).click()
    assert sheets(page) > folded
    show(page, "brief.html")
    assert page.locator(".first").inner_text() == first
    assert (page.locator("details").count(), sheets(page)) == (0, 1)


@pytest.mark.parametrize("people", [PEOPLE[:2], PEOPLE])
def test_long_names_are_whole_and_figures_stay_on_a_phone(page, people):
    annolab.check(write("x.csv", labels(people, CATEGORIES)), report="r.html")
    show(page, unfold=True)
    assert "…" not in page.locator("main").inner_text()
    named = page.locator(".heat th").all_inner_texts()
    assert set(named) == set(people if people[2:] else CATEGORIES)
    for size in (page.viewport_size, PHONE):
        page.set_viewport_size(size)
        assert page.locator("th, td:not(:empty)").evaluate_all(SPILT) == []
        beyond = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"
        assert page.locator("html, .scroll").evaluate_all(beyond) == []


def test_a_crowd_has_whole_ids_and_its_flagged_pairs_first(page):
    crowd = [f"AW{n:02}MMQ5BQMMFS" for n in range(18)]
    rows = [(f"o{n}", who, "xy"[n % 2]) for n in range(60) for who in crowd[:2]]
    rows += [(f"o{n}", crowd[2], "xy"[n % 4 // 2]) for n in range(60)]  # kappa is 0, on 60
    for first, second in pairwise(crowd[3:]):  # and here −0.36, on 5
        for who, given in ((first, "xxxyy"), (second, "xxyxx")):
            rows += [(f"{first}{n}", who, label) for n, label in enumerate(given)]
    annolab.check(write("x.csv", rows), report="r.html")
    show(page, unfold=True)
    assert set(page.locator(".heat th").all_inner_texts()) == set(crowd)
    assert page.locator(".heat th").evaluate_all(SPILT) == []
    pairs = page.locator("table", has=page.get_by_role("columnheader", name="pair")).first
    flags = pairs.locator("tbody td:last-child").all_inner_texts()
    assert ["below target" in flag for flag in flags[:3]] == [True, True, False]


def test_right_to_left_sentences_keep_their_order_and_names_their_figures(page, run):
    rows = [("o1", "ana", "כן"), ("o1", "ben", "לא"), ("o2", "ana", "כן"), ("o2", "ben", "כן")]
    run("ingest", write("x.csv", rows), "--round", "שבוע 7, בוקר")
    because = "ברור, אולי 3 refund חדש"
    run("decide", "שבוע 7, בוקר", "o1", "--category", "לא", "--reason", because)
    run("pair", "ana", "ben", "--report", "pair.html")
    run("report", "-o", "r.html")
    show(page, unfold=True)
    reason = page.locator(".ruling").evaluate(PLACES, ["חדש", "refund", "אולי", "ברור"])
    shares = page.get_by_text("Categories, inferred").first.evaluate(
        PLACES, ["כן", "75%", "לא", "25%"]
    )
    show(page, "pair.html")
    title = page.locator("h1").evaluate(PLACES, ["ben", "בוקר", "7", "שבוע"])
    for places in (reason, shares, title):
        assert places == sorted(places)


def test_the_report_works_by_keyboard_and_has_contrast_in_the_dark_and_in_print(page, run):
    for name, objects, skill in (("r1", range(60), 0.3), ("r2", range(50, 110), 0.7)):
        simulated(objects, skill=skill).to_csv("x.csv", index=False)
        run("ingest", "x.csv", "--round", name)
    run("report", "-o", "r.html")
    show(page)
    page.keyboard.press("Tab")  # to the table of questions
    for fold in page.locator("details").all():
        expect(fold.locator("p").first).to_be_hidden()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(fold.locator("p").first).to_be_visible()
        page.keyboard.press("Enter")
    show(page, unfold=True)
    assert page.locator("[tabindex]:not([aria-label]), svg:not([aria-hidden])").count() == 0
    papers = []
    for media, scheme in (("screen", "light"), ("screen", "dark"), ("print", "dark")):
        page.emulate_media(media=media, color_scheme=scheme)
        assert page.evaluate(CONTRAST) >= 4.5
        papers.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert papers[0] == papers[2] == "rgb(255, 255, 255)" != papers[1]
