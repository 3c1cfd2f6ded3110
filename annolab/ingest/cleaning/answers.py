"""Deciding each question's type, and giving each category one spelling."""

import json
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from annolab.codebook.lineage import category_names
from annolab.core.answers import (
    DEFAULT_QUESTION,
    Answer,
    QuestionType,
    categories_of,
    from_plain,
    in_words,
    to_plain,
)
from annolab.core.codebook import Question, match_categories
from annolab.core.columns import Column, Mask, count_by
from annolab.core.errors import InputError, UsageError
from annolab.core.kinds import BUILT_IN, Kind, kind_holding, kind_of
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.table import QuestionInfo
from annolab.core.text import fold, quoted, shell_word, tidy
from annolab.ingest.cleaning.categories import (
    Scale,
    cell_reader,
    find_doubts,
    is_known,
    joined_spellings,
    resolve_for_models,
    resolve_spellings,
)
from annolab.ingest.cleaning.doubts import Sighting, among_scores, ask
from annolab.ingest.cleaning.lists import (
    Complain,
    check_unsplit,
    decimals,
    numbered_ticks,
    split_ticks,
)
from annolab.ingest.cleaning.numbers import MOST_EXAMINED, SCORES, long_scale, scores_or_codes
from annolab.ingest.cleaning.questions import codebook_of, codebook_question
from annolab.ingest.grouping import groups, rows_where
from annolab.ingest.raw import RawTable


class _Cases:
    """The cases of a table: its distinct rows of round, question and answer, each cleaned once."""

    def __init__(self, raw: RawTable, known: Known) -> None:
        assert raw.rounds is not None
        keys = [raw.rounds.codes, raw.questions.codes, raw.answers.codes]
        if raw.kinds is not None:
            keys.append(raw.is_label().astype(np.int8))
        is_model = raw.is_model()
        if raw.models:
            keys.append(is_model.astype(np.int8))
        self.numbers, self.firsts = groups(*keys)
        self.raw = raw
        self.counts = count_by(self.numbers, len(self.firsts)).tolist()
        self.rounds = raw.rounds.take(self.firsts).to_list()
        self.is_label = raw.is_label()[self.firsts].tolist()
        self.is_model = is_model[self.firsts].tolist()
        self.refused: set[int] = set()
        self.too_new: set[int] = set()
        self.doubted: list[Sighting] = []
        self.unsure: dict[str, str] = {}  # the numbers of each question that may take scores
        self.remarks: list[str] = []
        self.typed = raw.answers.take(self.firsts).to_list()
        self.answers = list(self.typed)
        types = {*raw.types.values(), *(info.type for info in known.questions.values())}
        types.update(entry.type for entry in (known.codebook.questions if known.codebook else ()))
        self.has_ticks = any(kind_of(name).by_category for name in types) or any(
            answer and kind_holding(answer).by_category for answer in self.typed
        )
        self.by_question: dict[str, list[int]] = {}
        for case, question in enumerate(raw.questions.take(self.firsts).to_list()):
            if question is not None:
                self.by_question.setdefault(question, []).append(case)

    def error(self, case: int, cause: str, remedy: str) -> InputError:
        return self.raw.error(self.firsts[case], cause, remedy)

    def complainer(self, members: list[int], question: str) -> Complain:
        """Make errors that point at a person's first use of a spelling."""

        def complain(spelling: str | None, cause: str, remedy: str) -> InputError:
            if len(self.by_question) > 1:
                cause = f'{cause.removesuffix(".")} (question "{question}").'
            for case in members:
                if not self.is_model[case] and spelling in categories_of(self.typed[case]):
                    return self.error(case, cause, remedy)
            return InputError(cause, remedy, file=self.raw.locate(self.firsts[members[0]])[0])

        return complain


