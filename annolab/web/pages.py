"""The pages. Addresses hold the store's ids, never names, since a shared screen shows them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from flask import Flask, abort, g, render_template, request, url_for
from markupsafe import Markup
from werkzeug import Response

from annolab.core.study import Round
from annolab.features.admin.status import RoundStatus, round_status
from annolab.features.codebooks.files import example_texts, question_blocks
from annolab.features.meeting.citations import cited_clauses
from annolab.features.report.api import round_findings
from annolab.features.report.view import findings_html
from annolab.render.blocks import view
from annolab.render.html import for_readers, render
from annolab.render.links import Addresses, linking
from annolab.store.study import StoredStudy
from annolab.study.onboarding import default_round
from annolab.web.room import Hider, Room, hider


def round_asked(study: StoredStudy, *, begun: bool = False) -> Round:
    """Return the address's round, or the team's latest. One only `begun` has no labels yet."""
    wanted, catalogue = request.args.get("round", type=int), study.catalogue
    names = {catalogue.round_id(round_.name): round_.name for round_ in catalogue.begun}
    if wanted is not None and wanted not in names:
        abort(404, "There is no such round.")
    name = None if wanted is None else names[wanted]
    if begun:
        return catalogue.find_begun(name)
    found = catalogue.find_round(name)  # which says so if no labels have come back
    return found if name else default_round(study, None)


def add_pages(app: Flask, room: Room) -> None:
    """Add the pages, and the calls by which names are hidden and the lead is followed."""

    @app.get("/")
    def overview() -> str:
        with room.project.reading() as study:
            round_ = round_asked(study)
            frame, addresses = _frame(study, round_), _addresses(study, round_)
        found = round_findings(room.project, round_.name, anonymise=g.hide)
        with linking(addresses):
            return page(findings_html(found), frame)

    @app.get("/queue")
    def queue() -> str:
        with room.project.reading() as study:
            return render_template("queue.html", **_frame(study, round_asked(study)))

    @app.get("/codebook")
    def codebook() -> str:
        with room.project.reading() as study:
            round_, shown = round_asked(study), hider(study, g.hide)
            questions = []
            for name in round_.questions:
                question, clauses = cited_clauses(study, round_, name, g.hide)
                texts = {
                    shown(e): shown(text) for e, text in example_texts(study, question).items()
                }
                questions.append((render(question_blocks(shown(question), texts)), shown(clauses)))
            body = render_template("codebook.html", book=round_.codebook, questions=questions)
            return page(Markup(body), _frame(study, round_))

    @app.get("/progress")
    def progress() -> str:
        with room.project.reading() as study:
            round_, shown = round_asked(study, begun=True), hider(study, g.hide)
            frame = _frame(study, round_)
        status = round_status(room.project, round_.name)
        blocks = for_readers(view(_unnamed(status, shown) if g.hide else status))
        return page(Markup("<h1>Who owes what</h1>") + render(blocks), frame)

    def page(body: Markup, frame: dict[str, Any]) -> str:
        room.share(Markup('<div class="annolab page">{}</div>').format(body), g.hide)
        return render_template("page.html", body=body, **frame)

    @app.post("/names")
    def names() -> Response:
        room.hidden = request.get_json() is not True
        return Response(status=204)

    @app.get("/follow")
    def follow() -> str:
        return render_template("follow.html")

    @app.get("/followed")
    def followed() -> dict[str, str | None]:
        screen = room.shared()
        known = screen.version == request.args.get("version")
        return {"version": screen.version, "html": None if known else screen.html}


def _frame(study: StoredStudy, round_: Round) -> dict[str, Any]:
    """Return what the menus at the top need."""
    catalogue, shown = study.catalogue, hider(study, g.hide)
    rounds = [
        (catalogue.round_id(r.name), shown(r.name), bool(r.questions)) for r in catalogue.begun
    ]
    return {
        "rounds": rounds,
        "round_id": catalogue.round_id(round_.name),
        "round_name": shown(round_.name),
        "labelled": bool(round_.questions),
    }


def _addresses(study: StoredStudy, round_: Round) -> Addresses:
    """Return what links a figure to its objects. While names are hidden, no person's figure is."""
    shown, round_id = hider(study, g.hide), study.catalogue.round_id(round_.name)
    asked = {shown(rq.question): rq.id for rq in study.catalogue.of_round(round_.name)}
    people = {p.name: at for at, p in enumerate(study.reviewers()) if p.is_model or not g.hide}

    def address(question: str, reviewers: Sequence[str], categories: Sequence[str]) -> str:
        if not people.keys() >= set(reviewers):
            return ""
        return url_for(
            "queue",
            round=round_id,
            question=asked.get(question),
            reviewer=[people[name] for name in reviewers],
            category=list(categories),
            cell=1 if reviewers and len(categories) == 2 else None,
            _anchor="list",
        )

    return address


def _unnamed(status: RoundStatus, shown: Hider) -> RoundStatus:
    """Number the reviewers in the order of their counts, which says nothing of their names."""
    people = sorted(status.reviewers, key=lambda p: (-p.missing, p.labelled, p.late, p.changed))
    numbers = (f"reviewer {number}" for number in count(1))
    hidden: RoundStatus = shown(replace(status, contrary=()))
    return replace(
        hidden,
        reviewers=tuple(replace(shown(person), reviewer=next(numbers)) for person in people),
        absent=tuple(next(numbers) for _ in status.absent),
    )
