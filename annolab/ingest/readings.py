"""Trying the proposed layouts, and offering those that work in one question."""

from bisect import insort
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import Any

import numpy as np

from annolab.core.columns import MISSING
from annolab.core.errors import AnnolabError, UnclearLayout
from annolab.core.joins import combine
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions, as_words
from annolab.core.table import LabelTable
from annolab.core.text import shell_line
from annolab.ingest.cleaning import clean
from annolab.ingest.cleaning.doubts import DoubtfulValues
from annolab.ingest.cleaning.numbers import CODES, SCORES, ScoresOrCodes
from annolab.ingest.cleaning.repeats import TwoAnswers
from annolab.ingest.files.sheet import Sheet, header_is_data
from annolab.ingest.grouping import groups
from annolab.ingest.layout.picker import Picker
from annolab.ingest.layout.reshape import chosen_rows, shaped
from annolab.ingest.layout.texts import split_off_texts
from annolab.ingest.layout.words import LAYOUT_OPTIONS
from annolab.ingest.parsed import Parsed
from annolab.ingest.proposals import shapes
from annolab.ingest.proposals.contents import count_copies
from annolab.ingest.proposals.costs import DOUBT, ODD, SOME, TIE
from annolab.ingest.proposals.long import long_guesses
from annolab.ingest.proposals.margins import without_margins
from annolab.ingest.proposals.table import Guess, Table
from annolab.ingest.proposals.wide import wide_guesses
from annolab.ingest.tables import read_sheets, sheets_to_read
from annolab.render.words import count, listed

Loader = Callable[[ReadOptions], list[Sheet]]
Reading = dict[str, Any]  # as `--json` gives it
_MOST_READINGS, _MOST_TRIALS = 3, 12
_NOT_WORTH_OFFERING = ODD  # more than the cost of a guess that works
_MANY_PAIRS = 50
_SCRAP = 20  # times fewer objects and labels than the likeliest reading has
_FOLDED = ("duplicate", "conflicting")
_SHOWN_VALUES, _SHOWN_LENGTH = 4, 24


@dataclass(frozen=True, slots=True)
class _Offer:
    """A reading that works, with what decides whether it is offered."""

    cost: float
    reading: Reading
    fingerprint: int
    parts: frozenset[int]  # a rough one for each question
    are_copies: bool

    def size(self, measure: str) -> int:
        """Count the objects or the labels of the fullest question."""
        return max(int(question.get(measure, 0)) for question in self.reading["questions"])


def ask(
    error: UnclearLayout, load: Loader, options: ReadOptions, settled: Mapping[str, Any]
) -> None:
    """Give an error the table's columns, and up to three complete readings of it.

    They repeat the options that were `settled` unasked, which others would set aside.
    """
    options = options.adding(settled)
    sheets = load(options)
    first = max(sheets, key=len) if sheets[0].place.in_sheets else sheets[0]
    title = Picker(first).title
    error.columns = tuple((title(i), _sample(c.values)) for i, c in enumerate(first.columns))
    error.headers = () if header_is_data(first) or options.header else tuple(first.header)
    error.given = {k: v for k, v in options.to_dict().items() if k in (*LAYOUT_OPTIONS, "multi")}
    error.readings, stopped = _readings(load, options, settled)
    if stopped and stopped[1].cause != error.cause:
        words = shell_line(as_words(stopped[0].keywords))
        error.remedy += f" The likeliest reading, {words}, stops at this: {stopped[1].message}"


def _readings(
    load: Loader, options: ReadOptions, settled: Mapping[str, Any]
) -> tuple[list[Reading], tuple[Guess, AnnolabError] | None]:
    """Try the guesses, likeliest first. Also return a far likelier one that failed, and why."""
    distinct: dict[str, Guess] = {}
    for guess in sorted(_guesses(load, options), key=lambda guess: guess.cost):
        if guess.keywords:
            distinct.setdefault(repr(sorted(guess.keywords.items())), guess)
    offers: list[_Offer] = []
    best, failures = inf, []
    queue = list(distinct.values())
    for guess in islice(queue, _MOST_TRIALS):
        likelier = sum(offer.cost <= guess.cost for offer in offers)
        if likelier >= _MOST_READINGS or guess.cost > best + _NOT_WORTH_OFFERING:
            break
        try:
            tried = _tried(load, options, Guess(0, settled) + guess)
            found = list(islice(tried, 1 if offers else None))
        except AnnolabError as refusal:
            failures.append((guess, refusal))
            if isinstance(refusal, TwoAnswers):  # a few may be slips, or second thoughts
                again = guess + Guess(SOME + TIE, {"on_conflict": "first"})
                insort(queue, again, key=lambda guess: guess.cost)
            elif "by_category" in guess.keywords and options.needs_names and not refusal.line:
                best = min(best, guess.cost)  # counts cannot be stored, and are no labels either
            continue
        for offer in found:
            if (cost := _beside(offers, offer) if offers else offer.cost) < inf:
                insort(offers, replace(offer, cost=cost), key=lambda offer: offer.cost)
                best = min(best, guess.cost)
    readings = [offer.reading for offer in offers[:_MOST_READINGS]]
    if readings:  # then only counts, or a fault on some line of the file, are worth telling
        failures = [
            (guess, error)
            for guess, error in failures
            if (guess.cost < best - DOUBT if error.line else guess.cost <= best)
            if error.line or "by_category" in guess.keywords
        ]
    return readings, next(iter(failures), None)


