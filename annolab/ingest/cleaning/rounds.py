"""Giving each row its round, and putting the rounds in order."""

import re
from dataclasses import replace

import numpy as np

from annolab.core.columns import MISSING, Column, recode
from annolab.core.errors import InputError
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.study import rounds_by_name
from annolab.core.text import fold, natural_key, quoted, tidy
from annolab.ingest.cleaning.names import check_names, unify_spellings
from annolab.ingest.grouping import groups, per_group, rows_where
from annolab.ingest.headers import mentions
from annolab.ingest.raw import RawTable
from annolab.ingest.times import dates_of

DEFAULT_ROUND = "round-1"


def settle_rounds(raw: RawTable, options: ReadOptions, known: Known) -> tuple[RawTable, bool]:
    """Name every row's round, and say whether the files did."""
    stored = {key: round_.name for key, round_ in rounds_by_name(known.rounds).items()}
    asked = tidy(options.round or DEFAULT_ROUND)
    asked = stored.get(fold(asked), asked)
    given = Column.constant(asked, len(raw))
    rounds = raw.rounds and unify_spellings(raw.rounds.compact(), lambda n: stored.get(fold(n)))
    in_files = bool(rounds and rounds.values)
    if rounds is None or not in_files:
        rounds = given
    elif options.round is None:
        if (nameless := (rounds.codes == MISSING) & (raw.answers.codes != MISSING)).any():
            cause = "This label has no round, though others have."
            raise raw.error(nameless.argmax(), cause, "Read it on its own, with --round NAME.")
        rounds = _in_order(rounds, raw)
    elif fold(asked) in map(fold, rounds.values):
        raw = raw.skip(rows_where(rounds, lambda name: fold(name) != fold(asked)), "other round")
        rounds = Column.constant(asked, len(raw))
    elif len(rounds.values) == 1:
        raw = raw.remark(f'Round {quoted(rounds.values)} of the file is read as "{asked}".')
        rounds, in_files = given, False
    else:
        names = quoted(sorted(rounds.values, key=natural_key), 12)
        cause = f'The labels name their own rounds, {names}, and "{asked}" is not one of them.'
        remedy = "Leave out --round to read them all, or give one of these to read only that."
        raise InputError(cause, remedy, file=raw.locate(0)[0])
    if len(raw):
        check_names(raw, rounds, "round's name", options)
    return replace(raw, rounds=rounds), in_files


def _in_order(rounds: Column[str], raw: RawTable) -> Column[str]:
    names = _order(rounds, raw)
    if raw.setup:  # annolab's own export knows the order
        ranks = {name: rank for rank, name in enumerate(raw.setup.rounds)}
        names.sort(key=lambda name: ranks.get(name, len(ranks)))
    place = {name: i for i, name in enumerate(names)}
    return Column(recode(rounds.codes, [place[name] for name in rounds.values]), names)


def _order(rounds: Column[str], raw: RawTable) -> list[str]:
    """Order by the names' dates or numbers, else by the labels' times, else as the files do.

    The alphabet would put `after` first and `pilot` last, and turn a gain into a loss.
    """
    names = rounds.values
    if dates := dates_of(names):
        return sorted(names, key=dict(zip(names, dates, strict=True)).__getitem__)
    stems = {name: re.split(r"\d|\b\w$", fold(name).replace("_", " "))[0].strip() for name in names}
    if len(set(stems.values())) == 1:
        return sorted(names, key=natural_key)
    starts = np.full(len(names) + 1, np.nan)
    np.fmin.at(starts, rounds.codes, raw.first_made())
    timed = not np.isnan(starts[:-1]).any()
    start = dict(zip(names, (starts[:-1] if timed else np.zeros(len(names))).tolist(), strict=True))
    seen = {stem: i for i, stem in enumerate(dict.fromkeys(stems.values()))}

    def stage(name: str) -> int:
        return mentions(name, "closing") - mentions(name, "opening")

    return sorted(names, key=lambda n: (start[n], stage(n), seen[stems[n]], natural_key(n)))


def without_carried_over(raw: RawTable, options: ReadOptions) -> RawTable:
    """Keep an annotation only in its first round, where each round's export repeats the last.

    A later annotation of the same task joins it there.
    """
    by_file = "{round}" in (options.name_pattern or "")
    if not by_file or raw.rounds is None or len(raw.rounds.values) < 2 or raw.created is None:
        return raw
    rows = np.flatnonzero(~np.isnan(raw.created))
    keys = [raw.objects, raw.reviewers, *([raw.annotation_ids] if raw.annotation_ids else [])]
    instants = np.unique(raw.created[rows], return_inverse=True)[1]
    annotations, firsts = groups(instants, *(key.codes[rows] for key in keys))
    carried = np.zeros(len(raw), bool)
    carried[rows] = per_group(annotations, len(firsts), raw.rounds.codes[rows])[1]
    if raw.tasks is not None and carried.any():
        tasks, firsts = groups(raw.objects.codes, raw.tasks.codes)
        repeated = np.isin(tasks, tasks[carried & (raw.tasks.codes != MISSING)])
        timed = np.where(np.isnan(raw.created), MISSING, raw.rounds.codes)
        homes = np.where(repeated, per_group(tasks, len(firsts), timed)[0][tasks], raw.rounds.codes)
        raw = replace(raw, rounds=Column(homes, raw.rounds.values))
    return raw.skip(carried, "already in an earlier round")
