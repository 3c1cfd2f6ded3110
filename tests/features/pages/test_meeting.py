"""The meeting in a real browser. All names are made up, and the labels are simulated."""

import json
import mimetypes
import re
import wave
from pathlib import Path

import pytest
from playwright.sync_api import expect

import annolab
from tests.features.pages.looks import assert_usable
from tests.labels import write

PEOPLE = ("Okafor", "Silva", "Tanaka")
NAMES = re.compile("|".join([*PEOPLE, "Lindqvist"]), re.IGNORECASE)
BOOK = """
questions:
  topic:
    categories: [billing, delivery, other]
    clauses: {"1": "Refunds are billing, as Silva proposed.", "2": "Late parcels are delivery."}
  urgent:
    categories: [now, later]
"""
LOSE_AN_ANSWER = """() => {
  const real = fetch;
  window.fetch = async (...request) => {
    window.fetch = real;
    await real(...request);
    throw new TypeError("The connection dropped");
  };
}"""
TOPICS = {"b": "billing", "d": "delivery", "o": "other"}
TICKETS = {  # the text, each reviewer's topic, and who found it urgent
    "t1": ("Refund my late parcel", "bdd", "n.."),
    "t2": ("Charged twice for postage", "bbd", "..."),
    "t3": ("The courier wants a fee", "dbd", "..."),
    "t4": ("Refund my late parcel please", "dbb", "..."),
    "okafor-5": ("Ask Tanaka about the invoice", "bob", "..."),
    "t6": ("Where is it?", "ddd", "..."),
}


def load_tickets(project, name="tanaka-week", tickets=TICKETS):
    rows = [
        (ticket, who, answer, question, text, "by Okafor")
        for ticket, (text, topics, urgent) in tickets.items()
        for who, topic, mark in zip(PEOPLE, topics, urgent, strict=True)
        for question, answer in (
            ("topic", TOPICS[topic]),
            ("urgent", "now" if mark == "n" else "later"),
        )
    ]
    project.ingest(write(f"{name}.csv", rows, "question", "text", "silva_batch"), round=name)


@pytest.fixture
def project():
    with annolab.open() as opened:
        yield opened


@pytest.fixture
def tickets(project, run):
    Path("book.yaml").write_text(BOOK)
    run("codebook", "add", "book.yaml")
    load_tickets(project)
    return project


def ruled(project, name, question=None):
    ruling = project.card(None, name, question=question).ruling
    return ruling and (ruling.category, ruling.cause, ruling.clause, ruling.reason)


def open_queue(page, link):
    page.goto(link.replace("/?", "/queue?"))
    expect(page.locator("#ruling")).to_be_visible()


def on(page, title):
    expect(page.locator("[aria-busy=false] h1")).to_have_text(title)


def test_a_form_keeps_its_draft_and_opens_on_the_standing_ruling(tickets, serve, page):
    mimetypes.add_type("text/plain", ".js")
    open_queue(page, serve())
    assert "token" not in page.url
    expect(page.locator(".passage")).to_have_count(1)
    expect(page.locator(".given tbody tr").first).to_have_text(
        re.compile(r"Okafor\s+billing\s+now")
    )
    expect(page.locator("#group")).to_have_text("topic · billing / delivery: 4 objects")
    assert_usable(page)

    page.keyboard.type("2crhas a 1 in it")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    on(page, "t2")
    page.keyboard.press("ArrowLeft")
    on(page, "t1")
    page.keyboard.type("l4.1\n2\n")
    on(page, "t2")
    expect(page.locator("#left")).to_have_text("4 left")
    assert ruled(tickets, "t1", "urgent") == ("later", None, None, None)

    page.keyboard.press("ArrowLeft")
    expect(page.get_by_label("Reason").first).to_have_value("has a 1 in it")
    link = page.url
    page.keyboard.type("1\n\n")
    on(page, "t2")
    assert ruled(tickets, "t1", "topic") == ("billing", "codebook", "4.1", "has a 1 in it")

    slip = page.get_by_label("Slip")
    slip.click()
    slip.click()
    expect(slip).not_to_be_checked()
    page.get_by_role("link", name="Codebook").click()
    page.get_by_text("1 ruling").click()
    assert_usable(page)
    page.get_by_role("link", name="t1").click()
    on(page, "t1")
    assert page.url.partition("#")[2] == link.partition("#")[2]


