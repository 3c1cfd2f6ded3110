"""Recognising an object by its content, whatever id a tool has given it."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from annolab.model.columns import MISSING, Column, Ints, Mask
from annolab.model.joins import combine, find_rows, pick
from annolab.model.text import same_words

# A text on so many objects of one round is a placeholder, such as `[removed]`.
PLACEHOLDER_COPIES = 5
# A field that only numbers or dates its object changes with every import, and is no content.
_BOOKKEEPING = re.compile(
    r"((^|[_ .-])(?i:id|uid|uuid|key|index|idx|row|no|number|at|date|time|timestamp)|\w(Id|ID))$"
)

Fields = Callable[[Ints], Mapping[str, Column[str]]]


@dataclass(frozen=True, slots=True)
class Matches:
    """What another round holds of one round's objects."""

    ids: Ints  # each object's id there, if the match is one to one; else `MISSING`
    seen: Mask  # its id or its content is there, in any number of copies


def content_digest(text: str | None) -> int:
    """Return a 63-bit fingerprint of an object's text, or 0 for none.

    Stores keep these, so the recipe must not change.
    """
    if not (words := same_words(text or "")):
        return 0
    return int.from_bytes(hashlib.blake2b(words.encode(), digest_size=8).digest()) >> 1


def match_objects(
    objects: Ints, digests: Ints, others: Ints, other_digests: Ints, fields: Fields
) -> Matches:
    """Find one round's distinct objects among all of another's: by id, else by content.

    `fields` gives the fields of some objects, by their ids.

    >>> a = np.array
    >>> found = match_objects(
    ...     a([1, 2, 3, 4]), a([0, 70, 80, 80]), a([1, 8, 9]), a([0, 70, 80]), lambda ids: {}
    ... )
    >>> found.ids.tolist(), found.seen.tolist()
    ([1, 8, -1, -1], [True, True, True, True])
    """
    seen = np.isin(objects, others)
    ids = np.where(seen, objects, MISSING)
    texts = np.intersect1d(digests[~seen & (digests != 0)], other_digests)
    if not len(texts):
        return Matches(ids, seen)
    here, there = (np.flatnonzero(np.isin(side, texts)) for side in (digests, other_digests))
    both = np.concatenate([objects[here], others[there]])
    keys = content_keys(
        np.concatenate([digests[here], other_digests[there]]),
        np.arange(len(both)) >= len(here),
        lambda rows: fields(both[rows]),
    )
    own, theirs = np.split(keys, [len(here)])
    found = pick(others[there], find_rows([own], [theirs], theirs != 0))
    alone = np.bincount(keys)[own] == 2
    renamed = (found != MISSING) & alone & ~seen[here] & ~np.isin(found, objects)
    ids[here[renamed]] = found[renamed]
    seen[here[found != MISSING]] = True
    return Matches(ids, seen)


def content_keys(digests: Ints, in_other: Mask, fields: Fields) -> Ints:
    """Number the objects of one or two rounds so that equal content has equal numbers.

    Objects that share a text within a round are told apart by the fields in which they differ.
    No text gets 0, and so does a placeholder. `fields` gives the fields of some rows.
    """
    texts = np.unique(digests, return_inverse=True)[1]
    groups = 2 * texts + in_other  # a text in one of the rounds
    size = 2 * int(texts.max(initial=0)) + 2
    copies = np.bincount(groups, minlength=size)
    keys = texts + 1
    rows = np.flatnonzero((digests != 0) & _in_either(copies > 1)[texts])
    if len(rows):
        parts = [texts[rows]]
        for name, column in fields(rows).items():
            if not _BOOKKEEPING.search(name):
                telling = _tells_apart(column.codes, groups[rows], copies)
                parts.append(np.where(telling[texts[rows]], column.codes, MISSING))
        keys[rows] = size + np.unique(combine(parts), return_inverse=True)[1]
        alone = np.bincount(2 * keys + in_other)[2 * keys + in_other] == 1
        # Many responses to one prompt are no placeholder: most of them stand alone.
        mostly_alike = 2 * np.bincount(groups[alone], minlength=size) <= copies
        keys[_in_either((copies >= PLACEHOLDER_COPIES) & mostly_alike)[texts]] = 0
    keys[digests == 0] = 0
    return keys


def _tells_apart(codes: Ints, groups: Ints, copies: Ints) -> Mask:
    """Mark the texts for which a field differs within a round, and both rounds have it."""
    any_one = np.zeros(len(copies), codes.dtype)
    any_one[groups] = codes
    differs = np.bincount(groups[codes != any_one[groups]], minlength=len(copies)) > 0
    filled = np.bincount(groups[codes != MISSING], minlength=len(copies)) > 0
    return _in_either(differs) & ~_in_either(~filled & (copies > 0))


def _in_either(by_text_and_round: Mask) -> Mask:
    return by_text_and_round[::2] | by_text_and_round[1::2]
