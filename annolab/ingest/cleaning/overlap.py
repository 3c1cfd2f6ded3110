"""Refusing ids that keep apart reviewers who evidently saw the same objects."""

import re

import numpy as np

from annolab.core.columns import MISSING, Column, Ints
from annolab.core.errors import UnclearLayout
from annolab.core.options.reading import ReadOptions
from annolab.core.table import Objects
from annolab.core.text import quoted, same_words, shell_word
from annolab.ingest.cells import in_chunks
from annolab.ingest.cleaning.objects import Identity
from annolab.ingest.grouping import groups, per_group
from annolab.ingest.raw import RawTable

_PADDED = re.compile(r"0+(\d+)|(\d+)\.0")
_FEWEST = 3  # objects; chance explains fewer
_HARDLY_ANY = 0.1  # of the labels are on shared objects: a few control tasks, say
# Shares of the labels whose text another reviewer has under another id. In a large pool that was
# divided up, a few short texts recur by chance; beside shared objects it takes more to tell.
_RECURRING_IN_POOL, _RECURRING_BESIDE_SHARED = 0.05, 0.3
_LARGE_POOL = 100  # labels
_MOST_DISTINCT = 0.7  # values of a field for each id, if several ids are to share an object


def check_id_spellings(raw: RawTable, identity: Identity) -> None:
    """Stop if some reviewers' ids lost their zeros or gained a `.0`, and the others' did not."""
    names = identity.names
    if not any(map(str.isdecimal, names)) or not any(map(_may_be_padded, in_chunks(names))):
        return
    known = set(names)
    padded = filter(None, map(_PADDED.fullmatch, names))
    plain = {match[0]: bare for match in padded if (bare := match[1] or match[2]) in known}
    if len(plain) < _FEWEST:
        return
    spellings = dict.fromkeys(plain.values(), 0) | dict.fromkeys(plain, 1)
    forms = np.array([spellings.get(name, MISSING) for name in names], np.int32)[identity.owners]
    forms[raw.answers.codes == MISSING] = MISSING
    usual, mixed = per_group(raw.reviewers.codes, len(raw.reviewers.values), forms)
    if not mixed.any() and {0, 1} <= set(usual.tolist()):
        row = int(np.argmax(forms == 1))
        name = names[identity.owners[row]]
        cause = (
            f"Some reviewers have ids such as {quoted([name])} and the others such as "
            f"{quoted([plain[name]])}, as when a spreadsheet takes them for numbers."
        )
        raise raw.error(row, cause, "Ids are text: spell them alike for everyone.")


def _may_be_padded(names: str) -> bool:
    lines = f"\n{names}\n"
    return ".0\n" in lines or "\n0" in lines.replace("\n0\n", "\n")


def check_shared_objects(
    raw: RawTable, owners: Ints, objects: Objects, options: ReadOptions
) -> None:
    """Stop if reviewers evidently saw the same objects, yet hardly any object has two of them."""
    has_content = objects.texts.values or objects.fields or objects.anonymous.all()
    if len(raw.reviewers.values) < 2 or not has_content:
        return
    rows = np.flatnonzero((raw.answers.codes != MISSING) & raw.is_human())
    owners, reviewers = owners[rows], raw.reviewers.codes[rows]
    shared = int(per_group(owners, len(objects.names), reviewers)[1].sum())
    if not len(rows) or shared > (0 if options.object_column else _HARDLY_ANY * len(rows)):
        return
    if objects.anonymous.all():
        if not shared and np.ptp(reviewers) and len({p.name for p in raw.places.values}) > 1:
            cause = (
                "The files have no id or text, and rows are not matched by their number unasked."
            )
            raise UnclearLayout(
                cause,
                'Name the ids with --object-column. If the rows are in step, that is "row number".',
            )
        return
    texts = objects.texts.map(same_words).take(owners)
    recurring = per_group(texts.codes, len(texts.values), reviewers)[1]
    if shared:
        enough = _RECURRING_BESIDE_SHARED * len(rows) + shared
    else:
        enough = _RECURRING_IN_POOL * len(rows) if len(rows) >= _LARGE_POOL else 1
    if recurring.sum() >= enough:
        evidence = (
            f"{'Hardly any' if shared else 'No'} object has labels from two reviewers, but the "
            "same texts recur under different ids"
        )
        remedy = "Match them by their text, with --object-column text."
        if shared:
            remedy += " If the ids are right, name their column instead."
        raise raw.unclear(rows[recurring.argmax()], copied_tasks(evidence), remedy)
    for name, field in () if shared or options.object_column else objects.fields.items():
        if _names_objects(field, owners, reviewers):
            cause = f'No id has labels from two reviewers, but the values of "{name}" do.'
            remedy = f"If that is the object, give --object-column {shell_word(name)}."
            raise UnclearLayout(cause, remedy, file=raw.locate(0)[0])


def copied_tasks(evidence: str) -> str:
    """Give the cause of an error about copied tasks, within a batch or between two."""
    return f"{evidence}: the tasks were copied for each reviewer."


def _names_objects(field: Column[str], owners: Ints, reviewers: Ints) -> bool:
    """Say whether a field's values recur between reviewers, but never for one of them."""
    firsts = groups(owners)[1]
    codes = field.codes[owners[firsts]]
    recurs = _FEWEST <= len(field.values) <= _MOST_DISTINCT * len(firsts)
    return recurs and len(groups(codes, reviewers[firsts])[1]) == len(firsts)