def test_slow_lost_and_rival_requests_put_no_ruling_in_the_wrong_place(tickets, serve, page):
    open_queue(page, serve())
    page.keyboard.press("h")
    expect(page.locator(".given")).to_contain_text("reviewer 1")
    page.keyboard.press("ArrowRight")
    on(page, "t2")
    held = []
    page.route("**/rulings", lambda route: held.append(route), times=1)
    page.keyboard.type("1\n2rthe h is a letter\n")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    on(page, "t4")
    page.keyboard.type("hh")  # letters of a word, which show no names
    assert ruled(tickets, "t2", "topic") == ("billing", None, None, None)
    assert ruled(tickets, "t3", "topic") == ("delivery", None, None, "the h is a letter")
    expect(page.get_by_label("Hide names")).to_be_checked()

    tickets.decide(None, "t4", category="other", question="topic", reason="Theirs", by="Silva")
    page.keyboard.type("1\n\n")
    expect(page.get_by_role("dialog")).to_contain_text("other. Theirs")
    page.keyboard.type("\n h\n")
    page.keyboard.press("Escape")
    expect(page.locator("[aria-busy=false] .decision .ruling")).to_contain_text("Theirs")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Somebody else")
    assert ruled(tickets, "t4", "topic")[0] == "other"
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    on(page, "[name]-5")
    assert ruled(tickets, "t4", "topic") == ("billing", None, None, None)

    page.evaluate(LOSE_AN_ANSWER)
    page.keyboard.type("3\n")
    expect(page.locator("#message")).to_contain_text("Saved")
    on(page, "5 split objects, 1 left")
    assert tickets.card(None, "okafor-5", question="topic").revision == 1


def test_hidden_names_are_on_no_page_address_or_followers_screen(tickets, serve, page, browser):
    tickets.decide(None, "t3", category="billing", clause="1", reason="Okafor said", by="Lindqvist")
    link = serve()
    page.goto(link)
    overview = page.evaluate("history.length")
    page.get_by_role("link", name="Queue").click()
    on(page, "t1")
    page.keyboard.press("v")
    page.get_by_text("Narrow").click()
    page.get_by_label("Reviewer", exact=True).select_option("Silva")
    on(page, "2 split objects found, 1 left")
    page.get_by_role("link", name="okafor-5").click()
    on(page, "okafor-5")
    with browser.new_context() as context:
        follower = context.new_page()
        follower.goto(link.following)
        expect(follower.locator("h1")).to_have_text("okafor-5")
        expect(follower.get_by_role("button")).to_have_count(0)
        page.keyboard.type("srTanaka is right")
        page.keyboard.press("Escape")
        page.keyboard.press("h")
        on(page, "[name]-5")
        expect(follower.locator("h1")).to_have_text("[name]-5")
        assert not NAMES.search(follower.content())
    expect(page.locator("#place")).to_have_text("2 of 2")
    expect(page.get_by_label("Reason")).to_have_value("Tanaka is right")
    expect(page.get_by_label("Reason")).to_have_css("-webkit-text-security", "disc")

    def assert_no_name():
        assert not NAMES.search(page.content() + page.url)

    assert_no_name()
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("[name] is right")
    page.get_by_role("link", name="t3").click()
    expect(page.get_by_label("Reason")).to_have_value("[name 1] said")
    page.keyboard.type("2\n")
    expect(page.locator("#message")).to_contain_text("delivery")
    assert ruled(tickets, "t3", "topic") == ("delivery", None, "1", "Okafor said")
    page.get_by_role("link", name="t3").click()
    page.keyboard.type("r so\n")
    expect(page.locator("#message")).to_contain_text("[name] said so")
    assert ruled(tickets, "t3", "topic") == ("delivery", None, "1", "Okafor said so")
    assert_no_name()
    for name, said in (("Codebook", "as [name] proposed"), ("Progress", "reviewer 3")):
        page.get_by_role("link", name=name).click()
        expect(page.locator("main")).to_contain_text(said)
        assert_no_name()
    page.evaluate(f"history.go({overview} - history.length)")
    expect(page).to_have_title(re.compile("Overview"))
    expect(page.get_by_label("Hide names")).to_be_checked()
    assert_no_name()