def _beside(offers: list[_Offer], offer: _Offer) -> float:
    """Weigh a reading by what it adds to the likelier ones, since only three are shown.

    It adds nothing if it has the same labels, pairs only copies, or reads a scrap of the table.
    """
    is_scrap = all(_SCRAP * offer.size(x) < offers[0].size(x) for x in ("objects", "labels"))
    if is_scrap or offer.are_copies or any(offer.fingerprint == o.fingerprint for o in offers):
        return inf
    # Some questions of another reading give no new figure.
    return max([offer.cost, *(o.cost + DOUBT + TIE for o in offers if offer.parts < o.parts)])


def _sample(values: list[str]) -> str:
    cells = (" ".join(value[: 4 * _SHOWN_LENGTH].split()) for value in values[:_SHOWN_VALUES])
    shown = [
        cell if len(cell) <= _SHOWN_LENGTH else f"{cell[: _SHOWN_LENGTH - 1]}…" for cell in cells
    ]
    if len(values) <= _SHOWN_VALUES:
        return ", ".join(shown)
    few = 1 if max(map(len, shown)) > _SHOWN_LENGTH // 2 else _SHOWN_VALUES - 1
    return f"{', '.join(shown[:few])} … ({len(values):,} different)"


def _guesses(load: Loader, options: ReadOptions) -> Iterator[Guess]:
    """Choose the table, then what to unfold in it, then the roles of its columns."""
    for tabs in shapes.sheet_guesses(load(options), options):
        chosen = options.adding(tabs.keywords)
        for header in shapes.header_guesses(_labelled(load, chosen), chosen):
            with suppress(AnnolabError):
                headed = chosen.adding(header.keywords)
                sheets = [without_margins(chosen_rows(s, headed)) for s in _labelled(load, headed)]
                decisions, sheets = shapes.decision_guess(sheets, headed)
                if not sheets:
                    continue
                margins = shapes.margin_guess(sheets, headed)
                if margins.keywords:
                    sheets = [
                        chosen_rows(s, headed.adding(_only_new(margins, headed))) for s in sheets
                    ]
                for guess in _of_table(sheets, headed):
                    yield tabs + header + margins + guess + decisions


def _only_new(margins: Guess, options: ReadOptions) -> dict[str, Any]:
    return {"skip_rows": margins.keywords["skip_rows"].split(",")[len(options.skip_rows) :]}


def _labelled(load: Loader, options: ReadOptions) -> list[Sheet]:
    return sheets_to_read(split_off_texts(load(options), options)[0] or load(options), options)


def _of_table(sheets: list[Sheet], options: ReadOptions) -> Iterator[Guess]:
    def table(chosen: ReadOptions) -> Table:
        found = [shaped(sheet, chosen) for sheet in sheets]
        return Table([shape.sheet for shape in found], chosen.adding(found[0].implied))

    whole = table(options)
    unfoldings = list(shapes.unfolding_guesses(whole))
    for unfolding in unfoldings:
        with suppress(AnnolabError):
            some = table(options.adding(unfolding.keywords)) if unfolding.keywords else whole
            if some.size:
                unfoldings += shapes.inner_lists(whole, some, unfolding)
                # Given the shape, the headers may settle the rest.
                for guess in (Guess(0, {}), *long_guesses(some), *wide_guesses(some)):
                    yield unfolding + guess


def _tried(load: Loader, options: ReadOptions, guess: Guess) -> Iterator[_Offer]:
    """Read the sheets with some more options, as a command that had them would.

    Doubts about values make two readings: one takes each first answer, and one each last.
    The second gives way to any other layout that is nearly as likely.
    """
    keywords = dict(guess.keywords)
    chosen = options.adding(keywords)
    sheets = load(chosen)
    raw, implied = read_sheets(sheets, chosen)

    def reading(pick: int, more: dict[str, Any], note: str, values: str | None) -> _Offer | None:
        try:
            known = Known(codebook=chosen.codebook)
            table = clean(Parsed(raw, added=implied), chosen.adding(more), known)
        except (ScoresOrCodes, DoubtfulValues) as doubt:
            answer, words = _answers(doubt, chosen)[pick]
            if answer.keys() <= more.keys():
                raise
            listing = doubt.cause if isinstance(doubt, DoubtfulValues) else values
            return reading(pick, more | answer, note + words, listing)
        if not (questions := _counts(table, options)) or _folds_rows(table, sheets):
            return None
        found = {
            "options": as_words(keywords | more),
            "keywords": keywords | more,
            "summary": _summary(table, keywords) + note,
            "questions": questions,
            "values": values,
        }
        return _Offer(guess.cost, found, _fingerprint(table), _parts(table), _are_copies(table))

    if first := reading(0, {}, "", None):
        yield first
    if first and first.reading["keywords"] != keywords:
        with suppress(AnnolabError):
            if last := reading(-1, {}, "", None):
                yield replace(last, cost=guess.cost + DOUBT)


