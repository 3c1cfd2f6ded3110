"""Refusing answers that do not fit their stored texts, or their round's categories."""

from collections import Counter

import numpy as np

from annolab.core.answers import Answer, categories_of
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import InputError
from annolab.core.kinds import kind_of
from annolab.core.study import Study
from annolab.core.table import Labels, LabelTable
from annolab.core.text import quoted, shell_word
from annolab.ingest.cleaning.answer_checks import other_setting, settings_differ
from annolab.ingest.grouping import rows_where
from annolab.ingest.record.label_cache import LabelCache, StoredQuestion

_FEWEST = 5  # labels on each side; fewer may well miss each other by chance
_MOST_LISTED = 12


def check_stored_texts(study: Study, table: LabelTable, object_ids: Ints) -> None:
    """Refuse an answer that the stored text cannot hold. `object_ids` has each label's object."""
    labels = table.labels
    for question, info in table.questions.items():
        if not (kind := kind_of(info.type)).checks_content:
            continue
        asked = rows_where(labels.questions, question.__eq__)
        rows = np.flatnonzero(asked & (labels.answers.codes != MISSING))
        ids, places = np.unique(object_ids[rows], return_inverse=True)
        contents = study.contents(ids)
        texts = table.objects.texts.take(labels.objects[rows]).to_list()
        for row, place, text in zip(rows.tolist(), places.tolist(), texts, strict=True):
            if text == contents[place].text:
                continue  # it was checked when it was read
            answer, name = labels.answers.at(row), table.objects.names[labels.objects[row]]
            if problem := kind.misfit(answer, name, contents[place], text, stored=True):
                file, line = table.locate(row)
                raise InputError(*problem, file=file, line=line)


def check_stored_settings(
    cache: LabelCache, table: LabelTable, labels: Labels, *, correcting: bool
) -> None:
    """Refuse an answer on another copy of its object, such as an image of another size."""
    for (round_name, question), part in labels.parts():
        kind = kind_of(table.questions[question].type)
        rq = cache.study.catalogue.find(round_name, question)
        if not (kind.checks_setting and rq and rq.parts):
            continue
        history = cache.stored(rq).history
        rows = history.standing.counted
        if correcting:
            rows = rows[~np.isin(history.reviewers[rows], part.reviewers.codes)]
        owners = np.concatenate([history.objects[rows], part.objects])
        answers = Column.concat([history.answers.take(rows), part.answers]).compact()
        if clash := other_setting(owners, settings := answers.map(kind.setting)):
            (name,), files = cache.study.names(owners[[clash[0]]]), table.reading.files
            problem = settings_differ(name, settings, clash, " in the stored labels")
            raise InputError(*problem, file=files[0].name if len(files) == 1 else None)


def check_scale(cache: LabelCache, table: LabelTable, labels: Labels, *, correcting: bool) -> None:
    """Refuse labels that look like answers to another question than the round's stored ones."""
    rounds = {round_.name: round_ for round_ in cache.study.rounds()}
    if rounds.keys().isdisjoint(labels.rounds.values):
        return
    humans = cache.study.roster.humans
    for (round_name, question), part in labels.take(humans[labels.reviewers.codes]).parts():
        rq = cache.study.catalogue.find(round_name, question)
        if not (rq and rq.parts) or table.questions[question].categories:
            continue
        book = rounds[round_name].codebook
        if book and book.question(question):
            continue  # each label was held against it
        stored = cache.stored(rq)
        history, rows = stored.history, stored.history.standing.counted
        rows = rows[humans[history.reviewers[rows]]]
        if correcting:
            rows = rows[~np.isin(history.reviewers[rows], part.reviewers.codes)]
        new, old = _uses(part.answers), _uses(history.answers.take(rows))
        if _apart(new, old) and not _met_elsewhere(cache, stored, new, old):
            raise _other_question(table, stored, new, old)


def _uses(answers: Column[Answer]) -> Counter[str]:
    uses: Counter[str] = Counter()
    for answer, count in zip(answers.values, answers.counts().tolist(), strict=True):
        uses.update(dict.fromkeys(categories_of(answer) if count else (), count))
    return uses


def _apart(new: Counter[str], old: Counter[str]) -> bool:
    return (
        new.keys().isdisjoint(old)
        and min(new.total(), old.total()) >= _FEWEST
        # Two reviewers who each give one answer throughout merely disagree.
        and max(len(new), len(old)) > 1
        # On a long scale, a few labels that never repeat say nothing of which others it has.
        and any(uses.total() >= 2 * len(uses) for uses in (new, old))
    )


def _met_elsewhere(
    cache: LabelCache, stored: StoredQuestion, new: Counter[str], old: Counter[str]
) -> bool:
    """Say whether the question's other rounds used categories of both sides."""
    familiar: set[str] = set()
    for rq in cache.asking(stored.rq.question):
        if rq.id != stored.rq.id:
            history = cache.stored(rq).history
            familiar.update(
                _uses(history.answers.take(cache.study.roster.humans[history.reviewers]))
            )
    return not (familiar.isdisjoint(new) or familiar.isdisjoint(old))


def _other_question(
    table: LabelTable, stored: StoredQuestion, new: Counter[str], old: Counter[str]
) -> InputError:
    rq, files, both = stored.rq, table.reading.files, [*sorted(old), *sorted(new)]
    listed = len(both) <= _MOST_LISTED and not any("," in name for name in both)
    declared = f" {shell_word(','.join(both))}" if listed else ""
    return InputError(
        f'These labels share no category with "{rq.question}" in round "{rq.round_name}": they '
        f"have {quoted(sorted(new), 4)}, and the round has {quoted(sorted(old), 4)}.",
        "Choose the right column with --label-column, or join spellings with --map OLD=NEW. "
        "If the stored labels are the wrong ones, undo their batch; annolab batches lists them. "
        f"If they all answer one question, declare --categories{declared}.",
        file=files[0].name if len(files) == 1 else None,
    )