def test_the_list_is_searched_and_ruled_jointly_and_figures_lead_to_it(tickets, serve, page):
    tickets.decide(None, "t2", category="billing", question="topic")
    tickets.decide(None, "t1", category="delivery", question="topic", reason="It was late")
    tickets.decide(None, "t3", category="billing", question="topic")
    tickets.ingest(write("x.csv", [("t1", "Lindqvist", "billing", "topic")], "question"), round="x")
    load_tickets(tickets, "next", {f"new-{name}": one for name, one in TICKETS.items()})
    link = serve()
    open_queue(page, link)
    expect(page.locator(".precedent").first).to_contain_text("same content")
    page.keyboard.type("xv")
    on(page, "5 split objects, 5 left")
    expect(page.locator(".group summary")).to_have_text(
        [
            "topic · billing / delivery: 4 objects, 4 left",
            "topic · billing / other: 1 object, 1 left",
        ]
    )
    expect(page.locator("#reviewer-0 option")).to_have_text(["anyone", *PEOPLE])
    page.keyboard.type("/REFUND late\n")
    on(page, "2 split objects found, 2 left")
    page.get_by_label("Tick new-t4").check()
    assert_usable(page)
    page.locator("#joint-category").select_option("billing")
    page.get_by_label("Clause").fill("1")
    page.get_by_label("Reason").fill("A refund")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("contradicts.*It was late"))
    assert ruled(tickets, "new-t4", "topic") is None
    page.get_by_role("button", name="Rule all the same").click()
    on(page, "2 split objects found, 1 left")
    for name in ("new-t1", "new-t4"):
        assert ruled(tickets, name, "topic") == ("billing", None, "1", "A refund")
    page.get_by_role("link", name="new-t4").click()
    expect(page.locator(".precedent").first).to_contain_text("Refund my late parcel")

    page.get_by_role("link", name="Overview").click()
    figures = {"Okafor & Silva": 4, "Tanaka": 1, "other": 1, "billing / delivery": 4}
    found = {
        name: page.locator("td > a")
        .filter(has_text=re.compile(f"^{name}$"))
        .first.evaluate("a => a.href")
        for name in figures
    }
    for name, objects in figures.items():
        page.goto(found[name])
        expect(page.locator("h1")).to_contain_text(f"{objects} split object")


def test_a_question_that_the_chosen_answer_rules_out_is_passed_over(project, run, serve, page):
    Path("book.yaml").write_text(
        "questions:\n  barrier: {categories: [yes, no]}\n"
        "  kind: {categories: [cost, time], only_if: barrier = yes}\n"
        "  whose: {categories: [own, other], only_if: kind = cost}\n"
        "  tone: {categories: [calm, upset]}\n"
    )
    run("codebook", "add", "book.yaml")
    said = {
        "barrier": "yes yes yes no",
        "kind": "cost cost time",
        "whose": "own other",
        "tone": "calm calm calm upset",
    }
    rows = [
        (name, f"r{who}", answer, question)
        for name in ("a", "b")
        for question, answers in said.items()
        for who, answer in enumerate(answers.split())
    ]
    project.ingest(write("x.csv", rows, "question"), round="r1")
    open_queue(page, serve())
    page.keyboard.type("1\n1qqq2")  # a kind is chosen, and then that there is no barrier
    expect(page.locator(".moot:visible")).to_have_count(2)
    page.keyboard.type("\n2\n" + "1\n1\n2\n1\n")
    on(page, "2 split objects, 0 left")
    stored = [[(ruled(project, name, q) or "-")[0] for q in said] for name in "ab"]
    assert stored == [["no", "-", "-", "upset"], ["yes", "cost", "other", "calm"]]


