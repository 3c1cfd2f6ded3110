"""Labels from any supported file, as a pandas frame."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION, categories_of
from annolab.core.columns import Column
from annolab.core.options.reading import ReadOptions
from annolab.core.settings import load_settings
from annolab.core.table import Labels, LabelTable
from annolab.ingest.cleaning import clean
from annolab.ingest.files.frames import ATTRIBUTE, PREFILLED
from annolab.ingest.grouping import rows_where
from annolab.ingest.parsing import parse


def read(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], **options: Any) -> Any:
    """Read labels into a pandas frame with a row per label.

    The keywords are the command line's reading options: `object_column="id"`, `wide="rater*"`.
    The columns are `object`, `reviewer` and `label`, and then `question`, `round`, `text`,
    `group`, `note`, `prefilled_by` and `time` where the files have them. A multi-label answer is
    a frozenset, and spans take a row each, with `start` and `end`. Blanks, answers that were
    replaced and models' labels are left out.
    """
    import pandas as pd

    chosen = ReadOptions.of(options, load_settings())
    table = clean(parse(paths, chosen), chosen)
    labels = _counted(table)
    frame = pd.DataFrame(_columns(table, labels, with_rounds=bool(chosen.round)))
    if labels.times is not None:
        frame["time"] = pd.to_datetime(np.round(labels.times * 1e6), unit="us", utc=True)
    if any(info.type == "spans" for info in table.questions.values()):
        frame = _row_per_span(frame)
    frame.attrs[ATTRIBUTE] = _declarations(table, labels)
    return frame


def _counted(table: LabelTable) -> Labels:
    labels = table.labels
    return labels.take(labels.answered() & ~rows_where(labels.reviewers, table.models.__contains__))


def _columns(table: LabelTable, labels: Labels, *, with_rounds: bool) -> dict[str, list[Any]]:
    objects = table.objects
    names = objects.names
    if len(objects.scopes.values) > 1:  # ids start again in each round
        scoped = zip(objects.scopes.to_list(), names, strict=True)
        names = [f"{scope}/{name}" if scope else name for scope, name in scoped]
    answers = labels.answers.to_list()
    multi = rows_where(labels.questions, lambda name: table.questions[name].type == "multi")
    for row in np.flatnonzero(multi).tolist():
        answers[row] = frozenset(categories_of(answers[row] or ()))
    optional = {
        "question": labels.questions if labels.questions.values != [DEFAULT_QUESTION] else None,
        "round": labels.rounds if table.rounds_in_files or with_rounds else None,
        "text": objects.texts.take(labels.objects),
        "group": objects.groups.take(labels.objects),
        "note": labels.notes,
        PREFILLED: labels.prefills,
    }
    return {
        "object": Column(labels.objects, names).to_list(),
        "reviewer": labels.reviewers.to_list(),
        "label": answers,
        **{name: column.to_list() for name, column in optional.items() if column and column.values},
    }


def _row_per_span(frame: Any) -> Any:
    """A text that was read and left unmarked keeps one row, with no label."""
    frame["label"] = [
        list(answer) or [(None, None, None)]
        if isinstance(answer, tuple)
        else [(None, None, answer)]
        for answer in frame["label"]
    ]
    frame = frame.explode("label", ignore_index=True)
    starts, ends, categories = ([span[i] for span in frame["label"]] for i in range(3))
    frame = frame.assign(label=categories, start=starts, end=ends)
    return frame.astype({"start": "Int64", "end": "Int64"})


def _declarations(table: LabelTable, labels: Labels) -> dict[str, Any]:
    """Say what reading settled, so that the frame is not questioned a second time."""
    used: dict[str, dict[str, None]] = {name: {} for name in table.questions}
    for (_, question), part in labels.parts():
        for answer in part.answers.compact().values:
            used[question] |= dict.fromkeys(categories_of(answer))
    infos = table.questions.items()
    return {
        "types": {name: i.type for name, i in infos if i.type != "nominal" or i.type_declared},
        "ordered": tuple(name for name, info in infos if info.categories),
        "categories": {name: info.categories or tuple(used[name]) for name, info in infos},
        "none_apply": frozenset() in labels.answers.values,
    }