def settle_answers(
    raw: RawTable, given: ReadOptions, by_question: Mapping[str, ReadOptions], known: Known
) -> tuple[RawTable, dict[str, QuestionInfo], Mask, int]:
    """Respell the answers.

    Also return what each question is, the rows that were respelt, and the count of refusals.
    """
    cases = _Cases(raw, known)
    questions = {}
    listed_for = _questions_using(given.categories, cases)
    for question, members in cases.by_question.items():
        options = by_question[question]
        if question not in listed_for:
            options = replace(options, categories=())
        by_round: dict[str, list[int]] = {}
        for case in members:
            by_round.setdefault(str(cases.rounds[case]), []).append(case)
        last = [name for name in by_round if name not in known.carried][-1:] or list(by_round)
        entry = codebook_question(question, last[-1], known)
        if (
            not (entry and (entry.categories or entry.type_stated))
            and question not in known.questions
        ):
            _recognise_scores(cases, members, question, options)
        if question in cases.unsure:
            continue
        declared, settled = _declared(cases.raw, question, entry, known.questions.get(question))
        if declared and not kind_of(declared).of_categories:
            cells = [cases.typed[case] for case in members]
            _parse(cases, members, options, kind_of(declared))
            if entry and entry.range:
                for name, some in by_round.items():
                    _check_range(cases, some, codebook_question(question, name, known))
            elif declared == SCORES and not (raw.is_export or question in raw.categories):
                _doubt_scores(cases, dict(zip(members, cells, strict=True)), question, options)
            if not kind_of(declared).has_categories:
                questions[question] = _decide_type(cases, members, question, entry, options, known)
                continue
        # Rounds with the same codebook and declared categories are respelt together.
        alike: dict[object, list[str]] = {}
        for name in by_round:
            book = codebook_of(name, known)
            key = id(book), _listed(question, name, options, known), name in known.carried
            alike.setdefault(key, []).append(name)
        for names in alike.values():
            some = sorted(case for name in names for case in by_round[name])
            scale = _scale(raw, question, names[0], options, known)
            if names[0] in known.carried and scale.declared:
                some = _without_later_categories(cases, some, question, scale, known)
            if declared and settled:
                scale = replace(scale, of_numbers=kind_of(declared).ordered)
            if raw.from_cells or not raw.is_export:
                if not (options.multi or scale.declared):
                    _settle_lists(cases, some, question, declared, scale, options)
                elif kind_of(declared).by_category if declared else options.multi:
                    _settle_ticks(cases, some, question, scale, options)
            _respell(cases, some, question, scale, options)
        info = _decide_type(cases, members, question, entry, options, known)
        order = _declared_order(cases, question, last[-1], info, options, known)
        questions[question] = replace(info, categories=order)
    if cases.unsure:
        raise scores_or_codes(cases.unsure, raw.locate(0)[0])
    if cases.doubted and not given.accept_suggestions:
        raise ask(cases.doubted, raw)
    for sentence in cases.remarks:
        raw = raw.remark(sentence)
    respelt = [bool(a and b and a != b) for a, b in zip(cases.typed, cases.answers, strict=True)]
    answers = Column.of(cases.answers).take(cases.numbers)
    if too_new := sum(cases.counts[case] for case in cases.too_new):
        # Their rows stay, to show that the annotations are still there, but are not missing.
        skipped = {**raw.skipped, "later category": too_new}
        raw = replace(raw, skipped=skipped, blanks=raw.blanks - too_new)
    return (
        replace(raw, answers=answers),
        questions,
        rows_where(Column(cases.numbers, respelt), bool),
        sum(cases.counts[case] for case in cases.refused),
    )


def _questions_using(categories: Sequence[str], cases: _Cases) -> Collection[str]:
    """List the questions that `--categories` is for: those that use any of them, or else all."""
    listed = {name: name for name in categories}
    users = [
        question
        for question, members in cases.by_question.items()
        if listed
        and match_categories(
            {name for case in members for name in categories_of(cases.typed[case])}, listed
        )
    ]
    return users or cases.by_question