def test_a_cell_of_the_confusion_matrix_leads_to_its_objects(project, serve, page):
    said = {"ann": "xxxyy", "bo": "xyyyx", "robot": "yxxyx"}
    rows = [(f"o{n}", who, label) for who in said for n, label in enumerate(said[who])]
    project.ingest(write("x.csv", rows), round="r1", models="robot")
    page.goto(serve())
    cells = page.locator(".heat td a").evaluate_all("links => links.map(a => a.href)")
    of_pair, of_model = [["o0"], ["o1", "o2"], ["o4"], ["o3"]], [["o0"], ["o3"]]
    for cell, names in zip(cells, of_pair + of_model, strict=True):
        page.goto(cell)
        expect(page.locator(".group a")).to_have_text(names)


def test_scales_scores_ticks_and_spans_are_ruled_by_their_keys(project, serve, page):
    rows = [(f"s{n}", who, n + step) for n in range(1, 10) for who, step in (("ann", 0), ("bo", 1))]
    project.ingest(write("scale.csv", rows), round="scale", type="ordinal")
    link = serve()
    open_queue(page, link)
    expect(page.locator(".choices b")).to_have_text([str(n) for n in range(1, 11)])
    page.keyboard.type("3\n10\n")
    on(page, "s3")
    assert [ruled(project, name)[0] for name in ("s1", "s2")] == ["3", "10"]

    rows = [("m", "ann", "x;y", "ticks"), ("m", "bo", "x;z", "ticks")]
    project.ingest(write("ticks.csv", rows, "question"), round="mixed", multi=";")
    rows = [("m", "ann", 61.5, "score"), ("m", "bo", 80, "score")]
    project.ingest(write("scores.csv", rows, "question"), round="mixed", type="numeric")
    open_queue(page, link)
    first = page.locator(".choices legend").first.inner_text()
    page.keyboard.type("13\n72.5\n" if first.startswith("ticks") else "72.5\n13\n")
    on(page, "1 split object, 0 left")
    assert ruled(project, "m", "score")[0] == 72.5
    assert sorted(ruled(project, "m", "ticks")[0]) == ["x", "z"]

    text = "😀 Eve met <b>Eve</b> and Eve."
    rows = [("a", "ann", "who", 2, 5, text, "names"), ("a", "bo", "who", 13, 16, text, "names")]
    project.ingest(write("spans.csv", rows, "start", "end", "text", "question"), round="spans")
    open_queue(page, link)
    expect(page.locator(".choices small")).to_have_text([re.compile("2-5"), re.compile("<b>⟦Eve⟧")])
    page.locator("mark").nth(1).click()
    assert_usable(page)
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("who 13–16")


def picture(path, width=200, height=100):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    size = f'width="{width}" height="{height}"'
    Path(path).write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {size}><rect {size}/></svg>')


