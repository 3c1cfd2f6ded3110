"""A project's labelling configuration: reading one, and making one from a codebook."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annolab.codebook.conditions import conditions_text
from annolab.codebook.drafting import plain_number
from annolab.core.codebook import Codebook, Question
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.text import fold
from annolab.tools.label_studio.tasks import NONE_APPLY, OPTIONS_OF
from annolab.tools.questions import Questions

_REGION_TAGS = ("rectangle", "polygon", "ellipse", "brush", "timeline")
_DEFAULT_STARS = "5"
_SEAL = re.compile(r"<!-- annolab (\w+) -->")
_MEDIA = {
    "Image": "jpe?g|png|gif|webp|bmp|svg",
    "Audio": "wav|mp3|flac|m4a|ogg",
    "Video": "mp4|webm",
}
_ADDRESS = re.compile(r"(\w+://|/data/|data:)\S+")
_NO_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True, slots=True)
class Control:
    """A tag that asks a question."""

    tag: str  # in lower case
    name: str
    settings: Mapping[str, str]
    options: list[str]  # none where they come from each task's data
    buckets: list[str]  # of a ranker


class Config:
    """What a project shows and asks."""

    def __init__(self, source: str) -> None:
        try:
            root = fromstring(source)
        except (ParseError, DefusedXmlException):
            cause = "The project's labelling configuration cannot be read."
            raise InputError(
                cause, "Open Settings, Labeling Interface and save it again."
            ) from None
        self.source = source
        self.controls: list[Control] = []
        self.shown: dict[str, str] = {}  # the tag for each key of a task's data
        self.keys: dict[str, str] = {}  # and that key, by the tag's name
        for tag in root.iter():
            settings = _settings(tag)
            name, value = settings.get("name"), settings.get("value", "")
            if name and "toname" in settings and settings.get("perregion") != "true":
                options = [] if value else _option_names(tag)
                buckets = [own.get("name", "") for own in tag if own.tag.lower() == "bucket"]
                self.controls.append(Control(tag.tag.lower(), name, settings, options, buckets))
            elif name and re.fullmatch(r"\$[^\s$\[.]+", value):
                self.shown[value[1:]], self.keys[name] = tag.tag, value[1:]

    @property
    def is_own(self) -> bool:
        """Whether annolab made it, and nobody has edited it since."""
        seal = _SEAL.search(self.source)
        return bool(seal and seal[1] == digest(_SEAL.sub("", self.source).split()))

    def control(self, question: str, book: Codebook | None) -> Control | None:
        """Find the tag that asks a question."""
        asked = book and book.question(question)
        for control in self.controls:
            if fold(control.name) == fold(question) or (
                book and asked and book.question(control.name) is asked
            ):
                return control
        return None

    def declare(self, questions: Questions) -> None:
        """Declare the questions about a whole object, and those that ask for spans or regions."""
        for control in self.controls:
            tag, name, options = control.tag, control.name, control.options
            if tag == "choices":
                several = control.settings.get("choice", "").startswith("multiple")
                questions.declare(name, "multi" if several else "nominal", options)
            elif tag in ("labels", "hypertextlabels"):
                questions.declare(name, "spans", options)
            elif tag.endswith("labels") and tag.removesuffix("labels") in _REGION_TAGS:
                questions.declare(name, "regions", options)
            elif tag == "rating":
                stars = control.settings.get("maxrating", _DEFAULT_STARS)
                top = int(stars) if stars.isdecimal() and len(stars) < 4 else 0
                questions.declare(name, "ordinal", [str(star + 1) for star in range(top)])


def digest(value: object) -> str:
    """Make a short mark by which to see later whether something was edited."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def _settings(tag: Element) -> dict[str, str]:
    return {name.lower(): value for name, value in tag.attrib.items()}


def _option_names(tag: Element) -> list[str]:
    """List what the editor stores for each option: its alias if it has one."""
    found = [_settings(child) for child in tag.iter() if child.tag.lower() in ("choice", "label")]
    names = (option.get("alias") or option.get("value") for option in found)
    return list(dict.fromkeys(name for name in names if name and name != NONE_APPLY))


def plain_key(key: str) -> str:
    """Spell a field so that a configuration can name it.

    >>> plain_key("review_1"), plain_key("Review text")[:12]
    ('review_1', 'Review_text_')
    """
    plain = re.sub(r"\W", "_", key, flags=re.ASCII)
    return key if plain == key else f"{plain}_{digest(key)[:4]}"


def options_key(question: Question) -> str:
    """Name the field that lists what is to be ranked."""
    return OPTIONS_OF + plain_key(question.name)


