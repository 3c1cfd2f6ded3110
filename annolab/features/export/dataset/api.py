"""Writing the final data set."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from annolab.codebook.conditions import conditions_text
from annolab.core.codebook import Codebook
from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import InputError
from annolab.core.joins import distinct
from annolab.core.kinds import kind_holding, kind_of
from annolab.core.options.analysis import AnalysisOptions
from annolab.core.study import Round, Study
from annolab.core.table import BOOKKEEPING
from annolab.core.text import fold, quoted, suggest
from annolab.features.export.dataset.compute import Decided, Final, Source
from annolab.features.export.dataset.files import SUFFIXES, Cells, write_table
from annolab.features.export.dataset.objects import Rows, rows_of_rounds
from annolab.features.export.dataset.view import Dataset, QuestionAnswers
from annolab.features.export.images import images_text, one_with_images
from annolab.render.files import FilePath, require_suffix, write_text
from annolab.store.assignments import read_assignments
from annolab.store.objects import read_fields, read_scoped, read_texts
from annolab.store.rulings import read_ruling_columns
from annolab.store.study import StoredStudy
from annolab.study.history import QuestionHistory
from annolab.study.inferred_conditions import skip_logic_of
from annolab.study.onboarding import team_rounds
from annolab.study.questions import histories
from annolab.study.snapshot import Snapshot
from annolab.tools.fields import OWN_ID
from annolab.workspace import Workspace, keep_sources


@dataclass(frozen=True, slots=True, kw_only=True)
class _Asked:
    """A question of the study."""

    name: str  # as the newest codebook has it, if it does
    type: str
    history: QuestionHistory
    decisions: list[Decided]


def export_dataset(project: Workspace, output: FilePath, *, question: str | None = None) -> Dataset:
    """Write a row for each object of all rounds, with its final answer to every question.

    That is its ruling, else its gold answer, else the consensus of its latest round. The file's
    suffix chooses among CSV, XLSX, JSON Lines and Parquet; `.json` is COCO, for regions.
    """
    require_suffix(output, *SUFFIXES, ".json")
    with project.reading() as store:
        keep_sources(store, output)
        if not store.catalogue.begun:
            raise InputError("There are no labels yet.", "Load some: annolab ingest FILE")
        study = Snapshot(store)
        questions, team = _questions(store, study), team_rounds(study)
        onboarding = [round_.name for round_ in study.rounds() if round_ not in team]
        rows = rows_of_rounds(study, _objects_by_round(store, questions), onboarding)
        finals, inferred = _finals(study, questions, team, rows, project.settings.iou)
        objects = _object_columns(store, rows)
        newest = study.codebooks()[-1].name if study.codebooks() else None
        questions, exported = _chosen(questions, question), len(rows)
        if Path(output).suffix.lower() == ".json":
            questions = [asked := one_with_images({one.name: one for one in questions})]
            final = finals[asked.name]
            # Whatever trains on an image takes all that is unmarked for background.
            kept = np.flatnonzero(final.codes != MISSING)
            sources = [Source(code).words for code in final.sources[kept].tolist()]
            answers, exported = final.answers.take(kept).to_list(), len(kept)
            text = images_text(store, asked, rows.ids[kept], answers, sources)
            write = partial(write_text, output, [text])
        else:
            write = partial(write_table, output, _table(objects, questions, finals))
    write(project.database.access)
    names = objects["object"]
    return Dataset(
        file=os.fspath(output),
        exported=exported,
        codebook=newest,
        rounds=tuple(name for name in rows.last_rounds.values if name not in onboarding),
        onboarding=tuple(onboarding),
        questions=tuple(
            _summary(q, finals[q.name], names, inferred.get(q.name)) for q in questions
        ),
    )


def _questions(store: StoredStudy, study: Study) -> list[_Asked]:
    """List the newest codebook's questions in its order, and then any others that were asked."""
    rounds, books = study.rounds(), study.codebooks()
    asked: dict[str, tuple[str, QuestionHistory]] = {
        q.name: (q.type, QuestionHistory(study, q.name))
        for book in books[-1:]
        for q in book.questions
    }
    for history in histories(study, rounds, AnalysisOptions()):
        defined = books[-1].question(history.question) if books else None
        # A lone question answers to `label` too, unless both names have labels of their own.
        if defined and fold(defined.name) != fold(history.question):
            defined = None if defined.name in store.catalogue.questions else defined
        kind = history.info_in(history.asked_in(rounds)[-1]).type
        asked[defined.name if defined else history.question] = kind, history
    return [
        _Asked(name=name, type=kind, history=history, decisions=_decisions(store, history))
        for name, (kind, history) in asked.items()
    ]


