"""The options on values that may name a question, and those that make answers of blanks."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from annolab.core.answers import Answer, categories_of
from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import kind_holding
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, suggest
from annolab.ingest.cleaning.objects import identify_objects
from annolab.ingest.grouping import filled_from, groups, rows_where, without
from annolab.ingest.limits import too_many_labels
from annolab.ingest.patterns import header_key
from annolab.ingest.raw import RawTable


def options_by_question(
    raw: RawTable, options: ReadOptions, headers: Sequence[str]
) -> dict[str, ReadOptions]:
    """Give each question the `--map`, `--missing` and `--keep` that are for all, or name it.

    `headers` are the questions as the files have them: a lone one may have been renamed since.
    """
    questions = raw.questions.values
    given = [*(old for old, _ in options.map), *options.missing, *options.keep]
    if not any(":" in text for text in given):
        return dict.fromkeys(questions, options)
    _check_named(raw, given, [*questions, *headers])
    renamed = set(map(header_key, headers)) - set(map(header_key, questions))
    found = {}
    for question in questions:
        names = {header_key(question), *(renamed if len(questions) == len(headers) == 1 else ())}
        # A label may hold a colon too, so each option also stands as it was written.
        found[question] = replace(
            options,
            map=(*options.map, *((v, new) for old, new in options.map for v in _own(old, names))),
            missing=(*options.missing, *(v for text in options.missing for v in _own(text, names))),
            keep=(*options.keep, *(v for text in options.keep for v in _own(text, names))),
        )
    return found


def _splits(text: str) -> list[tuple[str, str]]:
    return [(text[:at], text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == ":"]


def _own(text: str, names: Collection[str]) -> list[str]:
    return [value for name, value in _splits(text) if header_key(name) in names]


def _check_named(raw: RawTable, given: Sequence[str], questions: Sequence[str]) -> None:
    """Refuse `QUESTION:VALUE` where the value is here and the question is not."""
    labels = {"", *(fold(name) for answer in raw.answers.values for name in categories_of(answer))}
    for text in given:
        if fold(text) not in labels and not _own(text, set(map(header_key, questions))):
            for name, value in _splits(text):
                if fold(value) in labels:
                    raise UsageError(f'There is no question "{name}".', suggest(name, questions))


def with_blanks_mapped(raw: RawTable, by_question: dict[str, ReadOptions]) -> RawTable:
    """Give people's blank cells the category of `--map "=CATEGORY"`."""
    fills: Column[Answer]
    fills = raw.questions.map(lambda question: dict(by_question[question].map).get("") or None)
    if not fills.values:
        return raw
    blank = ~rows_where(raw.answers, bool) & _by_a_person(raw)
    answers = filled_from(without(fills, ~blank), raw.answers)
    return replace(raw, answers=answers)


def with_absent_rows(raw: RawTable, options: ReadOptions) -> RawTable:
    """Under `--absent`, add an answer wherever one of a round's people has no row for an object."""
    if options.absent == "missing" or not len(raw):
        return raw
    kind = kind_holding(next(iter(raw.answers.values), ""))
    nothing = None if kind.of_categories else kind.empty
    if options.absent is None:
        return raw if nothing is None or raw.is_export else _noting_gaps(raw)
    answer = nothing if nothing is not None and options.absent == "none" else options.absent
    if raw.is_export:
        raise UsageError("--absent is for tables.", "An export says who saw each object.")
    raw, identity = identify_objects(raw, options)
    assert raw.rounds is not None
    rows = np.flatnonzero(_by_a_person(raw))
    parts = groups(raw.rounds.codes[rows], raw.questions.codes[rows])[0]
    copied, people = [np.arange(len(raw))], [raw.reviewers.codes]
    for part in np.split(rows[np.argsort(parts, kind="stable")], np.cumsum(np.bincount(parts))):
        objects, firsts = groups(identity.owners[part])
        reviewers, columns = np.unique(raw.reviewers.codes[part], return_inverse=True)
        if len(firsts) * len(reviewers) > options.limits.labels:
            raise InputError(*too_many_labels("With --absent, a round", options.limits))
        absent = np.ones((len(firsts), len(reviewers)), bool)
        absent[objects, columns] = False
        lacking, who = np.nonzero(absent)
        copied.append(part[firsts[lacking]])
        people.append(reviewers[who])
    # Each new row is a copy of another reviewer's, without what was that reviewer's own.
    full = raw.take(np.concatenate(copied))
    added = np.arange(len(full)) >= len(raw)
    named = Column(np.concatenate(people), raw.reviewers.values)
    full = replace(
        full,
        reviewers=named,
        answers=filled_from(without(Column.constant(answer, len(full)), ~added), full.answers),
        signatures=full.signatures and filled_from(without(full.signatures, added), named),
        notes=full.notes and without(full.notes, added),
        prefills=full.prefills and without(full.prefills, added),
        durations=None if full.durations is None else np.where(added, np.nan, full.durations),
    )
    return full.remark(f'Answers that had no row were read as "{options.absent}": {added.sum():,}.')


def _noting_gaps(raw: RawTable) -> RawTable:
    """Warn if a table of marks never says "nothing marked", and a panel has gaps that may be so."""
    assert raw.rounds is not None
    given = raw.take(_by_a_person(raw))
    if not all(raw.answers.values) or len(raw.rounds.values) > 1 or not len(given):
        return raw
    objects, people = (len(groups(c.codes)[1]) for c in (given.objects, given.reviewers))
    gaps = objects * people - len(groups(given.objects.codes, given.reviewers.codes)[1])
    if not 0 < 2 * gaps < objects * people:
        return raw
    return raw.remark(
        f"Times that a reviewer has no row for an object, which counts as not seen: {gaps:,}. "
        "If they saw it and marked nothing, add --absent none."
    )


def _by_a_person(raw: RawTable) -> Mask:
    mask: Mask = raw.is_human() & (raw.reviewers.codes != MISSING)
    return mask
