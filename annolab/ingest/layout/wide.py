"""The columns of answers that `--wide` and `--label-column` name, and what their headers say."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from annolab.core.answers import DEFAULT_QUESTION
from annolab.core.text import fold
from annolab.ingest.headers import is_side_column, mentions, numbered, own_parts, role_of, words
from annolab.ingest.layout.picker import Picker, no_such_column
from annolab.ingest.patterns import OBJECT_SLOT, fill_slots, has_slots


@dataclass(frozen=True, slots=True)
class LabelColumn:
    """A column of answers, and what its header says about them."""

    index: int
    question: str = DEFAULT_QUESTION
    reviewer: str | None = None
    round_name: str | None = None
    object_id: str | None = None
    named_by: int | None = None  # the column that says, row by row, whose answers these are

    def owns(self, header: str) -> bool:
        """Say whether another column's header names this one's reviewer."""
        name = " ".join(words(self.reviewer or ""))
        return bool(name) and f" {name} " in f" {' '.join(words(header))} "


def question_columns(picker: Picker, pattern: str) -> list[LabelColumn]:
    """Find the columns of one `--label-column`, which may be `QUESTION=COLUMNS`."""
    question, columns = _parted(picker, pattern)
    return [LabelColumn(i, question or picker.title(i)) for i in picker.find(columns)]


def panel_columns(picker: Picker, pattern: str) -> list[LabelColumn]:
    """Find the columns of one `--wide`. A glob leaves ids, decisions and notes alone."""
    meaning, columns = _parted(picker, pattern)
    if has_slots(meaning):
        return _filled(picker, meaning, picker.find(columns))
    if has_slots(columns):
        found = _slotted(picker, columns)
        return [replace(label, question=meaning) for label in found] if meaning else found
    indexes = picker.exactly(columns) or [
        i for i in picker.find(columns) if _is_open(picker, i, columns)
    ]
    names = list(map(picker.title, indexes))
    if meaning and len(names) > 1:
        numbers = own_parts(numbered([picker.sheet.header[i] for i in indexes]))
        names = numbers if all(map(str.isdigit, numbers)) else own_parts(names)
    question = meaning or DEFAULT_QUESTION
    return [LabelColumn(i, question, name) for i, name in zip(indexes, names, strict=True)]


def with_names(picker: Picker, labels: list[LabelColumn], pattern: str) -> list[LabelColumn]:
    """Give each column of answers the one beside it that holds its reviewers' names."""
    found = _filled(picker, pattern, picker.free())
    names = {fold(label.reviewer or ""): label.index for label in found}
    for label in labels:
        if fold(label.reviewer or "") not in names:
            wanted = pattern.replace("{reviewer}", label.reviewer or "")
            raise no_such_column(picker.sheet, wanted, "--reviewer-column")
    named = [replace(label, named_by=names[fold(label.reviewer or "")]) for label in labels]
    picker.take(label.named_by for label in named if label.named_by is not None)
    return named


def _parted(picker: Picker, pattern: str) -> tuple[str, str]:
    """Split `MEANING=COLUMNS`, unless the sign is part of a header."""
    meaning, sign, columns = pattern.partition("=")
    if sign and not picker.find(pattern):
        return meaning.strip(), columns.strip()
    return "", pattern


def _filled(picker: Picker, pattern: str, indexes: list[int]) -> list[LabelColumn]:
    slots = fill_slots(pattern, [picker.sheet.title(i) for i in indexes], "--wide")
    return [
        LabelColumn(
            i,
            s.get("question", DEFAULT_QUESTION),
            s.get("reviewer"),
            s.get("round"),
            s.get("object"),
        )
        for i, s in zip(indexes, slots, strict=True)
        if s
    ]


def _slotted(picker: Picker, pattern: str) -> list[LabelColumn]:
    header = picker.sheet.header
    free = [i for i, name in enumerate(header) if name and i not in picker.taken]
    if OBJECT_SLOT in pattern:  # an object may be called anything, but a form adds its own columns
        own = {*picker.called("reviewer", "doubtful"), *picker.called("time", "doubtful")}
        return _filled(picker, pattern, [i for i in free if not (i in own or role_of(header[i]))])
    plain = _filled(picker, pattern, [i for i in free if _is_open(picker, i, pattern)])
    # A question may be called "correct", and a round "final", if several reviewers answer there.
    decided = [
        i for i in free if mentions(header[i], "decision") and not mentions(header[i], "note")
    ]
    others = [
        label
        for label in _filled(picker, pattern, decided)
        if label.reviewer and not mentions(label.reviewer, "decision")
    ]
    asked = Counter((label.question, label.round_name) for label in others)
    return plain + [label for label in others if asked[label.question, label.round_name] > 1]


def _is_open(picker: Picker, index: int, pattern: str) -> bool:
    """Say whether a pattern may take a column, going by the header's words that it lacks."""
    header, literal = picker.sheet.header[index], words(re.sub(r"\{\w*\}", " ", pattern))
    rest = [word for word in words(header) if word not in literal]
    if index in picker.taken or mentions(" ".join(rest), "decision", "note") or rest[-1:] == ["id"]:
        return False
    return role_of(header) in (None, "label") and not (len(rest) == 1 and is_side_column(rest[0]))