def _chosen(questions: list[_Asked], name: str | None) -> list[_Asked]:
    chosen = [asked for asked in questions if name is None or fold(asked.name) == fold(name)]
    if name is not None and not chosen:
        hint = suggest(name, (asked.name for asked in questions))
        raise InputError(f"There is no question {quoted([name])}.", hint)
    return chosen


def _decisions(store: StoredStudy, history: QuestionHistory) -> list[Decided]:
    found = []
    for round_ in store.rounds():
        if rq := store.catalogue.find(round_.name, history.name_in(round_) or history.question):
            rulings = read_ruling_columns(store.connection, [rq])
            for source, rows in ((Source.GOLD, rulings.is_gold), (Source.RULING, ~rulings.is_gold)):
                if rows.any():
                    objects, answers = rulings.objects[rows], rulings.answers.take(rows)
                    found.append(
                        Decided(round_=round_, source=source, objects=objects, answers=answers)
                    )
    return found


def _objects_by_round(store: StoredStudy, questions: Sequence[_Asked]) -> dict[str, Ints]:
    """List what each round handed out, had labelled by a human, or decided."""
    assigned, held = read_assignments(store.connection), {}
    for round_ in store.catalogue.begun:
        ids = [assigned.objects[assigned.rounds == store.catalogue.round_id(round_.name)]]
        for asked in questions:
            ids += [one.objects for one in asked.decisions if one.round_.name == round_.name]
            if asked.history.name_in(round_):
                ids.append(asked.history.given(round_).objects)
        held[round_.name] = distinct(np.concatenate(ids))
    return held


def _finals(
    study: Study, questions: Sequence[_Asked], team: Sequence[Round], rows: Rows, iou: float | None
) -> tuple[dict[str, Final], dict[str, str]]:
    """Settle every question. Also return the conditions that only the labels show."""
    by_key = {fold(asked.name): asked for asked in questions}
    stated = [b for b in study.codebooks()[-1:] if any(q.only_if for q in b.questions)]
    finals: dict[str, Final] = {}
    inferred: dict[str, str] = {}

    @cache
    def rules_of(place: int) -> Codebook:
        asking = [asked.history for asked in questions if asked.history.name_in(team[place])]
        return skip_logic_of(asking, team[place])

    def settle(asked: _Asked) -> Final:
        if asked.name in finals:
            return finals[asked.name]
        final = finals[asked.name] = Final(asked.history, rows, iou)
        for round_ in asked.history.asked_in(team):
            final.vote(round_)
        for source in (Source.GOLD, Source.RULING):
            final.decide([one for one in asked.decisions if one.source == source])
        # The newest codebook's conditions hold for every object; else each round has its own.
        books: list[tuple[Codebook, Round | None]] = [
            (book, None) for book in stated if book.question(asked.name)
        ] or [(rules_of(team.index(one)), one) for one in asked.history.asked_in(team)]
        for book, only_in in books:
            question = book.question(asked.name)
            names = [parent.name for parent in book.ancestors(question)] if question else []
            parents = {name: settle(by_key[fold(name)]) for name in names if fold(name) in by_key}
            if question and parents:
                final.follow(book, question, parents, only_in)
                if only_in and book is not only_in.codebook:
                    inferred[asked.name] = conditions_text(question.only_if)
        return final

    return {asked.name: settle(asked) for asked in questions}, inferred