def _without_later_categories(
    cases: _Cases, members: list[int], question: str, scale: Scale, known: Known
) -> list[int]:
    """Blank an old round's answers that were edited to a category which it never had."""
    entries = filter(None, (book.question(question) for book in known.codebooks))
    spellings = {name for case in members for name in categories_of(cases.typed[case])}
    spellings -= match_categories(spellings, scale.declared).keys()
    later = {name for entry in entries for name in entry.resolve(spellings)}
    for case in members:
        if cases.is_label[case] and not later.isdisjoint(categories_of(cases.typed[case])):
            cases.answers[case] = None
            cases.too_new.add(case)
    return [case for case in members if case not in cases.too_new]


def _listed(question: str, round_name: str, options: ReadOptions, known: Known) -> tuple[str, ...]:
    """Return the categories that `--categories` declares, now or in an earlier ingest."""
    stored = known.by_name[round_name].questions if round_name in known.by_name else {}
    if round_name in known.carried:
        return stored.get(question, QuestionInfo()).categories or ()
    if options.categories:
        names = tuple(map(tidy, options.categories))
        if len(set(map(fold, names))) < len(names):
            raise UsageError("--categories names a category twice.")
        return names
    info = stored.get(question) or known.questions.get(question)
    return (info.categories or ()) if info else ()


def _scale(
    raw: RawTable, question: str, round_name: str, options: ReadOptions, known: Known
) -> Scale:
    book, entry = codebook_of(round_name, known), codebook_question(question, round_name, known)
    if book and entry and entry.categories:
        used = {b.name for b in (known.codebook, *(r.codebook for r in known.rounds)) if b}
        names = category_names(entry, book, known.codebooks, used)
        return Scale(declared=names, declared_by=f"codebook {book.name}")
    if listed := _listed(question, round_name, options, known):
        by = "--categories" if options.categories else "the categories declared with --categories"
        return Scale(declared={name: name for name in listed}, declared_by=by)
    offered = map(tidy, raw.categories.get(question, ()))
    return Scale(familiar=(*known.categories.get(question, ()), *offered))


def _settle_lists(
    cases: _Cases,
    members: list[int],
    question: str,
    declared: QuestionType | None,
    scale: Scale,
    options: ReadOptions,
) -> None:
    """Read lists of numbers as ticks, and ask about other cells that look like lists."""
    kind = kind_of(declared or "nominal")
    if declared == "nominal" or not kind.of_categories:
        return
    complain = cases.complainer(members, question)
    settled = _vouched(scale, options)

    def cells() -> dict[str, None]:
        typed = (cases.typed[case] for case in members if not cases.is_model[case])
        return dict.fromkeys(cell for cell in typed if isinstance(cell, str))

    unsettled = [cell for cell in cells() if fold(cell) not in settled]
    if ticks := numbered_ticks(unsettled, complain, is_multi=kind.by_category):
        for case in members:
            cases.typed[case] = ticks.get(cases.typed[case], cases.typed[case])
    if not cases.raw.is_export:  # no tool writes a decimal comma
        settled |= decimals(cells(), on_a_scale=kind.ordered)
    check_unsplit(cells(), settled, complain)


def _settle_ticks(
    cases: _Cases, members: list[int], question: str, scale: Scale, options: ReadOptions
) -> None:
    """Split ticks at any separator if the categories are declared; else ask about another one."""
    own = {case: categories_of(cases.typed[case]) for case in members if not cases.is_model[case]}
    ticked = dict.fromkeys(name for names in own.values() for name in names)
    if not scale.declared:
        settled = _vouched(scale, options) | decimals(ticked, on_a_scale=False)
        check_unsplit(ticked, settled, cases.complainer(members, question), were_split=True)
        return
    knows = cache(lambda spelling: is_known(spelling, scale, options))
    lists = {}
    for name in ticked.keys() - match_categories(ticked, scale.declared).keys():
        if (parts := split_ticks(name, knows))[1:] and any(map(knows, parts)):
            lists[name] = parts
    for case, names in own.items():
        if any(name in lists for name in names):
            split = {part for name in names for part in lists.get(name, [name])}
            cases.typed[case] = kind_of("multi").ruling(sorted(split), question)


