"""A project's labelling configuration: each question's type and categories."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from annolab.core.errors import InputError
from annolab.tools.questions import Questions

_DEFAULT_STARS = "5"


def declare_questions(config: str, questions: Questions) -> None:
    """Declare the questions about a whole object, and those that ask for spans."""
    try:
        root = fromstring(config)
    except (ParseError, DefusedXmlException):
        cause = "The project's labelling configuration cannot be read."
        raise InputError(cause, "Open Settings, Labeling Interface and save it again.") from None
    for tag in root.iter():
        settings = _settings(tag)
        kind, name = tag.tag.lower(), settings.get("name")
        if not name or settings.get("perregion") == "true":
            continue
        # Options that come from each task's data are not listed here.
        options = [] if "value" in settings else _options(tag)
        if kind == "choices":
            several = settings.get("choice", "").startswith("multiple")
            questions.declare(name, "multi" if several else "nominal", options)
        elif kind in ("labels", "hypertextlabels"):
            questions.declare(name, "spans", options)
        elif kind == "rating":
            stars = settings.get("maxrating", _DEFAULT_STARS)
            top = int(stars) if stars.isdecimal() and len(stars) < 4 else 0
            questions.declare(name, "ordinal", [str(star + 1) for star in range(top)])


def _settings(tag: Element) -> dict[str, str]:
    return {name.lower(): value for name, value in tag.attrib.items()}


def _options(tag: Element) -> list[str]:
    """List what the editor stores for each option: its alias if it has one."""
    found = [_settings(child) for child in tag.iter() if child.tag.lower() in ("choice", "label")]
    names = (option.get("alias") or option.get("value") for option in found)
    return list(dict.fromkeys(filter(None, names)))