def _object_columns(store: StoredStudy, rows: Rows) -> dict[str, Column[str]]:
    """Give the ids, rounds and contents. An id that held in one round only gains its name."""
    connection, names = store.connection, store.names(rows.ids)
    if len(rows.first_rounds.values) > 1:
        for row in np.flatnonzero(read_scoped(connection, rows.ids)).tolist():
            names[row] = f"{rows.first_rounds.at(row)}/{names[row]}"
    later = np.setdiff1d(np.flatnonzero(rows.row_of != MISSING), rows.ids)
    others: list[str | None] = [None] * len(rows)
    for row, name in zip(rows.row_of[later].tolist(), store.names(later), strict=True):
        others[row] = f"{others[row]}; {name}" if others[row] else name
    columns = {
        "object": Column(np.arange(len(rows)), names),
        "later_ids": Column.of(others),
        "round": rows.last_rounds,
        "text": read_texts(connection, rows.ids),
    }
    for name, column in read_fields(connection, rows.ids).items():
        if not name.startswith((*BOOKKEEPING, OWN_ID)):
            columns[_free(name, columns)] = column
    return {n: c for n, c in columns.items() if n == "object" or (c.codes != MISSING).any()}


def _table(
    objects: dict[str, Column[str]], questions: Sequence[_Asked], finals: dict[str, Final]
) -> dict[str, Cells]:
    """Put the answers side by side, and what is known of each after them."""
    answers = {asked.name: _answer_cells(asked, finals[asked.name]) for asked in questions}
    sources = [source.words for source in Source]
    shares = [thousandths / 1000 for thousandths in range(1001)]
    for name in list(answers):
        final = finals[name]
        support = np.nan_to_num(np.round(1000 * final.support), nan=MISSING).astype(np.intp)
        details = {
            "source": Cells(Column(final.sources, sources)),
            "support": Cells.of(Column(support, shares)),
            "labels": Cells.of(Column(final.labels, list(range(final.labels.max(initial=0) + 1)))),
            "stale": Cells.of(Column(final.stale.astype(np.int8), [False, True])),
        }
        for suffix, cells in details.items():
            answers[_free(f"{name}_{suffix}", answers)] = cells
    table: dict[str, Cells] = {}
    for name, column in objects.items():
        table[_free(name, answers | table)] = Cells(column)
    return table | answers


def _answer_cells(asked: _Asked, final: Final) -> Cells:
    answers, kind = final.answers.compact(), kind_of(asked.type)
    # A question that took several ticks in one round may take one answer in another.
    kinds = [kind, *(kind_holding(answer) for answer in answers.values)]
    kind = next((one for one in kinds if not one.single), kind)
    own = [kind if kind.pools_with(one) else one for one in kinds[1:]]
    text = [one.to_cell(answer) for one, answer in zip(own, answers.values, strict=True)]
    if any(one is not kind for one in own):
        return Cells(Column(answers.codes, text))
    return Cells(Column(answers.codes, text), list(map(kind.to_json, answers.values)))


def _free(header: str, taken: Iterable[str]) -> str:
    keys = set(map(fold, taken))
    while fold(header) in keys:
        header += "_"
    return header


def _summary(
    asked: _Asked, final: Final, names: Column[str], only_if: str | None
) -> QuestionAnswers:
    def objects(source: Source) -> tuple[str, ...]:
        return tuple(
            map(names.values.__getitem__, np.flatnonzero(final.sources == source).tolist())
        )

    counts = np.bincount(final.sources, minlength=len(Source)).tolist()
    return QuestionAnswers(
        question=asked.name,
        type=asked.type,
        ruled=counts[Source.RULING],
        gold=counts[Source.GOLD],
        consensus=counts[Source.CONSENSUS],
        single=counts[Source.SINGLE_LABEL],
        stale=int(final.stale.sum()),
        unresolved=objects(Source.UNRESOLVED),
        not_labelled=objects(Source.NOT_LABELLED),
        does_not_apply=objects(Source.DOES_NOT_APPLY),
        inferred=only_if,
    )
