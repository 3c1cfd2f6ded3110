"""The calls of the queue's script: the list, a card, its media, and storing rulings."""

from typing import Any, NamedTuple

import numpy as np
from flask import Flask, abort, g, render_template, request, send_file, url_for
from werkzeug import Response
from werkzeug.exceptions import BadRequest, NotFound

from annolab.core.table import Content
from annolab.features.meeting.boundaries import Narrowing, boundaries
from annolab.features.meeting.object_card import object_card
from annolab.features.meeting.saving import PARTS, Draft, Stated, save
from annolab.render import words
from annolab.store.objects import read_present_names
from annolab.store.study import StoredStudy
from annolab.study.layout import dotted
from annolab.study.view import ruling_in_words
from annolab.web.cards import form_of, grid, votes
from annolab.web.media import Found
from annolab.web.pages import round_asked
from annolab.web.room import Hider, Room, hider

_LARGEST_ID = 2**31 - 1
_OBJECT = f"<int(max={_LARGEST_ID}):object_id>"


class Picture(NamedTuple):
    """An image, audio or video as a page shows it. With no `address`, it is missing."""

    type: str
    source: str
    address: str | None
    origin: str | None  # if it is to be loaded from elsewhere, on request


def add_queue(app: Flask, room: Room) -> None:
    """Add the calls."""

    def pictures(
        study: StoredStudy, shown: Hider, object_id: int, name: str, content: Content
    ) -> list[Picture]:
        return [
            Picture(
                type=media.medium,
                source=shown(media.source),
                address=url_for("media" if file else "remote", object_id=object_id, place=place)
                if file or media.origin
                else None,
                origin=None if file else shown(media.origin),
            )
            for place, (media, file) in enumerate(room.media.of(study, name, content))
        ]

    @app.get("/list")
    def listing() -> str:
        only = _narrowing()
        with room.project.reading() as study:
            found, shown = boundaries(study, round_asked(study), only, g.hide), hider(study, g.hide)
            listed = [one for group in found.groups for one in group.listed]
            drawn = {o.id: pictures(study, shown, o.id, o.name, o.content) for o in listed}
        html = render_template(
            "list.html",
            found=shown(found),
            only=only,
            search=shown(only.search),
            pictures=drawn,
            votes=votes,
        )
        if "unseen" not in request.args:
            room.share(html, g.hide)
        return html

    @app.get(f"/card/{_OBJECT}")
    def card(object_id: int) -> str:
        with room.project.reading() as study:
            found = object_card(study, round_asked(study), object_id, g.hide)
            shown = hider(study, g.hide)
            cards = [asked.card for asked in found.questions if asked.card]
            ids = np.array(
                [object_id, *(p.object_id for c in cards for p in c.precedents)], np.int32
            )
            objects = zip(ids.tolist(), study.names(ids), study.contents(ids), strict=True)
            drawn = {o: pictures(study, shown, o, name, held.shown()) for o, name, held in objects}
        found = shown(found)
        forms = [form_of(asked, asked.card) for asked in found.questions if asked.card]
        html = render_template(
            "card.html", card=found, forms=forms, grid=grid(found, forms), pictures=drawn
        )
        room.share(html, g.hide)
        return html

    @app.post("/rulings")
    def rule() -> dict[str, Any]:
        drafts, accepted = _sent(request.get_json())
        with room.project.writing() as study:
            saved = save(study, drafts, accepted, g.hide)
            saved = hider(study, g.hide)(saved)
        objections = [
            {"key": one.key, "replaces": one.replaces, "text": _in_words(one.other)}
            for one in saved.objections
        ]
        many = len({draft.object_id for draft in drafts})
        said = (
            words.count(many, "object") + "."
            if many > 1
            else " ".join(map(_in_words, saved.rulings))
        )
        return {"objections": objections, "saved": said, "settled": saved.settled}

    def named(object_id: int, place: int) -> tuple[Found, str]:
        """Return one of an object's media, and its source as it may be shown."""
        with room.project.reading() as study:
            ids = np.array([object_id], np.int32)
            for name in read_present_names(study.connection, ids).values():
                for found in room.media.of(study, name, study.contents(ids)[0].shown())[place:]:
                    return found, hider(study, g.hide)(found.media.source)
        raise NotFound("That object has no such file.")

    @app.get(f"/media/{_OBJECT}/<int:place>")
    def media(object_id: int, place: int) -> Response:
        file = named(object_id, place)[0].file or abort(404, "The media folder has no such file.")
        response = send_file(file, download_name=f"media{file.suffix}", etag=False)
        # An SVG opened by itself is a document, and could hold a script.
        response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
        return response

    @app.get(f"/remote/{_OBJECT}/<int:place>")
    def remote(object_id: int, place: int) -> Response:
        """Serve a frame that may load from one host, so that the queue itself loads from none."""
        (found, _), source = named(object_id, place)
        if found.origin is None:
            abort(404, "That is not a web address.")
        if source != found.source and not g.leading:
            abort(403, "Its address holds a name, and names are hidden.")
        policy = (
            f"default-src 'none'; style-src 'self'; img-src {found.origin}; "
            f"media-src {found.origin}; frame-ancestors 'self'"
        )
        page = render_template("remote.html", address=found.source, kind=found.medium)
        return Response(page, headers={"Content-Security-Policy": policy}, mimetype="text/html")


def _narrowing() -> Narrowing:
    given = request.args
    reviewers = tuple(dict.fromkeys(given.getlist("reviewer", type=int)))[:2]
    categories = tuple(filter(None, given.getlist("category")))[:2]
    return Narrowing(
        question=given.get("question", type=int),
        reviewers=reviewers,
        categories=categories,
        cell="cell" in given and bool(reviewers) and len(categories) == 2,
        search=given.get("search", ""),
    )


def _sent(sent: Any) -> tuple[list[Draft], set[tuple[int, ...]]]:
    """Read the drafts, and the objections that the lead has accepted."""
    try:
        drafts = [Draft(**one) for one in sent["rulings"]]
        if drafts and all(map(_is_sound, drafts)):
            return drafts, set(map(tuple, sent.get("accepted", ())))
    except (TypeError, KeyError, AttributeError):
        pass
    raise BadRequest("That is not a ruling. Reload the page and try again.")


def _is_sound(draft: Draft) -> bool:
    category = draft.changes.get("category")
    texts = [text for part, text in draft.changes.items() if part != "category"]
    return (
        all(
            type(n) is int and 0 <= n <= _LARGEST_ID
            for n in (draft.question, draft.object_id, draft.seen)
        )
        and draft.changes.keys() <= set(PARTS)
        and isinstance(category, list | None)
        and all(isinstance(text, str) for text in (*texts, *(category or ())))
    )


def _in_words(one: Stated) -> str:
    about = dotted(
        words.round_name(one.round_name), words.cut(one.name, 60), words.question_name(one.question)
    )
    return f"{about}: {words.cut(ruling_in_words(one.ruling), 300) if one.ruling else 'withdrawn.'}"
