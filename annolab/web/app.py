"""The pages and calls of the server. Each makes one call to the project and shows its result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from flask import Flask, abort, render_template, request, send_file
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from annolab.core.errors import AnnolabError, RulingConflict, StoreError
from annolab.features.meeting.rulings import card as object_card
from annolab.features.meeting.rulings import decide
from annolab.features.queue.api import queue as split_objects
from annolab.features.queue.view import queue_blocks
from annolab.features.report.api import round_findings
from annolab.features.report.view import findings_html
from annolab.render.html import for_readers, render, stylesheet
from annolab.render.templates import FILTERS
from annolab.study.results import Skipped
from annolab.study.view import ruling_in_words
from annolab.web.cards import card_context
from annolab.web.guard import Access, guard
from annolab.web.media import inside, media_of, origin_of
from annolab.workspace import Workspace, mentions, queue_choices

MOST_QUEUED = 1_000  # more than any meeting gets through; a reload brings the next
_RULING_TEXTS = ("round", "object", "question", "cause", "clause", "reason", "by")


def make_app(project: Workspace, access: Access, folder: Path | None) -> Flask:
    """Build the application for one project."""
    app = Flask(__name__)
    # The card shares macros with the report, which are named by their path in the package.
    app.jinja_loader = ChoiceLoader([PackageLoader("annolab.web"), PackageLoader("annolab", ".")])
    app.jinja_env.filters.update(FILTERS)
    guard(app, access)
    _add_pages(app, project)
    _add_rulings(app, project, folder)
    _add_media(app, folder)
    app.register_error_handler(AnnolabError, _failure)
    app.register_error_handler(HTTPException, _failure)
    return app


def _given(name: str) -> str | None:
    return request.args.get(name) or None


def _all_given(name: str) -> list[str]:
    return [value for value in request.args.getlist(name) if value]


def _name_hider(project: Workspace) -> Callable[[Any], Any]:
    """Return a function that takes reviewers' names out of a value, if the request hides them."""
    return mentions(project).hide if _given("hide") else lambda value: value


def _add_pages(app: Flask, project: Workspace) -> None:
    @app.context_processor
    def hiding() -> dict[str, Any]:
        return {"shown": _name_hider(project)} if request.endpoint in ("overview", "queue") else {}

    @app.get("/")
    def overview() -> str:
        choices = queue_choices(project, _given("round"))
        found = round_findings(project, choices.round_name, anonymise=bool(_given("hide")))
        return render_template("overview.html", choices=choices, body=findings_html(found))

    @app.get("/queue")
    def queue() -> str:
        choices = queue_choices(project, _given("round"))
        question = _given("question") if _given("question") in choices.questions else None
        question = question or choices.questions[0]
        try:
            shown = _queue(project, choices.round_name, question)
        except AnnolabError as error:  # the filters stay on the page, to be mended
            shown = {"problem": str(error)}
        return render_template("queue.html", choices=choices, question=question, **shown)

    @app.get("/annolab.css")
    def styles() -> Response:
        return Response(stylesheet(), mimetype="text/css")


def _queue(project: Workspace, round_name: str, question: str) -> dict[str, Any]:
    # A filter by reviewer would say whose labels are on the screen.
    people = [] if _given("hide") else list(dict.fromkeys(_all_given("reviewer")))
    between = list(dict.fromkeys(_all_given("between")))
    report = split_objects(
        project,
        round_name,
        question=question,
        top=MOST_QUEUED,
        ruled=bool(_given("ruled")),
        reviewer=people[0] if len(people) == 1 else None,
        pair=people if len(people) > 1 else None,
        between=between if len(between) > 1 else None,
        texts=False,
    )
    (one,) = report.questions
    if isinstance(one, Skipped):
        return {"problem": f"No queue for this question: {one.skipped}."}
    return {
        "summary": render(for_readers(queue_blocks(one, [], report.only))),
        "objects": [entry.name for entry in one.queue],
        "total": one.queued,
        "categories": one.scale.categories,
        "problem": "Choose both categories of a boundary." if len(between) == 1 else "",
    }


def _add_rulings(app: Flask, project: Workspace, folder: Path | None) -> None:
    @app.get("/card")
    def card() -> str:
        subject = _given("round"), request.args["object"]
        stored = shown = object_card(project, *subject, question=_given("question"))
        if _given("hide"):
            shown = object_card(project, *subject, question=_given("question"), hide_names=True)
        context = card_context(shown, media_of(stored, folder), _name_hider(project))
        return render_template("card.html", **context)

    @app.post("/rulings")
    def rule() -> dict[str, str]:
        sent = request.get_json()
        if not _is_ruling(sent):
            abort(400, "That is not a ruling. Reload the page and try again.")
        round_name, object_id, *_ = map(sent.get, _RULING_TEXTS)
        more = {key: sent.get(key) for key in (*_RULING_TEXTS[2:], "category", "revision")}
        decided = decide(project, round_name, object_id, **more)
        # Without its author, since names may be hidden on the screen.
        name, ruling = _name_hider(project)((decided.name, replace(decided.ruling, by=None)))
        return {"object": name, "ruling": ruling_in_words(ruling)}


def _is_ruling(sent: Any) -> bool:
    if not isinstance(sent, dict) or type(sent.get("revision")) is not int:
        return False
    category = sent.get("category")
    listed = category is None or isinstance(category, list)
    texts = [*(sent.get(key, "") for key in _RULING_TEXTS), *((category or ()) if listed else ())]
    return listed and "object" in sent and all(isinstance(text, str) for text in texts)


def _add_media(app: Flask, folder: Path | None) -> None:
    @app.get("/media/<path:name>")
    def media(name: str) -> Response:
        path = inside(folder, name)
        if path is None:
            abort(404, "The media folder has no such file.")
        response = send_file(path)
        # An SVG opened by itself is a document, and could hold a script.
        response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
        return response

    @app.get("/remote")
    def remote() -> Response:
        """Serve a frame that may load from one host, so that the queue itself loads from none."""
        address = request.args["address"]
        origin = origin_of(address)
        if origin is None:
            abort(400, "That is not a web address.")
        page = render_template("remote.html", address=address, kind=_given("kind"))
        policy = (
            f"default-src 'none'; style-src 'self'; img-src {origin}; media-src {origin}; "
            "frame-ancestors 'self'"
        )
        return Response(page, headers={"Content-Security-Policy": policy}, mimetype="text/html")


def _failure(error: Exception) -> Response:
    """Say what went wrong in plain text, which both a page and its script can show."""
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = (
        409 if isinstance(error, RulingConflict) else 503 if isinstance(error, StoreError) else 400
    )
    return Response(str(error).encode(errors="replace"), status, mimetype="text/plain")