def test_regions_are_picked_on_their_image_and_segments_on_their_timeline(project, serve, page):
    picture("media/street.svg")
    rows = [
        ("street.svg", "ann", "car", 20, 10, 60, 50),
        ("street.svg", "bo", "car", 100, 40, 150, 80),
    ]
    project.ingest(write("x.csv", rows, "x_min", "y_min", "x_max", "y_max"), round="boxes")
    link = serve(media="media")
    open_queue(page, link)
    expect(page.locator(".overlay")).to_have_css("width", "150px")
    corner = page.locator(".canvas img").bounding_box()
    page.mouse.click(corner["x"] + 140, corner["y"] + 75)
    expect(page.locator("path.picked")).to_have_count(1)
    assert_usable(page)
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("car:100,40,150,80")

    with wave.open("media/call.wav", "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * 4))
    rows = [("call.wav", "ann", "talk", 0.5, 1.5), ("call.wav", "bo", "talk", 1, 2)]
    project.ingest(write("y.csv", rows, "start_seconds", "end_seconds"), round="calls")
    open_queue(page, link)
    expect(page.locator(".track > svg").first).to_have_attribute("style", "width: 50%;")
    page.locator(".track rect").nth(1).click()
    expect(page.locator("audio")).to_have_js_property("currentTime", 1)
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("talk:1-2")


def test_a_box_that_everyone_drew_is_ticked_beforehand(project, serve, page):
    shifts = {"ann": 0, "bo": 2, "cy": 4}
    rows = [("a.svg", who, "car", 20 + by, 10, 60 + by, 50) for who, by in shifts.items()]
    rows += [("a.svg", who, "van" if by else "bus", 0, 60, 9, 70) for who, by in shifts.items()]
    rows += [("a.svg", who, "car", 100, 40, 150, 80) for who in ("ann", "bo")]
    project.ingest(write("x.csv", rows, "x_min", "y_min", "x_max", "y_max"), round="r1")
    open_queue(page, serve())
    expect(page.locator("[data-part=category]:checked")).to_have_value("car:22,10,62,50")
    page.keyboard.press("Enter")
    expect(page.locator("#message")).to_contain_text("Choose an answer or a cause first")
    page.keyboard.press("s")
    page.keyboard.press("Enter")
    on(page, "1 split object, 0 left")
    assert [one[:5] for one in ruled(project, "a.svg")[0]] == [(22, 10, 62, 50, "car")]


def test_polygons_and_masks_are_picked_only_where_they_were_drawn(project, serve, page):
    picture("media/yard.svg")
    triangle = [[10, 10, 90, 10, 10, 90]]
    # Columns 120 to 179 from row 40 down to row 79, less rows 50 to 69 of columns 140 to 159.
    solid, holed = [40, 60], [10, 20, 10, 60]
    runs = [120 * 100 + 40, *solid * 20, *holed * 20, *solid * 19, 40, 20 + 20 * 100]
    shapes = {"ann": triangle, "bo": {"size": [100, 200], "counts": runs}}
    coco = {
        "images": [{"id": 1, "file_name": "yard.svg", "width": 200, "height": 100}],
        "categories": [{"id": 1, "name": "lawn"}],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": 1, "rater_id": who, "segmentation": shape}
            for n, (who, shape) in enumerate(shapes.items())
        ],
    }
    Path("x.json").write_text(json.dumps(coco))
    project.ingest("x.json", round="r1")
    open_queue(page, serve(media="media"))
    expect(page.locator(".canvas img")).to_have_js_property("naturalWidth", 200)
    corner = page.locator(".canvas img").bounding_box()
    outside, hole, in_triangle, in_mask = (80, 80), (150, 64), (20, 60), (130, 72)
    for (x, y), picked in ((outside, 0), (hole, 0), (in_triangle, 1), (in_mask, 2)):
        page.mouse.click(corner["x"] + x, corner["y"] + y)
        expect(page.locator("path.picked")).to_have_count(picked)
    page.keyboard.press("Enter")
    on(page, "1 split object, 0 left")
    assert {(one.form, *one[:4]) for one in ruled(project, "yard.svg")[0]} == {
        ("polygon", 10, 10, 90, 90),
        ("mask", 120, 40, 180, 80),
    }


def test_media_are_the_objects_own_and_remote_ones_load_on_request(project, serve, page):
    picture("dogs/1.svg", 7)
    remote, asked = "https://pictures.example/2.svg", []
    answer = {"path": "dogs/1.svg", "content_type": "image/svg+xml"}
    page.route(remote, lambda route: (asked.append(1), route.fulfill(**answer)))
    images = {"a": "/data/dogs/1.svg", "b": "/data/cats/1.svg", "c": remote}
    rows = [
        (o, who, label, images[o]) for o in images for who, label in (("ann", "x"), ("bo", "y"))
    ]
    project.ingest(write("x.csv", rows, "image"), round="r1", label_column="label")
    open_queue(page, serve(media="dogs"))
    expect(page.locator(".subject img")).to_have_js_property("naturalWidth", 7)
    page.keyboard.type("1\n")
    expect(page.locator(".subject .media")).to_contain_text("Missing: /data/cats/1.svg")
    expect(page.locator(".precedent img")).to_have_js_property("naturalWidth", 7)
    page.keyboard.press("ArrowRight")
    on(page, "c")
    assert not asked
    page.get_by_role("button", name="Load the image").click()
    expect(page.frame_locator("iframe").locator("img")).to_have_js_property("naturalWidth", 7)