def _answers(
    doubt: ScoresOrCodes | DoubtfulValues, options: ReadOptions
) -> list[tuple[dict[str, Any], str]]:
    """List the options that settle a doubt about values, each with words for the summary."""
    if isinstance(doubt, ScoresOrCodes):
        given = options.to_dict().get("type", [])
        kinds = (SCORES, ", as scores"), (CODES, ", as categories")
        return [({"type": [*given, *doubt.types(kind)]}, words) for kind, words in kinds]
    found: list[tuple[dict[str, Any], str]] = [
        ({"accept_suggestions": True}, ", with the first suggestion for each doubtful value")
    ]
    if len(doubt.values) <= _SHOWN_VALUES:
        kept = {"keep": [*options.keep, *doubt.values]}
        found.append((kept, ", with the doubtful values as they are"))
    return found


def _counts(table: LabelTable, options: ReadOptions) -> list[dict[str, Any]] | None:
    """Count each question's labels, unless no object has two."""
    labels = table.labels.take(table.labels.answered())
    questions = []
    for code, name in enumerate(labels.questions.values):
        own = labels.take(labels.questions.codes == code)
        sizes = (
            np.bincount(np.unique(combine([own.rounds.codes, own.objects]), return_inverse=True)[1])
            if len(own.rounds.values) > 1
            else np.bincount(own.objects)
        )
        questions.append(
            {
                "question": name,
                "type": table.questions[name].type,
                "objects": int((sizes > 0).sum()),
                "pairable": int((sizes > 1).sum()),
                "reviewers": int((own.reviewers.counts() > 0).sum()),
                "labels": len(own),
            }
        )
    reviewers = labels.reviewers.compact().values
    alone = options.names_reviewers and len(reviewers) == 1
    if not (alone or table.rulings or any(question["pairable"] for question in questions)):
        return None
    return questions or [{"question": None}]


def _folds_rows(table: LabelTable, sheets: list[Sheet]) -> bool:
    """Say whether a reading takes many rows for repeats that are no copies of each other."""
    folded = sum(table.reading.skipped.get(kind, 0) for kind in _FOLDED)
    spare = int(table.labels.answered().sum()) / 20
    if folded > spare:
        spare += len(table.questions) * sum(count_copies(sheet.columns) for sheet in sheets)
    return folded > spare


def _are_copies(table: LabelTable) -> bool:
    """Say whether many labels are paired, and no two of them ever differ."""
    labels = table.labels.take(table.labels.answered())
    key = (labels.rounds.codes, labels.questions.codes, labels.objects)
    asked = len(groups(*key)[1])
    return (
        len(labels) - asked >= _MANY_PAIRS and len(groups(*key, labels.answers.codes)[1]) == asked
    )


def _fingerprint(table: LabelTable) -> int:
    """Give the same number to readings that differ at most in what they call things."""
    labels = table.labels
    columns = (labels.rounds, labels.questions, labels.reviewers, labels.answers)
    codes = (labels.objects, *(column.codes for column in columns))
    types = (question.type for question in table.questions.values())
    return hash((*(part.tobytes() for part in codes), *types, len(table.rulings)))


def _parts(table: LabelTable) -> frozenset[int]:
    """Tell the questions apart by how often each answer was given."""
    labels = table.labels
    own = (labels.questions.codes == code for code in range(len(labels.questions.values)))
    counts = (labels.answers.take(rows).counts() for rows in own)
    return frozenset(hash(np.sort(each[each > 0]).tobytes()) for each in counts)


def _summary(table: LabelTable, keywords: Mapping[str, Any]) -> str:
    labels = table.labels
    reviewers = labels.reviewers.take(labels.answered()).compact().values
    answered = labels.answers.codes != MISSING
    objects = count(int(np.count_nonzero(np.bincount(labels.objects[answered]))), "object")
    people = f"{count(len(reviewers), 'reviewer')} ({listed(reviewers, 4)})"
    if table.reading.unnamed:
        people = f"up to {count(len(reviewers), 'unnamed rating')}"
    names = list(table.questions)
    if len(names) == 1:
        kind = table.questions[names[0]].type
        given = count(len(labels.answers.take(answered).compact().values), "different answer")
        column = "".join(f" ({name})" for name in keywords.get("label_column", [])[:1])
        asked = f"one {'multi-label ' * (kind == 'multi')}question{column} with {given}"
    else:
        asked = f"{count(len(names), 'question')} ({listed(names, 6)})"
    parts = [f"{objects} × {people}", asked, count(int(answered.sum()), "label")]
    if len(labels.rounds.values) > 1:
        parts.append(
            f"{count(len(labels.rounds.values), 'round')} ({listed(labels.rounds.values, 3)})"
        )
    if table.rulings:
        parts.append(count(len(table.rulings), "decision"))
    if "on_conflict" in keywords:
        parts.append("keeping the first where a reviewer answered twice")
    return ", ".join(parts)
