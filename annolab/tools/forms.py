"""Reading a crowd platform's form, in which nothing says what kind of answer a field holds."""

from collections.abc import Mapping
from typing import Any

from annolab.ingest.collector import spans
from annolab.tools.offsets import from_browser, span
from annolab.tools.submissions import Answers, Submissions, choice

_SHAPE_KEYS = frozenset({"left", "points", "vertices", "x", "shape", "type"})


def form_answers(form: Mapping[str, Any], text: Any, work: Submissions) -> Answers:
    """Read fields whose values are text or parsed JSON. `text` is what spans were marked in."""
    answers: Answers = {}
    for name, value in form.items():
        if isinstance(value, dict):
            answers |= _group(name, value, text, work)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            answers |= _regions(name, value, text, work)
        else:
            answers[name] = choice(value)
            if isinstance(value, str):
                work.questions.unknown.add(name)
    return answers


def _group(name: str, group: dict[str, Any], text: Any, work: Submissions) -> Answers:
    if all(isinstance(value, bool) for value in group.values()):
        if list(group) == ["on"]:  # a lone checkbox
            return {name: choice(group["on"])}
        return {name: choice([option for option, ticked in group.items() if ticked])}
    if "entities" in group:
        return _regions(name, group["entities"], text, work)
    for key in ("label", "labels"):
        if key in group:
            return {name: choice(group[key])}
    parts = {f"{name}.{key}": v for key, v in group.items() if key != "inputImageProperties"}
    return form_answers(parts, text, work)


def _regions(name: str, regions: list[dict[str, Any]], text: Any, work: Submissions) -> Answers:
    if all("startOffset" in region for region in regions):
        marked = (span(r["startOffset"], r["endOffset"], r["label"]) for r in regions)
        return {name: spans(from_browser(piece, text) for piece in marked)}
    if _SHAPE_KEYS.isdisjoint(regions[0]):
        work.cannot_measure("other kind of answer", name, "answers", len(regions))
    else:
        work.cannot_measure("shape", name, "shapes", len(regions))
    return {}
