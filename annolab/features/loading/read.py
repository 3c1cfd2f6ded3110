"""Labels from any supported file, as a pandas frame."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd

from annolab.core.answers import DEFAULT_QUESTION, categories_of
from annolab.core.columns import Column
from annolab.core.kinds import Kind, kind_of
from annolab.core.options.reading import ReadingKeywords, ReadOptions
from annolab.core.settings import load_settings
from annolab.core.table import Labels, LabelTable
from annolab.ingest.cleaning import clean
from annolab.ingest.files.frames import ATTRIBUTE, PREFILLED
from annolab.ingest.grouping import rows_where
from annolab.ingest.parsing import parse
from annolab.render.files import FilePath


def read(
    paths: FilePath | Iterable[FilePath],
    *,
    round: str | None = None,
    **options: Unpack[ReadingKeywords],
) -> pd.DataFrame:
    """Read labels into a pandas frame with a row per label.

    The columns are `object`, `reviewer` and `label`, and then `question`, `round`, `text`,
    `group`, `note`, `prefilled_by` and `time` where the files have them. A multi-label answer is
    a frozenset, and spans and regions take a row each, with columns for their place. Blanks,
    answers that were replaced and models' labels are left out.
    """
    chosen = ReadOptions.of({**options, "round": round}, load_settings())
    table = clean(parse(paths, chosen), chosen)
    labels = _counted(table)
    frame = pd.DataFrame(_columns(table, labels, with_rounds=bool(chosen.round)))
    if labels.times is not None:
        frame["time"] = pd.to_datetime(np.round(labels.times * 1e6), unit="us", utc=True)
    kinds = labels.questions.map(lambda name: kind_of(table.questions[name].type))
    if not all(kind.single for kind in kinds.values):
        frame = _expand_answers(frame, kinds)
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
        "label": labels.answers.to_list(),
        **{name: column.to_list() for name, column in optional.items() if column and column.values},
    }


def _expand_answers(frame: pd.DataFrame, kinds: Column[Kind[Any]]) -> pd.DataFrame:
    """Turn each answer into its kind's rows and columns, such as a row for each span."""
    frame["label"] = [
        [
            dict(zip(("label", *kind.frame_columns), row, strict=True))
            for row in kind.frame_rows(answer)
        ]
        for kind, answer in zip(
            map(kinds.values.__getitem__, kinds.codes), frame["label"], strict=True
        )
    ]
    frame = frame.explode("label", ignore_index=True)
    dtypes = {name: dtype for kind in kinds.values for name, dtype in kind.frame_columns.items()}
    columns = {name: [row.get(name) for row in frame["label"]] for name in ("label", *dtypes)}
    unused = [name for name in dtypes if columns[name].count(None) == len(frame)]
    frame = frame.assign(**columns).astype(dtypes)
    return frame if len(unused) == len(dtypes) else frame.drop(columns=unused)


def _declarations(table: LabelTable, labels: Labels) -> dict[str, Any]:
    """Record the types and categories found, so that reading the frame asks nothing again."""
    used: dict[str, dict[str, None]] = {name: {} for name in table.questions}
    for (_, question), part in labels.parts():
        for answer in part.answers.compact().values:
            used[question] |= dict.fromkeys(categories_of(answer))
    infos = table.questions.items()
    return {
        "types": {
            name: i.type for name, i in infos if i.type_declared or not kind_of(i.type).single
        },
        "ordered": tuple(name for name, info in infos if info.categories),
        "categories": {name: info.categories or tuple(used[name]) for name, info in infos},
        "none_apply": frozenset() in labels.answers.values,
    }
