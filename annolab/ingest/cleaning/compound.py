"""Checks on answers that are spans, or lists of ticks."""

from collections.abc import Mapping

import numpy as np

from annolab.core.answers import Answer
from annolab.core.columns import MISSING, Ints
from annolab.core.options.reading import ReadOptions
from annolab.core.spans import OFFSETS, overrun, reaches, room_in, shifted
from annolab.core.table import Objects, QuestionInfo
from annolab.core.text import quoted
from annolab.ingest.grouping import rows_where
from annolab.ingest.raw import RawTable

_SEPARATORS = ";|"


def check_compound(
    raw: RawTable,
    owners: Ints,
    objects: Objects,
    questions: Mapping[str, QuestionInfo],
    options: ReadOptions,
) -> RawTable:
    """Check each row by itself, before rows are joined into answers, so that lines are exact."""
    if any(info.type == "spans" for info in questions.values()):
        _check_spans(raw, owners, objects)
    return raw if options.multi or raw.is_export else _without_lists(raw, questions)


def _check_spans(raw: RawTable, owners: Ints, objects: Objects) -> None:
    if (backwards := rows_where(raw.answers, _backwards)).any():
        row = int(backwards.argmax())
        cause = f"{_backwards(raw.answers.at(row))} is not a span."
        raise raw.error(row, cause, f"The end must come after the start. {OFFSETS}")
    if not objects.texts.values or raw.texts is None:
        return
    ends = reaches(raw.answers)
    rooms = np.array([*map(room_in, objects.texts.values), room_in(None)])[objects.texts.codes]
    for row in np.flatnonzero(ends > rooms[owners]).tolist():
        (content,) = objects.contents(owners[row : row + 1])
        room = room_in(content.text, content.fields.values() if raw.is_export else ())
        if ends[row] > room:
            cause = overrun(raw.answers.at(row), objects.names[owners[row]], room)
            raise raw.error(row, cause, OFFSETS)
    # Copies of a text may differ in spacing, and then the same offsets are other words.
    codes = {text: code for code, text in enumerate(objects.texts.values)}
    own = np.array([*(codes.get(text, MISSING) for text in raw.texts.values), MISSING])
    kept = objects.texts.codes[owners]
    others = (ends > 0) & (own[raw.texts.codes] != kept) & (raw.texts.codes != MISSING)
    for row in np.flatnonzero(others).tolist():
        if shifted(raw.answers.at(row), raw.texts.at(row), objects.texts.at(owners[row])):
            cause = (
                f"The text of {quoted([objects.names[owners[row]]])} is spaced differently here "
                "than in its other rows, so the same offsets are other characters."
            )
            raise raw.error(row, cause, "Give every reviewer's spans on one copy of the text.")


def _backwards(answer: Answer | None) -> str | None:
    for span in answer if isinstance(answer, tuple) else ():
        if not 0 <= span.start < span.end < 2**31:
            return f"{span.start} to {span.end}"
    return None


def _without_lists(raw: RawTable, questions: Mapping[str, QuestionInfo]) -> RawTable:
    """`a|b` beside `a` and `b` is two ticks. A multi-label question, or `b|a`, proves it."""
    labels = {answer for answer in raw.answers.values if isinstance(answer, str)}
    for separator in _SEPARATORS:
        lists = {x for x in labels if separator in x and labels >= set(_parts(x, separator))}
        if not lists:
            continue
        rows = np.flatnonzero(rows_where(raw.answers, lists.__contains__) & ~raw.is_model())
        if not len(rows):
            continue
        ticked = rows_where(raw.questions, lambda name: questions[name].type == "multi")[rows]
        row = int(rows[ticked.argmax()])
        cause = f"{quoted([str(raw.answers.at(row))])} looks like a list of labels."
        remedy = f"Split such lists with --multi '{separator}'."
        reordered = len({frozenset(_parts(x, separator)) for x in lists}) < len(lists)
        if ticked.any() or reordered:
            raise raw.error(row, cause, remedy)
        return raw.remark(f"{cause} Each was read as one category. {remedy}")
    return raw


def _parts(label: str, separator: str) -> list[str]:
    return [part.strip() for part in label.split(separator)]
