"""Refusing answers that misfit their objects or belong to other questions."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from annolab.core.answers import categories_of
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import UnclearLayout
from annolab.core.kinds import Problem, kind_of
from annolab.core.known import Known
from annolab.core.table import Objects, QuestionInfo
from annolab.core.text import quoted
from annolab.ingest.cleaning.questions import codebook_question
from annolab.ingest.grouping import groups, rows_where
from annolab.ingest.raw import Place, RawTable

_FEWEST_TO_JUDGE = 3  # labels, before a column or a file can be said to have its own scale


def check_content(
    raw: RawTable, owners: Ints, objects: Objects, questions: Mapping[str, QuestionInfo]
) -> None:
    """Check each row by itself, before rows are joined into answers, so that lines are exact."""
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


def check_settings(
    raw: RawTable, owners: Ints, objects: Objects, questions: Mapping[str, QuestionInfo]
) -> None:
    """Refuse answers on different copies of one object, such as images of two sizes."""
    assert raw.rounds is not None
    for question, info in questions.items():
        if (kind := kind_of(info.type)).checks_setting:
            rows = np.flatnonzero(rows_where(raw.questions, question.__eq__))
            given = raw.answers.take(rows).compact()
            copies = groups(raw.rounds.codes[rows], owners[rows])[0]
            for settings in map(given.map, (kind.setting, kind.units)):
                if clash := other_setting(copies, settings):
                    row, other = rows[list(clash)].tolist()
                    name, where = objects.names[owners[row]], raw.elsewhere(other, row)
                    raise raw.error(row, *settings_differ(name, settings, clash, where))


def other_setting(owners: Ints, settings: Column[str]) -> tuple[int, int] | None:
    """Find two answers on one object that were given on different things, the later row first."""
    known = np.flatnonzero(settings.codes != MISSING)
    numbers, firsts = groups(owners[known])
    differing = settings.codes[known] != settings.codes[known[firsts]][numbers]
    if not differing.any():
        return None
    at = differing.argmax()
    return int(known[at]), int(known[firsts[numbers[at]]])


def settings_differ(name: str, settings: Column[str], rows: tuple[int, int], where: str) -> Problem:
    """Word what `other_setting` found. `where` says where the second row is."""
    here, there = map(settings.at, rows)
    return (
        f"{quoted([name])} is {here} here, but {there}{where}, so the marks cannot be compared.",
        "Give every reviewer's marks on the same copy of it, in the same units.",
    )


def check_one_scale(raw: RawTable, questions: Mapping[str, QuestionInfo], known: Known) -> None:
    """Stop if a question's columns or files fall into groups that share no category."""
    if len(raw.places.values) < 2 or raw.rounds is None:
        return
    is_human = raw.is_human()
    numbers, firsts = groups(
        raw.questions.codes, raw.places.codes, raw.answers.codes, is_human.astype(np.int8)
    )
    firsts_counts = zip(firsts.tolist(), np.bincount(numbers).tolist(), strict=True)
    uses: dict[str, dict[Place, Counter[str]]] = {}
    for row, count in firsts_counts:
        if raw.answers.codes[row] != MISSING and is_human[row]:
            places = uses.setdefault(str(raw.questions.at(row)), {})
            used = places.setdefault(raw.places.values[raw.places.codes[row]], Counter())
            used.update(dict.fromkeys(categories_of(raw.answers.at(row)), int(count)))
    for question, places in uses.items():
        entries = (codebook_question(question, name, known) for name in raw.rounds.values)
        if questions[question].categories or any(e and e.categories for e in entries):
            continue
        offered = {*raw.categories.get(question, ()), *known.categories.get(question, ())}
        _check_connected(places, offered)


def _check_connected(places: Mapping[Place, Counter[str]], offered: set[str]) -> None:
    clusters: list[tuple[set[str], list[Place]]] = [(offered, [])]  # each with its first place
    for place, used in places.items():
        if used.total() >= _FEWEST_TO_JUDGE:
            joined = [cluster for cluster in clusters if not cluster[0].isdisjoint(used)]
            clusters = [cluster for cluster in clusters if cluster[0].isdisjoint(used)]
            earliest = [*(member for _, others in joined for member in others), place][:1]
            clusters.append((set(used).union(*(names for names, _ in joined)), earliest))
    clusters = [cluster for cluster in clusters if cluster[1]]
    # Two reviewers who each give one answer throughout merely disagree.
    if len(clusters) < 2 or all(len(names) == 1 for names, _ in clusters):
        return
    (one, (here,)), (other, (there,)) = clusters[:2]
    same_file = here.name == there.name
    first, second = (f'column "{p.column}"' if same_file else p.name for p in (here, there))
    cause = (
        f"These look like different questions, as they share no category: {first} has "
        f"{quoted(sorted(one), 4)}, and {second} has {quoted(sorted(other), 4)}."
    )
    apart = '--wide "{question}_{reviewer}"' if same_file else '--name-pattern "{question}"'
    remedy = (
        f"Read them separately, or name the questions as in {apart}. If they are one question, "
        "join spellings with --map OLD=NEW, or declare --categories."
    )
    raise UnclearLayout(cause, remedy, file=here.name if same_file else None)