def _vouched(scale: Scale, options: ReadOptions) -> set[str]:
    return set(map(fold, (*options.keep, *options.missing, *dict(options.map), *scale.familiar)))


def _respell(
    cases: _Cases, members: list[int], question: str, scale: Scale, options: ReadOptions
) -> None:
    counts: Counter[str] = Counter()
    by_models: set[str] = set()
    first_case: dict[str, int] = {}
    for case in members:
        for spelling in categories_of(cases.typed[case]):
            if cases.is_model[case]:
                by_models.add(spelling)
            else:
                counts[spelling] += cases.counts[case]
                first_case.setdefault(spelling, case)
    meaning = resolve_spellings(counts, scale, options, cases.complainer(members, question))
    named = question if len(cases.by_question) > 1 else None
    of = f" in {quoted([named])}" if named else ""
    if joined := joined_spellings(meaning, options):
        cases.remarks.append(f"Spellings were joined{of}: {joined}.")
    totals: Counter[str] = Counter()
    first_row: dict[str, int] = {}
    for spelling, category in meaning.items():
        if category is not None:
            totals[category] += counts[spelling]
            first_row.setdefault(category, cases.firsts[first_case[spelling]])
    if doubts := find_doubts(totals, scale, options, typed=not cases.raw.is_export):
        cases.doubted += [Sighting(d, named, totals[d.value], first_row[d.value]) for d in doubts]
        read = ", ".join(f"{quoted([doubt.value])} as {doubt.outcome()}" for doubt in doubts)
        cases.remarks.append(f"Suggestions were accepted{of}: {read}.")
        meant = {doubt.value: doubt.meant for doubt in doubts}
        meaning = {spelling: meant.get(name or "", name) for spelling, name in meaning.items()}
    meaning |= resolve_for_models(by_models - meaning.keys(), meaning.values(), scale, options)
    allowed = set(scale.declared.values())
    for case in members:
        answer = cases.answers[case] = _in_categories(cases.typed[case], meaning)
        if allowed and cases.is_model[case] and not allowed.issuperset(categories_of(answer)):
            cases.refused.add(case)


def _in_categories(answer: Answer | None, meaning: Mapping[str, str | None]) -> Answer | None:
    if answer is None:
        return None
    kind = kind_holding(answer)
    found: Answer | None = kind.renamed(answer, meaning.get)
    # Ticks that all say "missing" are no answer, and not "none apply".
    return None if kind.by_category and answer and not found else found


def _recognise_scores(
    cases: _Cases, members: list[int], question: str, options: ReadOptions
) -> None:
    """Declare a new question numeric if nothing says what it is, and its cells are scores."""
    raw = cases.raw
    if question in raw.types or question in raw.categories or options.categories or raw.setup:
        return
    read, uses = cell_reader(options), Counter[str]()
    for case in [case for case in members if not cases.is_model[case]] or members:
        if isinstance(typed := cases.typed[case], str) and (cell := read(typed)):
            uses[cell] += cases.counts[case]
        if len(uses) > MOST_EXAMINED:
            break
    if not (scale := long_scale(uses)):
        return
    found, may_be_codes = scale
    if may_be_codes:
        cases.unsure[question] = found
        return
    cases.raw = replace(raw, types={**raw.types, question: SCORES})
    named = "The labels" if question == DEFAULT_QUESTION else f'The answers to "{question}"'
    cases.remarks.append(f"{named} were read as scores: {found}. For codes, give --type nominal.")


def _doubt_scores(
    cases: _Cases, cells: Mapping[int, Answer | None], question: str, options: ReadOptions
) -> None:
    """Ask about codes for a missing value, of which one would swamp every real difference."""
    own = {case: str(cell).strip() for case, cell in cells.items() if not cases.is_model[case]}
    scores = {cell: x for case, cell in own.items() if isinstance(x := cases.answers[case], float)}
    named = question if len(cases.by_question) > 1 else None
    for doubt in among_scores(scores):
        if doubt.value not in options.keep:
            found = [case for case, cell in own.items() if cell == doubt.value]
            count = sum(cases.counts[case] for case in found)
            cases.doubted.append(Sighting(doubt, named, count, cases.firsts[found[0]]))
            cases.remarks.append(f'Suggestions were accepted: "{doubt.value}" as missing.')
            for case in found:
                cases.typed[case] = cases.answers[case] = None


