"""Giving each question one name, and setting aside notes and ignored questions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from annolab.core.answers import DEFAULT_QUESTION, in_words
from annolab.core.codebook import Codebook, Question
from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, shell_word, suggest, tidy
from annolab.ingest.cells import paragraphs
from annolab.ingest.cleaning.names import check_names, unify_spellings
from annolab.ingest.grouping import first_row, groups, per_group, rows_where, without
from annolab.ingest.headers import role_of
from annolab.ingest.patterns import header_key, matching
from annolab.ingest.raw import RawTable, RowKind

V = TypeVar("V")


def codebook_of(round_name: str, known: Known) -> Codebook | None:
    """Return the codebook that a round's labels must follow."""
    return known.by_name[round_name].codebook if round_name in known.by_name else known.codebook


def codebook_question(question: str, round_name: str, known: Known) -> Question | None:
    """Return what a round's codebook says of a question."""
    book = codebook_of(round_name, known)
    return book.question(question) if book else None


def settle_questions(raw: RawTable, options: ReadOptions, known: Known) -> RawTable:
    """Name every row's question. `raw.types` then includes what `--type` declares."""
    raw = replace(raw, questions=unify_spellings(raw.questions, lambda name: None))
    if (nameless := (raw.questions.codes == MISSING) & (raw.answers.codes != MISSING)).any():
        raise raw.error(nameless.argmax(), "This label has no question.", "Fill it in.")
    typed, unused = _types_of(raw.questions.values, options)
    raw = _as_notes(raw, rows_where(raw.questions, lambda name: typed.get(name) == "note"))
    ignored = rows_where(raw.questions, lambda name: typed.get(name) == "ignore")
    raw = raw.skip(ignored, "ignored question")
    questions = raw.questions.compact()
    check_names(raw, questions, "question's name", options)
    names = _final_names(raw, questions, known)
    for pattern, kind in unused:
        finals = list(names.values())
        if not (found := matching(pattern, finals)) and kind != "ignore":
            cause = f'--type names "{pattern}", which is not one of the questions.'
            raise InputError(cause, suggest(pattern, finals))
        typed |= {name: kind for name in names if names[name] in [finals[i] for i in found]}

    def renamed(by_name: Mapping[str, V]) -> dict[str, V]:
        by_key = {fold(tidy(name)): value for name, value in by_name.items()}
        return {new: by_key[fold(old)] for old, new in names.items() if fold(old) in by_key}

    declared: dict[str, Any] = {
        n: kind for n, kind in typed.items() if kind not in ("note", "ignore")
    }
    return replace(
        raw,
        questions=questions.map(names.__getitem__),
        types=renamed({**raw.types, **declared}),
        chosen_types=frozenset(renamed(dict.fromkeys([*raw.chosen_types, *declared]))),
        categories=renamed(raw.categories),
        ordered=frozenset(renamed(dict.fromkeys(raw.ordered))),
    )


def _types_of(
    names: list[str], options: ReadOptions
) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """Match `--type` against the questions as the files name them; also return what is left."""
    typed: dict[str, str] = {}
    unused = []
    for pattern, kind in options.type:
        if found := matching(pattern, names):
            typed |= {names[i]: kind for i in found}
        else:
            unused.append((pattern, kind))
    return typed, unused


def _final_names(raw: RawTable, questions: Column[str], known: Known) -> dict[str, str]:
    books = _codebooks(raw, known)
    in_books = list(dict.fromkeys(question.name for book in books for question in book.questions))
    stored = {header_key(name): name for name in (*in_books, *known.questions)}
    lone = {fold(name) for name in raw.lone_questions}
    named = [name for name in questions.values if fold(name) not in lone]

    def final(name: str) -> str:
        if header_key(name) in stored:
            return stored[header_key(name)]
        is_lone = fold(name) in lone or name == DEFAULT_QUESTION
        only = len(questions.values) == 1 or (is_lone and not named)
        if only and len(in_books) == 1:
            # A codebook may be attached to labels that were stored as `label`.
            is_default = in_books[0] not in known.questions and DEFAULT_QUESTION in known.questions
            return DEFAULT_QUESTION if is_default else in_books[0]
        if only and len(known.questions) == 1:
            (existing,) = known.questions
            from_tool = raw.is_export and existing == DEFAULT_QUESTION
            if from_tool or (is_lone and role_of(name) == "label"):
                return existing
        return DEFAULT_QUESTION if is_lone and (only or role_of(name) == "label") else name

    names = {name: final(name) for name in questions.values}
    # A stored question may be here only in the rows that an earlier round takes.
    check_questions(
        raw, known, {old: new for old, new in names.items() if new not in known.questions}
    )
    return names


def check_questions(raw: RawTable, known: Known, names: Mapping[str, str]) -> None:
    """Refuse an answer to one of these questions, by their final names, that no codebook asks."""
    if not (books := _codebooks(raw, known)):
        return
    answered = without(raw.questions, raw.answers.codes == MISSING).compact()
    for name in filter(names.__contains__, answered.values):
        if not any(book.question(names[name]) for book in books):
            choices = [question.name for book in books for question in book.questions]
            cause = f'The question "{name}" is not in codebook {books[0].name}.'
            ignored = shell_word(f"{name}=ignore")
            remedy = f"{suggest(name, choices)} To leave it out, give --type {ignored}."
            raise raw.error(first_row(answered, name), cause, remedy)


def _codebooks(raw: RawTable, known: Known) -> list[Codebook]:
    assert raw.rounds is not None
    books = filter(None, (codebook_of(name, known) for name in raw.rounds.values))
    return list({id(book): book for book in books}.values())


def _as_notes(raw: RawTable, rows: Mask) -> RawTable:
    """Turn some questions' answers into notes on the same reviewer's labels of that object."""
    if not rows.any():
        return raw
    assert raw.rounds is not None
    keys = [raw.rounds.codes, raw.objects.codes, raw.reviewers.codes]
    unnamed = raw.objects.codes == MISSING
    keys.append(np.where(unnamed, raw.texts.codes if raw.texts else raw.positions, 0))
    if raw.kinds is not None:
        keys.append((raw.kinds == RowKind.SUPERSEDED).astype(np.int8))
    owners, firsts = groups(*keys)
    notes = [raw.notes] if raw.notes else []
    for code in np.unique(raw.questions.codes[rows]).tolist():
        said = without(raw.answers, raw.questions.codes != code).compact()
        text = said.map(lambda answer: in_words(answer) if answer else None)
        notes.append(Column(per_group(owners, len(firsts), text.codes)[0][owners], text.values))
    return replace(raw, notes=paragraphs(notes)).take(~rows)
