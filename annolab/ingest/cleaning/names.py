"""Giving each name one spelling, and each label its reviewer."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from annolab.core.columns import MISSING, Column, Mask
from annolab.core.errors import InputError
from annolab.core.known import Known
from annolab.core.options.reading import ReadOptions
from annolab.core.text import fold, quoted, shell_word, suggest, tidy
from annolab.ingest.cells import in_chunks, may_exceed, spelling_key, tidied
from annolab.ingest.grouping import combined, first_row, rows_where, without
from annolab.ingest.headers import names_a_decision
from annolab.ingest.limits import Refusal, too_long, too_many_reviewers
from annolab.ingest.raw import RawTable

_PANEL = 1_000  # in a larger crowd, a word is somebody's user name
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
K = TypeVar("K", bound=Hashable)


def commonest(counts: Mapping[str, int], key: Callable[[str], K]) -> dict[K, str]:
    """Choose each key's most used spelling; of equals the shortest, then one not in capitals."""
    ranked = sorted(counts, key=lambda s: (-counts[s], len(s), s.isupper(), s), reverse=True)
    return {key(spelling): spelling for spelling in ranked}


def unify_spellings(column: Column[str], stored: Callable[[str], str | None]) -> Column[str]:
    """Merge names that differ only in typing, under the stored or the commonest spelling."""
    column = tidied(column)
    keys = list(map(spelling_key, column.values))
    if len(set(keys)) < len(keys):
        best = commonest(
            dict(zip(column.values, column.counts().tolist(), strict=True)), spelling_key
        )
        column = column.map(lambda name: best[spelling_key(name)])
    return column.map(lambda name: stored(name) or stored(spelling_key(name)) or name)


def _is_storable(text: str) -> bool:
    """Say whether both databases can hold a text."""
    return "\0" not in text and (text.isascii() or not _UNSTORABLE.search(text))


def storable_text(text: str) -> str:
    """Replace the characters that no database can hold, keeping every offset."""
    return _UNSTORABLE.sub("\ufffd", text)


def storable(column: Column[str]) -> Column[str]:
    """Make every text of a column storable."""
    is_storable = all(map(_is_storable, in_chunks(column.values)))
    return column if is_storable else column.map(storable_text)


def check_names(raw: RawTable, column: Column[str], what: str, options: ReadOptions) -> None:
    """Refuse an id or a name that is too long, or that no database can hold."""
    names = column.values
    if all(map(_is_storable, in_chunks(names))) and not may_exceed(names, options.limits.id_bytes):
        return
    for name in names:
        if problem := name_problem(name, what, options):
            raise raw.error(first_row(column, name), *problem)


def name_problem(name: str, what: str, options: ReadOptions) -> Refusal | None:
    """Return the cause and remedy, if a name cannot be stored."""
    if not _is_storable(name):
        return f"This {what} holds a NUL or half a character: {name[:60]!a}.", "Remove it."
    if len(name.encode()) > options.limits.id_bytes:
        return too_long(what, name, options.limits)
    return None


def without_decisions(raw: RawTable, options: ReadOptions, known: Known) -> RawTable:
    """Skip a file, a sheet or rows whose reviewer is called `gold` or `consensus`."""
    by_column = any(place.column for place in raw.places.values)
    if options.reviewer or by_column or raw.setup or raw.format == "frame":
        return raw  # the user has already chosen these reviewers
    meant = {fold(name) for name in (*options.models, *raw.models, *dict(options.alias))}
    found = [
        name
        for name in (raw.reviewers.values if len(raw.reviewers.values) <= _PANEL else ())
        if names_a_decision(name) and fold(name) not in meant and not known.reviewer(name)
    ]
    if not found or (len(raw.reviewers.values) == 1 and not known.rounds):
        return raw  # alone in a project, it inflates nothing
    return raw.skip(rows_where(raw.reviewers, found.__contains__), "decision").remark(
        f"{quoted(found)} was taken for a decision, which would inflate kappa, and left out. "
        f"If it is a person, give --alias {shell_word(f'{found[0]}=NAME')}."
    )


def settle_reviewers(raw: RawTable, options: ReadOptions, known: Known) -> RawTable:
    """Name every label's reviewer."""
    typed = raw.reviewers if raw.kinds is None else without(raw.reviewers, ~raw.is_label())
    typed = typed.compact()
    limit = options.limits.reviewers
    if len(typed.values) > limit and len(set(map(spelling_key, typed.values))) > limit:
        raise InputError(*too_many_reviewers(options.limits), file=raw.locate(0)[0])
    aliases = {fold(old): tidy(new) for old, new in options.alias}

    def aliased(name: str) -> str:
        for _ in aliases:  # a chain of aliases ends, even if it is a loop
            name = aliases.get(fold(name), name)
        return name

    named = tidied(typed).map(aliased)
    check_names(raw, named, "reviewer's name", options)
    reviewers = unify_spellings(named, known.reviewer)
    present = {spelling_key(name): name for name in reviewers.values}

    def final(name: str) -> str:
        name = aliased(tidy(name))
        return known.reviewer(name) or present.get(spelling_key(name), name)

    for name in options.models:
        if spelling_key(final(name)) not in present and not known.reviewer(name):
            cause = f'--models names "{name}", who is not among the reviewers.'
            raise InputError(cause, suggest(name, reviewers.values))
    models = known.models.union(map(final, (*raw.models, *options.models)))
    prefills = raw.prefills and raw.prefills.map(final)
    # A merge can be reversed only if each label is kept under the name that it came with.
    others = any(final(name) != name for name in typed.values)
    return replace(
        raw,
        reviewers=reviewers,
        models=models,
        prefills=prefills,
        authors=raw.authors and raw.authors.map(final),
        signatures=typed if others else None,
    )


def respelt_reviewers(raw: RawTable) -> Mask:
    """Mark the rows whose reviewer's name was only spelt another way."""
    if raw.signatures is None:
        return np.zeros(len(raw), bool)
    pairs = combined([raw.signatures, raw.reviewers], lambda *names: names if all(names) else None)
    return rows_where(
        pairs, lambda n: n[0] != n[1] and spelling_key(tidy(n[0])) == spelling_key(n[1])
    )


def require_reviewers(raw: RawTable) -> None:
    """Refuse a label that is nobody's."""
    nameless = (raw.reviewers.codes == MISSING) & (raw.answers.codes != MISSING) & raw.is_label()
    if nameless.any():
        remedy = "Fill it in or, if the file is one person's, give --reviewer or --name-pattern."
        raise raw.error(nameless.argmax(), "This label has no reviewer.", remedy)