def _parse(cases: _Cases, members: list[int], options: ReadOptions, kind: Kind[Any]) -> None:
    """Read the cells of a question whose answers are not categories."""
    read, is_plug_in = cell_reader(options), kind.name not in BUILT_IN
    for case in members:
        if isinstance(cell := cases.typed[case], str):
            try:
                answer = (text := read(cell)) and kind.parse(text)
            except ValueError as error:
                if not cases.is_model[case]:
                    cause = f"{quoted([cell])} is not an answer of type {kind.name}."
                    remedy = f"{error} To skip it, give --missing={shell_word(cell[:60])}."
                    raise cases.error(case, cause, remedy) from None
                cases.refused.add(case)
                answer = None
            if is_plug_in and answer is not None and not _survives(answer, kind):
                cause = f"The type {kind.name} would not store {quoted([cell])} as it reads it."
                raise cases.error(case, cause, "Its parse must read back what str writes.")
            cases.typed[case] = cases.answers[case] = answer
        elif cell is not None:
            cases.typed[case] = cases.answers[case] = kind.converted(cell)


def _check_range(cases: _Cases, members: list[int], entry: Question | None) -> None:
    """Refuse a person's score that is off the codebook's scale. A model's is left unanswered."""
    for case in members:
        if entry and not entry.allows(score := cases.answers[case]):
            if not cases.is_model[case]:
                remedy = f"Mend it. If it stands for no answer, give --missing={score}."
                raise cases.error(case, entry.off_scale(score), remedy)
            cases.refused.add(case)
            cases.typed[case] = cases.answers[case] = None


def _survives(answer: Answer, kind: Kind[Any]) -> bool:
    """Say whether an answer comes back from the store unchanged, as another package's may not."""
    try:
        own_class = type(answer) in (str, kind.answer_class)
        return own_class and from_plain(json.loads(json.dumps(to_plain(answer)))) == answer
    except (ValueError, TypeError, LookupError):
        return False


def _decide_type(
    cases: _Cases,
    members: list[int],
    question: str,
    entry: Question | None,
    options: ReadOptions,
    known: Known,
) -> QuestionInfo:
    """Decide a question's type, check the answers against it, and settle the empty ones."""
    stored = known.questions.get(question)
    declared, settled = _declared(cases.raw, question, entry, stored)
    given = {
        case: kind_holding(answer)
        for case in members
        if (answer := cases.answers[case]) is not None
        and (answer or not kind_holding(answer).of_categories)
    }
    other = next((kind.name for kind in given.values() if not kind.of_categories), "nominal")
    kind = kind_of(declared or (stored.type if stored else other))
    several = [case for case, given_kind in given.items() if given_kind.by_category]
    if declared and kind.single:
        cases.refused.update(case for case in several if cases.is_model[case])
    if kind.single and (several := [case for case in several if not cases.is_model[case]]):
        wider = given[several[0]]
        if declared:
            answer = in_words(cases.answers[several[0]])
            cause = f'"{question}" takes one category, but this answer has several: {answer}.'
            declared = shell_word(f"{question}={wider.name}")
            remedy = f"Mend it, or declare the question multi-label (--type {declared})."
            raise cases.error(several[0], cause, remedy)
        kind = wider
    expected = [kind, kind_of(stored.type)] if stored else [kind]
    for case, given_kind in given.items():
        if clash := next((own for own in expected if not own.pools_with(given_kind)), None):
            names = sorted(
                (
                    "categories for whole objects" if k.of_categories else k.name
                    for k in (given_kind, clash)
                ),
                reverse=True,
            )
            cause = f'"{question}" cannot have both {" and ".join(names)} as answers.'
            remedy = "Give each a question of its own. Spans need --start-column and --end-column."
            raise cases.error(case, cause, remedy)
    kind = _settle_empties(cases, members, kind, bool(declared), options)
    always_asked = kind.single and not (entry and entry.only_if)
    if options.empty == "none" and always_asked and any(cases.answers[c] is None for c in members):
        cases.remarks.append(
            f'"{question}" takes one category, so its blanks are missing. '
            f"To count them, give --map {shell_word(f'{question}:=CATEGORY')}."
        )
    return QuestionInfo(type=kind.name, type_declared=settled)


