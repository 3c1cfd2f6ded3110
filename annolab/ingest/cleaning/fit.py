"""Refusing answers that do not fit their objects, or that are lists taken for one category."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.table import Objects, QuestionInfo
from annolab.core.text import quoted
from annolab.ingest.grouping import rows_where
from annolab.ingest.raw import RawTable

_SEPARATORS = ";|"


def check_answers(
    raw: RawTable,
    owners: Ints,
    objects: Objects,
    questions: Mapping[str, QuestionInfo],
    options: ReadOptions,
) -> RawTable:
    """Check each row by itself, before rows are joined into answers, so that lines are exact."""
    _check_content(raw, owners, objects, questions)
    return raw if options.multi or raw.is_export else _without_lists(raw, questions)


def _check_content(
    raw: RawTable, owners: Ints, objects: Objects, questions: Mapping[str, QuestionInfo]
) -> None:
    for question, info in questions.items():
        if not (kind := kind_of(info.type)).checks_content:
            continue
        asked = rows_where(raw.questions, question.__eq__)
        rows = np.flatnonzero(asked & (raw.answers.codes != MISSING))
        held, places = np.unique(owners[rows], return_inverse=True)
        # Only a tool may have shown a field in place of the text.
        contents = (objects if raw.is_export else replace(objects, fields={})).contents(held)
        texts = (raw.texts or Column.constant(None, len(raw))).take(rows).to_list()
        given = zip(rows, places.tolist(), raw.answers.take(rows).to_list(), texts, strict=True)
        for row, place, answer, text in given:
            name = objects.names[held[place]]
            if problem := kind.misfit(answer, name, contents[place], text, stored=False):
                raise raw.error(row, *problem)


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
        ticked = rows_where(raw.questions, lambda name: kind_of(questions[name].type).by_category)[
            rows
        ]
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