def tag_showing(key: str, cells: Sequence[Any]) -> str:
    """Choose the tag that shows a field."""
    cells = [cell for cell in cells if cell]
    if isinstance(cells[0], list):
        turns = (turn for cell in cells for turn in cell)
        is_dialogue = all(isinstance(t, dict) and t.keys() >= {"author", "text"} for t in turns)
        return "Paragraphs" if is_dialogue else "Text"
    if all(map(_ADDRESS.fullmatch, cells)):
        for tag, suffixes in _MEDIA.items():
            named = (re.search(rf"\.({suffixes})($|[?#])", cell, re.IGNORECASE) for cell in cells)
            if tag.lower() in key.lower() or all(named):
                return tag
    return "Text"


def make_config(
    book: Codebook, shown: Mapping[str, str], marked: Mapping[str, str], titles: Mapping[str, str]
) -> tuple[Config, list[str]]:
    """Show each key with its tag and ask the codebook's questions; say which cannot be asked."""
    root, notes = Element("View"), []
    for key, tag in shown.items():
        if len(shown) > 1:
            _add(root, "Header", value=_literal(titles.get(key, key)), size="5")
        _add(root, tag, name=_shower(key), value=f"${key}")
    for question in book.questions:
        part = _add(Element("View"), "View")
        if reason := _ask(_when(part, book, question), question, shown, marked.get(question.name)):
            notes.append(f'"{question.name}" is not asked, since {reason}.')
        else:
            root.append(part)
    if len(notes) == len(book.questions):
        raise InputError(" ".join(notes), "Set the project up by hand, and give its --project.")
    name = "annolab_note" if book.question("note") else "note"
    _add(root, "TextArea", name=name, toName=_shower(next(iter(shown))), placeholder="Note")
    indent(root)
    source = _NO_XML.sub(" ", tostring(root, encoding="unicode"))
    sealed = source.replace("<View>", f"<View><!-- annolab {digest(source.split())} -->", 1)
    return Config(sealed), notes


def _when(parent: Element, book: Codebook, question: Question) -> Element:
    """Nest a view for each condition on the way to a question, and return the innermost."""
    for asked in (*book.ancestors(question), question):
        for condition in asked.only_if:
            if not any("," in category for category in condition.categories):  # it splits there
                parent = _add(
                    parent,
                    "View",
                    visibleWhen="choice-selected",
                    whenTagName=condition.question,
                    whenChoiceValue=",".join(condition.categories),
                )
    return parent


def _ask(view: Element, question: Question, shown: Mapping[str, str], marked: str | None) -> str:
    """Add a question's tags, or return why there are none."""
    kind, options = kind_of(question.type), [category.id for category in question.categories]
    only_if = f"(only if {conditions_text(question.only_if)})" if question.only_if else ""
    heading = ": ".join(filter(None, [question.name, question.definition]))
    _add(view, "Header", value=_literal(f"{heading} {only_if}".strip()))
    first = next(iter(shown))

    def control(tag: str, key: str, option: str = "", **settings: str) -> str:
        added = _add(view, tag, name=question.name, toName=_shower(key), **settings)
        for name in options if option else ():
            alias = {"alias": name} if "$" in name else {}
            _add(added, option, value=_literal(name), **alias)
        return ""

    def first_in(tag: str) -> str | None:
        return next((key for key in (marked, *shown) if key and shown.get(key) == tag), None)

    if kind.single:
        required = str(not question.only_if).lower()
        return control("Choices", first, "Choice", choice="single-radio", required=required)
    if kind.by_category:
        options.append(NONE_APPLY)
        return control("Choices", first, "Choice", choice="multiple")
    if question.type == "numeric":
        ends = zip(("min", "max"), map(plain_number, question.range or ()), strict=False)
        return control("Number", first, **dict(ends))
    if question.type == "ranking":
        if not options:
            return "the codebook lists no options to rank"
        _add(view, "List", name=_shower(key := options_key(question)), value=f"${key}")
        ranker = _add(view, "Ranker", name=question.name, toName=_shower(key))
        # Without a bucket, a list that nobody touched would be saved as their answer.
        _add(ranker, "Bucket", name=f"ranked_{plain_key(question.name)}", title="Best first")
        return ""
    if question.type == "spans":
        text = first_in("Text")
        return control("Labels", text, "Label") if text else "the tasks have no text to mark"
    if question.type == "regions":
        for medium, tag in (("Image", "RectangleLabels"), ("Audio", "Labels")):
            if found := first_in(medium):
                return control(tag, found, "Label")
        return "the tasks have no address of an image or a recording"
    return f"annolab has no form for {question.type}"


def _add(parent: Element, tag: str, **settings: str) -> Element:
    return SubElement(parent, tag, settings)


def _shower(key: str) -> str:
    return f"show_{key}"


def _literal(text: str) -> str:
    """Keep the editor from reading a dollar sign as a field's name."""
    return text.replace("$", "\N{FULLWIDTH DOLLAR SIGN}")
