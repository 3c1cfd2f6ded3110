"""Reading a crowd platform's form, in which nothing says what kind of answer a field holds."""

import re
from collections.abc import Mapping
from typing import Any

from annolab.ingest.collector import spans
from annolab.tools.files import parse_cell
from annolab.tools.offsets import from_browser, span
from annolab.tools.submissions import Answers, Submissions, choice

_SHAPE_KEYS = frozenset({"left", "points", "vertices", "x", "shape", "type"})
# What Amazon's image widgets send beside the answer.
_NO_ANSWER = re.compile(r"(^|\.)(inputImageProperties|labelMappings)(\.|$)")
_MASK = ".labeledImage.pngImageData"


def form_answers(form: Mapping[str, Any], text: Any, work: Submissions) -> Answers:
    """Read fields whose values are text or JSON. `text` is what spans were marked in."""
    answers: Answers = {}
    for name, cell in form.items():
        if _NO_ANSWER.search(name):
            continue
        value = parse_cell(cell, work.options) if isinstance(cell, str) else cell
        if name.endswith(_MASK):
            work.cannot_measure("shape", name.removesuffix(_MASK), "masks", int(bool(value)))
        elif isinstance(value, dict):
            answers |= _group(name, value, text, work)
        elif isinstance(value, list) and any(isinstance(part, dict) for part in value):
            answers |= _regions(name, value, text, work)
        elif isinstance(value, str) and value.startswith("s3://"):
            work.cannot_measure("other kind of answer", name, "answers in other files")
        else:
            answers[name] = choice(value)
            if isinstance(value, str):
                work.questions.unknown.add(name)
    return answers


def _group(name: str, group: dict[str, Any], text: Any, work: Submissions) -> Answers:
    """Read a widget's own answer, and its other parts as questions of their own."""
    rest = dict(group)
    boxes = {option: ticked for option, ticked in group.items() if isinstance(ticked, bool)}
    answers: Answers = {}
    if not group:  # as an empty text box is written
        answers[name] = None
    elif "entities" in group:
        answers = _regions(name, rest.pop("entities"), text, work)
    elif "label" in group.keys() - boxes.keys():
        answers[name] = choice(rest.pop("label"))
    elif "labels" in group.keys() - boxes.keys():
        answers[name] = choice(rest.pop("labels"))
    elif boxes:
        answers[name] = choice([option for option in boxes if rest.pop(option)])
    return answers | form_answers({f"{name}.{key}": v for key, v in rest.items()}, text, work)


def _regions(name: str, regions: list[dict[str, Any]], text: Any, work: Submissions) -> Answers:
    if all("startOffset" in region for region in regions):
        marked = (span(r["startOffset"], r["endOffset"], r["label"]) for r in regions)
        return {name: spans(from_browser(piece, text) for piece in marked)}
    if _SHAPE_KEYS.isdisjoint(regions[0]):
        work.cannot_measure("other kind of answer", name, "answers", len(regions))
    else:
        work.cannot_measure("shape", name, "shapes", len(regions))
    return {}