def declared_type(raw: RawTable, question: str, known: Known) -> QuestionType | None:
    """Return the type that the options, a tool, the codebook or the store gives a question."""
    entry = known.codebook.question(question) if known.codebook else None
    return _declared(raw, question, entry, known.questions.get(question))[0]


def _declared(
    raw: RawTable, question: str, entry: Question | None, stored: QuestionInfo | None
) -> tuple[QuestionType | None, bool]:
    """Return a question's declared type, and whether that settles if it is a scale.

    A tool's single choice does not: people put scales on radio buttons too.
    """
    given, chosen = raw.types.get(question), question in raw.chosen_types
    before = stored.type if stored and stored.type_declared else None
    is_single = given is not None and kind_of(given).single
    is_scale = given is not None and kind_of(given).ordered
    if entry and entry.type_stated:
        if chosen and given != entry.type and is_single and kind_of(entry.type).single:
            raise UsageError(
                f'The codebook says that "{question}" is {entry.type}, and not {given}.',
                "Change it there, or leave --type out.",
            )
        return entry.type, True
    if entry and not entry.undecided:
        return given if is_scale else entry.type, True
    from_control = given and not (chosen or kind_of(given).has_categories)
    if from_control and stored and kind_of(stored.type).single:
        return before, bool(before)  # a tool's numbers or sides, already stored as categories
    if is_single and not is_scale and not chosen:
        return (before, True) if before and kind_of(before).single else (given, False)
    return given or before, bool(given or before)


def _settle_empties(
    cases: _Cases, members: list[int], kind: Kind[Any], declared: bool, options: ReadOptions
) -> Kind[Any]:
    """Read "nothing ticked" as missing or, under `--empty none`, as "none apply"."""
    counts, nothing = options.empty == "none" or cases.raw.none_apply, frozenset[str]()
    may_tick = kind.by_category or (kind.of_categories and not declared)
    # Beside a multi-label question, a blank under one that takes a single answer is a skip.
    is_beside = cases.has_ticks and not kind.by_category and len(cases.by_question) > 1
    blanks_count = options.empty == "none" and not is_beside
    # Where nobody could tick several, "none" is one more category, and there is a kappa.
    is_plain = kind.single and not (cases.has_ticks or options.multi or cases.raw.is_export)
    for case in members:
        typed = cases.typed[case]
        if typed is None and blanks_count and may_tick and is_plain and cases.is_label[case]:
            cases.answers[case] = "none"
        elif typed == nothing or (typed is None and blanks_count):
            is_answer = counts and may_tick and cases.is_label[case]
            cases.answers[case] = nothing if is_answer else None
            kind = kind_holding(nothing) if is_answer else kind
    return kind


def _declared_order(
    cases: _Cases,
    question: str,
    round_name: str,
    info: QuestionInfo,
    options: ReadOptions,
    known: Known,
) -> tuple[str, ...] | None:
    """Return the declared categories: those of `--categories`, or the points of a tool's scale."""
    members = cases.by_question[question]
    entry = codebook_question(question, round_name, known)
    if entry and entry.categories:
        return None
    if listed := _listed(question, round_name, options, known):
        return listed
    offered = tuple(map(tidy, cases.raw.categories.get(question, ())))
    given = (cases.answers[case] for case in members if not cases.is_model[case])
    used = {name for answer in given for name in categories_of(answer)}
    in_order = kind_of(info.type).ordered or question in cases.raw.ordered
    return offered if in_order and offered and used <= set(offered) else None
