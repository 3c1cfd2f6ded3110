"""Joining or choosing among rows with the same round, question, object and reviewer."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from annolab.core.answers import Answer, in_words
from annolab.core.columns import MISSING, Column, Ints, Mask
from annolab.core.errors import UnclearLayout
from annolab.core.joins import repeats
from annolab.core.kinds import kind_of
from annolab.core.options.reading import ReadOptions
from annolab.core.table import QuestionInfo
from annolab.core.text import quoted
from annolab.ingest.cleaning.objects import add_to_id_remedy, distinguishing_field
from annolab.ingest.grouping import filled_from, groups, row_keys, rows_where
from annolab.ingest.raw import RawTable, RowKind

_WIDESPREAD = 3  # one row in so many repeats a label: too many to be changes of mind


class TwoAnswers(UnclearLayout):
    """A reviewer answered twice, and nothing says which answer counts."""


def settle_repeats(
    raw: RawTable,
    owners: Ints,
    names: list[str],
    questions: Mapping[str, QuestionInfo],
    options: ReadOptions,
) -> tuple[RawTable, Ints, Mask]:
    """Leave one answer for each label, and mark the rows that revise one.

    `owners` gives each row's object.
    """
    assert raw.rounds is not None
    kinds = raw.row_kinds()
    keys = row_keys(raw.rounds.codes, raw.questions.codes, owners, raw.reviewers.codes, kinds)
    if not len(repeated := repeats(keys)):
        return raw, owners, np.zeros(len(raw), bool)
    rows = np.flatnonzero(np.isin(keys, repeated) & (kinds != RowKind.SUPERSEDED))
    raw, merged = _merge_pieces(raw, rows, keys, questions)
    rows = rows[~merged[rows]]
    rows, winners = _ranked(raw, rows, keys, first=options.on_conflict == "first")
    answers = raw.answers.codes
    lost = rows != winners
    differing = lost & (answers[rows] != answers[winners]) & (answers[rows] != MISSING)
    revisions = np.zeros(len(raw), bool)
    if options.on_conflict is None:
        _check_conflicts(raw, rows, winners, differing, keys, Column(owners, names))
        # A person's later answer may follow a discussion, so it is their first that is blind.
        logs = np.isin(winners, winners[differing]) & raw.is_human()[rows]
        logs &= answers[rows] != MISSING
        if logs.any():
            log, firsts = _ranked(raw, rows[logs], keys, first=True)
            edits = (log != firsts) & (answers[log] != np.roll(answers[log], 1))
            _check_conflicts(raw, log, firsts, edits, keys, Column(owners, names))
            rows[logs], winners[logs] = log, firsts
            differing[logs], lost[logs] = edits, log != firsts
            revisions[log[edits][np.diff(firsts[edits], append=MISSING) != 0]] = True
    is_label = kinds[rows] == RowKind.LABEL
    history = differing & is_label & (options.on_conflict != "first")
    kinds = kinds.copy()
    kinds[rows[history]] = RowKind.SUPERSEDED
    raw = replace(raw, kinds=kinds, notes=_notes_kept(raw, rows, winners, lost & ~differing))
    kept = ~merged
    raw = raw.take(kept)
    for kind, dropped in (("duplicate", lost & ~differing), ("conflicting", differing & ~history)):
        marked = np.zeros(len(kept), bool)
        marked[rows[dropped]] = True
        raw, kept = raw.skip(marked[kept], kind), kept & ~marked
    return raw, owners[kept], revisions[kept]


def _merge_pieces(
    raw: RawTable, rows: Ints, keys: Ints, questions: Mapping[str, QuestionInfo]
) -> tuple[RawTable, Mask]:
    """Join a table's rows of single ticks or spans; also return the rows that were used up."""
    merged = np.zeros(len(raw), bool)
    if raw.pieces is None:
        return raw, merged
    kinds = raw.questions.map(lambda name: kind_of(questions[name].type))
    divisible = rows_where(kinds, lambda kind: kind.empty is not None)
    rows = rows[(raw.pieces & divisible & raw.is_label() & (raw.answers.codes != MISSING))[rows]]
    numbers, firsts = groups(keys[rows], raw.places.codes[rows])
    parts: list[list[Answer]] = [[] for _ in firsts]
    for number, code in zip(numbers.tolist(), raw.answers.codes[rows].tolist(), strict=True):
        parts[number].append(raw.answers.values[code])
    own = (kinds.values[code] for code in kinds.codes[rows[firsts]].tolist())
    wholes = Column.of([kind.joined(pieces) for kind, pieces in zip(own, parts, strict=True)])
    joined = wholes.codes[numbers] != MISSING
    merged[rows[joined]] = True
    merged[rows[firsts]] = False
    codes = np.full(len(raw), MISSING, np.int32)
    codes[rows[firsts]] = wholes.codes
    notes = _notes_kept(raw, rows, rows[firsts][numbers], joined)
    answers = filled_from(Column(codes, wholes.values), raw.answers)
    return replace(raw, answers=answers, notes=notes), merged


