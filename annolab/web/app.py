"""The application: its guard, its pages, and what it says of a failure."""

import mimetypes
from pathlib import Path

from flask import Flask, g, request
from jinja2 import ChoiceLoader, PackageLoader
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from annolab.core.errors import AnnolabError, StoreError
from annolab.render.html import stylesheet
from annolab.render.templates import FILTERS
from annolab.study.view import ruling_in_words
from annolab.web.guard import Access, guard
from annolab.web.media import MediaFolder
from annolab.web.pages import add_pages
from annolab.web.queue import add_queue
from annolab.web.room import Room
from annolab.workspace import Workspace, mentions

# A system may map these otherwise, as Windows can, and a browser would then refuse the files.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def make_app(project: Workspace, access: Access, folder: Path | None) -> Flask:
    """Build the application for one meeting."""
    for suffix, name in _TYPES.items():
        mimetypes.add_type(name, suffix)
    app, room = Flask(__name__), Room(project, MediaFolder(folder))
    # The card shares macros with the report, which are named by their path in the package.
    app.jinja_loader = ChoiceLoader([PackageLoader("annolab.web"), PackageLoader("annolab", ".")])
    app.jinja_env.filters.update(FILTERS)
    app.jinja_env.globals.update(ruling_in_words=ruling_in_words, room=room, zip=zip)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    guard(app, access)

    @app.before_request
    def hiding() -> None:
        g.hide = room.hidden  # read once, so that no answer is half hidden

    @app.get("/annolab.css")
    def styles() -> Response:
        return Response(stylesheet(), mimetype="text/css")

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(AnnolabError)
    def failure(error: AnnolabError) -> Response:
        """Answer in plain text, which both a page and its script can show."""
        if isinstance(error, StoreError):
            return Response(str(error).encode(errors="replace"), 503, mimetype="text/plain")
        # A ruling's remedies name the options of `decide`.
        text = error.cause if request.method == "POST" else str(error)
        text = mentions(project).hide(text) if g.hide else text
        return Response(text.encode(errors="replace"), 400, mimetype="text/plain")

    add_pages(app, room)
    add_queue(app, room)
    return app
