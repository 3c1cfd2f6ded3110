"""The answers in an annotation's or a prediction's `result`."""

import re
from collections.abc import Mapping
from typing import Any

from annolab.ingest.collector import spans
from annolab.kinds.spans import Span
from annolab.tools.offsets import by_quotation, offset, span
from annolab.tools.records import Record
from annolab.tools.submissions import Answers, Submissions, choice

_CHOICES = ("choices", "taxonomy", "rating", "number", "selected")
_TEXT_LABELS = ("labels", "hypertextlabels")
_SHAPE_KEYS = frozenset({"x", "points", "rle", "sequence", "vertices", "imageDataURL"})
REGION_KEYS = _SHAPE_KEYS | {"start", "ranges"}
VALUE_KEYS = REGION_KEYS | {*_CHOICES, "ranker", "datetime"}
# What a region is, by the first of these keys that it has.
_REGIONS = {
    "sequence": "video tracks",
    "rle": "masks",
    "imageDataURL": "masks",
    "points": "polygons",
    "vertices": "vectors",
    "radiusX": "ellipses",
    "height": "boxes",
    "x": "points",
}
_UPLOAD = re.compile(r"/data/upload/\d+/[0-9a-f]{8}-")


def task_data(data: Mapping[str, Any]) -> dict[str, Any]:
    """Drop the random part of an uploaded file's path, which differs between copies."""
    return {
        key: _UPLOAD.sub("", value, 1) if type(value) is str and value[:6] == "/data/" else value
        for key, value in data.items()
    }


def question_of(result: Record) -> Any:
    """Name a result's question. Each of several images shown together is asked by itself."""
    if "item_index" in result and REGION_KEYS.isdisjoint(result["value"]):
        return f"{result['from_name']}[{result['item_index']}]"
    return result["from_name"]


def answers_of(results: list[Record], data: Mapping[str, Any], work: Submissions) -> Answers:
    """Return the answers about the whole object, and its spans; count the other results."""
    answers: Answers = {}
    marked: dict[str, list[Span]] = {}
    for result in results:
        if "from_id" in result:
            work.cannot_measure("relation", "relations", "relations")
            continue
        question, value = question_of(result), result["value"]
        if not REGION_KEYS.isdisjoint(value):
            if found := _text_spans(result, data):
                marked.setdefault(question, []).extend(found)
            else:
                _skip_region(question, value, work)
            continue
        for key in _CHOICES:
            if key in value:
                answers[question] = choice(value[key])
                break
        else:
            if "text" in value:
                text = value["text"]
                answers[question] = text if isinstance(text, str) else "\n".join(text)
                work.questions.free_text.add(question)
            elif "ranker" in value:
                work.cannot_measure("ranking", question, "rankings")
            else:
                what = "dates" if "datetime" in value else "answers"
                work.cannot_measure("other kind of answer", question, what)
    for question, found in marked.items():
        answers[question] = spans(found)
    return answers


def _text_spans(result: Record, data: Mapping[str, Any]) -> list[Span]:
    value = result["value"]
    labels = next((value[key] for key in _TEXT_LABELS if key in value), None)
    where = value.get("globalOffsets", value)  # in a web page, `start` is a path to an element
    timed = "channel" in value or "original_length" in result
    in_paragraphs = "startOffset" in where
    if not labels or timed or in_paragraphs:
        return []
    if offset(where.get("start")) is None or offset(where["end"]) is None:
        return []
    found = [span(where["start"], where["end"], label) for label in labels]
    # Early versions counted UTF-16 units. The words saved with a span show which it is.
    texts = [text for text in data.values() if isinstance(text, str)]
    words, start, end = value.get("text"), found[0].start, found[0].end
    if not any(text[start:end] == words for text in texts):
        for text in texts:
            found = [by_quotation(marked, text, words) for marked in found]
    return found


def _skip_region(question: str, value: Record, work: Submissions) -> None:
    labelled = any(key.endswith("labels") for key in value)
    if not labelled and not value.keys().isdisjoint(_CHOICES):
        work.cannot_measure("answer about a region", question, "answers about regions")
    elif not labelled and "text" in value:
        work.skipped["answer about a region"] += 1  # a note
    elif _SHAPE_KEYS.isdisjoint(value):
        work.cannot_measure("segment", question, "segments")
    else:
        work.cannot_measure("shape", question, next(_REGIONS[k] for k in _REGIONS if k in value))