def _notes_kept(raw: RawTable, rows: Ints, heirs: Ints, dropped: Mask) -> Column[str] | None:
    """Hand a dropped row's note to the row that stays, if that has none."""
    if raw.notes is None:
        return None
    codes = raw.notes.codes.copy()
    passing = dropped & (codes[rows] != MISSING) & (codes[heirs] == MISSING)
    codes[heirs[passing]] = codes[rows[passing]]
    return Column(codes, raw.notes.values)


def _ranked(raw: RawTable, rows: Ints, keys: Ints, *, first: bool) -> tuple[Ints, Ints]:
    """Sort rows by label, and give each the `first` row that is not blank, or else the last."""
    times = np.zeros(len(rows)) if raw.times is None else np.nan_to_num(raw.times[rows])
    sign = 1 if first else -1
    blank = raw.answers.codes[rows] == MISSING
    rows = rows[np.lexsort((sign * rows, sign * times, blank, keys[rows]))]
    numbers, firsts = groups(keys[rows])
    return rows, rows[firsts][numbers]


def _check_conflicts(
    raw: RawTable, rows: Ints, winners: Ints, differing: Mask, keys: Ints, objects: Column[str]
) -> None:
    """Stop at the first two answers that differ, unless their times say which came later."""
    unsettled = differing
    if raw.times is not None:
        unsettled = differing & ~(np.abs(raw.times[rows] - raw.times[winners]) > 0)
    # Times settle a change of mind, but not a whole table that lacks part of its id.
    widespread = differing.any() and _WIDESPREAD * np.count_nonzero(rows != winners) > len(raw)
    if not (unsettled.any() or widespread):
        return
    field = distinguishing_field(raw, rows, keys[rows], raw.answers.codes[rows])
    if unsettled.any() or field:
        faulty = np.flatnonzero(unsettled if unsettled.any() else differing)
        at = faulty[np.argmin(rows[faulty])]
        row, winner = int(rows[at]), int(winners[at])
        cause = _conflict(raw, row, winner, str(objects.at(row)))
        remedy = _remedy(field if raw.is_export else None, raw)
        file, line = raw.locate(max(row, winner))
        raise TwoAnswers(cause, remedy, file=file, line=line)


def _conflict(raw: RawTable, one: int, other: int, name: str) -> str:
    earlier, later = sorted((one, other))
    reviewer = raw.reviewers.at(later)
    who = f"{quoted([reviewer])} gave" if reviewer else "There are"
    about = f' to "{raw.questions.at(later)}"' if len(raw.questions.values) > 1 else ""
    here, there = (quoted([in_words(raw.answers.at(row))]) for row in (later, earlier))
    return (
        f"{who} two answers{about} for {quoted([name])}: {here} here, and "
        f"{there}{raw.elsewhere(earlier, later)}."
    )


def _remedy(field: str | None, raw: RawTable) -> str:
    if field:
        return (
            f"{add_to_id_remedy(field, raw)}, or name it with --round-column or --question-column. "
            "To keep one answer, give --on-conflict first or last."
        )
    return (
        "Keep one with --on-conflict first or last. If they differ in object, round or question, "
        "name that column; if both apply, give --type multi."
    )
